import { Info, TriangleAlert } from "lucide-react";
import { useScene } from "../../scene/context";
import { isStuck, whyAnt } from "../../scene/explanations";
import { count, dollars, number, words } from "../../scene/format";
import { termsOf } from "../../scene/terms";
import type { Ant, Scene } from "../../scene/types";
import { Facts, Meter } from "../../ui/widgets";
import { Edges } from "./Edges";
import { AntRefs, Ref } from "./Ref";
import { Turns } from "./TurnView";

const ANCESTORS_SHOWN = 6;

export function AntView({ ant }: { ant: Ant }) {
  const scene = useScene();
  const turns = [...scene.turns.values()].filter((turn) => turn.ant_id === ant.id);
  const lastFailure = turns.findLast((turn) => ["rejected", "failed", "stalled"].includes(turn.state));
  const children = [...scene.ants.values()].filter((other) => other.parent_id === ant.id).map((child) => child.id);
  const recalled = [...new Set(turns.flatMap((turn) => turn.sources))].filter((source) =>
    /^(episode|skill|document):/.test(source),
  );
  const traits = Object.entries(ant.traits).map(([name, value]) => [
    words(name),
    typeof value === "number" ? value.toFixed(2) : String(value),
  ]);
  const readers = Object.entries(scene.colony.weights)
    .filter(([writer]) => writer === ant.id)
    .flatMap(([, to]) => Object.entries(to));
  return (
    <>
      <p className={`notice ${isStuck(ant, scene) ? "warn" : "live"}`}>
        {isStuck(ant, scene) ? <TriangleAlert /> : <Info />}
        <span>
          {whyAnt(ant, scene)}
          {isStuck(ant, scene) &&
            ` Its last ${ant.misses} attempts failed${lastFailure ? `; the latest: ${lastFailure.detail}` : "."}`}
        </span>
      </p>
      <Facts
        of={{
          Caste: words(ant.caste),
          Health:
            ant.health === null ? (
              ant.misses ? (
                `${ant.misses} failed in a row`
              ) : (
                "No failures"
              )
            ) : (
              <>
                {ant.health} of 100
                <Meter share={ant.health / 100} tone="good" />
              </>
            ),
          Merged: `${ant.merges} in ${count(ant.turns, "turn")}`,
          Spent: `${number(ant.tokens)} tokens${ant.usd ? `, ${dollars(ant.usd)}` : ""}`,
          Lineage: ant.parent_id ? <AntRefs ids={ancestors(ant, scene)} /> : "A founder",
          Children: children.length > 0 && <AntRefs ids={children} />,
          ...(traits.length ? Object.fromEntries(traits) : { Temperament: "1.00" }),
        }}
      />
      <Turns turns={turns} over={scene.colony.ended !== null} />
      <h3>Edges</h3>
      <Edges taskId={ant.task_id} />
      {readers.map(([reader, weight]) => (
        <p key={reader} className="muted">
          <Ref kind="ant" id={reader} /> reads its work with weight {weight.toFixed(2)}.
        </p>
      ))}
      <h3>Memories</h3>
      {ant.memory.length + recalled.length ? (
        <ul className="stack tight">
          {ant.memory.map((lesson, place) => (
            <li key={place} className="prose">
              {lesson}
            </li>
          ))}
          {recalled.map((source) => (
            <li key={source}>
              <code>{source}</code> <span className="muted">was recalled into its prompt.</span>
            </li>
          ))}
        </ul>
      ) : (
        <p className="muted">
          {termsOf(scene.colony).keepsLessons || scene.colony.mechanisms.includes("memory")
            ? "None yet."
            : "None: this colony has memory switched off."}
        </p>
      )}
    </>
  );
}

/** Nearest first. */
function ancestors(ant: Ant, { ants }: Scene): string[] {
  const found = [];
  for (let id = ant.parent_id; id && found.length < ANCESTORS_SHOWN; id = ants.get(id)?.parent_id ?? null)
    found.push(id);
  return found;
}
