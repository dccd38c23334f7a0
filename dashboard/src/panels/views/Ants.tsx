import { SearchX, TriangleAlert } from "lucide-react";
import { useState } from "react";
import { useScene } from "../../scene/context";
import { isStuck, whyAnt } from "../../scene/explanations";
import { count, number, words } from "../../scene/format";
import { StateBadge } from "../../ui/badges";
import { ShowMore } from "../../ui/ShowMore";
import { Badge, Empty } from "../../ui/widgets";
import { Ref } from "../inspect/Ref";

export function Ants() {
  const scene = useScene();
  const [searched, setSearched] = useState("");
  const found = [...scene.ants.values()]
    .filter((ant) =>
      `${ant.id} ${ant.caste} ${ant.state} ${ant.task_id ?? ""} ${isStuck(ant, scene) ? "stuck" : ""}`
        .toLowerCase()
        .includes(searched.trim().toLowerCase()),
    )
    .sort((one, other) => Number(one.state === "dead") - Number(other.state === "dead"));
  return (
    <div className="stack">
      <div className="row spread">
        <h2>{count(found.length, "ant")}</h2>
        <input
          type="search"
          aria-label="Search the ants"
          placeholder="Name, caste or state"
          value={searched}
          onChange={(event) => setSearched(event.target.value)}
        />
      </div>
      {found.length ? (
        <ShowMore of={found} step={25}>
          {(shown) => (
            <div className="scrolls">
              <table className="roster">
                <thead>
                  <tr>
                    <th>Ant</th>
                    <th>Caste</th>
                    <th>State</th>
                    <th>Why</th>
                    <th>Turns</th>
                    <th>Merged</th>
                    <th>Tokens</th>
                  </tr>
                </thead>
                <tbody>
                  {shown.map((ant) => (
                    <tr key={ant.id}>
                      <td>
                        <Ref kind="ant" id={ant.id} />
                      </td>
                      <td>{words(ant.caste)}</td>
                      <td>
                        <span className="row">
                          <StateBadge state={ant.state} />
                          {isStuck(ant, scene) && (
                            <Badge tone="warn" icon={TriangleAlert}>
                              Stuck
                            </Badge>
                          )}
                        </span>
                      </td>
                      <td className="muted">{whyAnt(ant, scene)}</td>
                      <td>{number(ant.turns)}</td>
                      <td>{number(ant.merges)}</td>
                      <td>{number(ant.tokens)}</td>
                    </tr>
                  ))}
                </tbody>
              </table>
            </div>
          )}
        </ShowMore>
      ) : (
        <Empty icon={SearchX} title="No ant matches" />
      )}
    </div>
  );
}
