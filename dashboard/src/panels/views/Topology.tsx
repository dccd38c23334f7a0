import { ChevronLeft, ChevronRight, Waypoints } from "lucide-react";
import { useState } from "react";
import type { AttentionRouted } from "../../api/generated/kernel";
import { useCauses, useScene } from "../../scene/context";
import { count, words } from "../../scene/format";
import { ShowMore } from "../../ui/ShowMore";
import { Badge, Button, Empty, Loaded } from "../../ui/widgets";
import { Ref } from "../inspect/Ref";
import { Graph } from "./Graph";

export function Topology() {
  const { routings, colony } = useScene();
  const [chosen, choose] = useState<number | null>(null);
  const rounds = [...routings.values()];
  const found = rounds.findIndex(({ round }) => round === chosen);
  const place = found < 0 ? rounds.length - 1 : found;
  const routing = useCauses(rounds[place]?.seq ?? null);
  if (!rounds.length) {
    return (
      <Empty icon={Waypoints} title="Nothing has been routed">
        {colony.mechanisms.includes("attention")
          ? "Once there are two tasks, attention decides each round whose work enters whose prompt."
          : "This colony has attention switched off."}
      </Empty>
    );
  }
  const go = (to: number) => () => choose(to >= rounds.length - 1 ? null : rounds[Math.max(0, to)]!.round);
  return (
    <div className="stack">
      <div className="row">
        <Button icon={ChevronLeft} label="The round before" onClick={go(place - 1)} />
        <Button icon={ChevronRight} label="The round after" onClick={go(place + 1)} />
        <h2>Round {rounds[place]!.round}</h2>
        <span className="muted">An arrow runs to the task that hears of the work. A solid one is a call.</span>
      </div>
      <Loaded query={routing}>
        {([entry]) => <Round routed={entry!.event.payload as unknown as AttentionRouted} />}
      </Loaded>
    </div>
  );
}

function Round({ routed }: { routed: AttentionRouted }) {
  const rows = [
    ...routed.edges.map((edge) => ({ edge, cut: false })),
    ...routed.dropped.map((edge) => ({ edge, cut: true })),
  ];
  return (
    <>
      <Graph edges={routed.edges} order={routed.order} />
      <div className="row">
        <Badge>{count(routed.edges.length, "edge")}</Badge>
        {routed.season && <Badge>{words(routed.season)} season</Badge>}
        {routed.broadcast && <Badge tone="warn">Nothing matched, so it broadcast</Badge>}
        {!routed.embedded && <Badge>Without embeddings</Badge>}
      </div>
      {rows.length > 0 && (
        <ShowMore of={rows}>
          {(shown) => (
            <table>
              <thead>
                <tr>
                  <th>From</th>
                  <th>To</th>
                  <th>Weight</th>
                  <th>Why</th>
                </tr>
              </thead>
              <tbody>
                {shown.map(({ edge, cut }) => (
                  <tr key={edge.source + edge.target}>
                    <td>
                      <Ref kind="task" id={edge.source} />
                    </td>
                    <td>
                      <Ref kind="task" id={edge.target} />
                    </td>
                    <td>{edge.score.toFixed(2)}</td>
                    <td className="prose muted">
                      {cut && "Cut, to break a cycle: "}
                      {edge.reason}
                    </td>
                  </tr>
                ))}
              </tbody>
            </table>
          )}
        </ShowMore>
      )}
    </>
  );
}
