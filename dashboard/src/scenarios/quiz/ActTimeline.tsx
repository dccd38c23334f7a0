/** A lane for each ant, with a mark for each thing that it did. */

import { ChartGantt } from "lucide-react";
import { useState } from "react";
import { Ref } from "../../panels/inspect/Ref";
import { usePlayer, useSelect } from "../../scene/context";
import { clock, number } from "../../scene/format";
import type { Act, QuizScene, Relay } from "../../scene/types";
import { ShowMore } from "../../ui/ShowMore";
import { Empty } from "../../ui/widgets";
import { Notices } from "./Caveats";
import { ANT_ACTIONS, INTERVENTIONS, isAntAction, RELAYS } from "./palette";
import type { Intervention } from "./types";

const TICKS = [0, 0.25, 0.5, 0.75, 1];

export function ActTimeline() {
  const player = usePlayer<QuizScene>();
  const select = useSelect();
  const [axis, setAxis] = useState<"ts" | "seq">("ts");
  const { acts, seats, relays, colony } = player.store.scene;
  const all = [...acts.values()];
  if (!all.length) return <Empty icon={ChartGantt} title="No ant has acted yet" />;
  // The axis spans the whole run, so that it holds still during a replay.
  const from = axis === "ts" ? (colony.started ?? all[0]!.ts) : colony.quiz!.seq;
  const to = Math.max(
    from + 1,
    ...[all.at(-1), [...player.present.scene.acts.values()].at(-1)].map((act) => act![axis]),
  );
  const left = (act: Act) => `${(100 * Math.max(0, act[axis] - from)) / (to - from)}%`;
  const lanes = Map.groupBy(
    all.filter(isAntAction).filter(({ kind }) => kind !== "published"),
    (act) => act.ant_id,
  );
  const interventions = all.filter((act) => !isAntAction(act));
  const open = (act: Act) => () => select({ kind: "event", id: String(act.seq) });
  return (
    <div className="stack">
      <Notices />
      <div className="row spread">
        <Key relayed={[...new Set([...relays.values()].map(({ kind }) => kind))]} />
        <select aria-label="Axis" value={axis} onChange={(event) => setAxis(event.target.value as typeof axis)}>
          <option value="ts">By time</option>
          <option value="seq">By event</option>
        </select>
      </div>
      {interventions.length > 0 && (
        <div className="row">
          <span className="muted">Interventions, from the left</span>
          {interventions.map((act) => (
            <Ref key={act.seq} kind="event" id={String(act.seq)}>
              {`${INTERVENTIONS[act.kind as Intervention]} ${clock(act.ts - (colony.started ?? act.ts))}`}
            </Ref>
          ))}
        </div>
      )}
      <ShowMore of={[...seats.keys()]}>
        {(shown) => (
          <div className="traffic">
            <div className="ticks" aria-hidden>
              {TICKS.map((share) => (
                <span key={share}>
                  {axis === "ts" ? clock(share * (to - from)) : number(Math.round(from + share * (to - from)))}
                </span>
              ))}
            </div>
            {shown.map((id) => (
              <div key={id} className="lane-of">
                <Ref kind="ant" id={id} />
                <div aria-hidden>
                  {lanes.get(id)?.map((act) => {
                    const relay = relays.get(String(act.seq));
                    const { name, colour } = relay ? RELAYS[relay.kind] : ANT_ACTIONS[act.kind];
                    const unchosen = act.by && act.by !== "ant";
                    return (
                      <i
                        key={act.seq}
                        className={`mark ${relay ? "relay" : act.kind} ${unchosen ? "unchosen" : ""}`}
                        title={`${name}${unchosen ? `, ${act.by}` : ""}: event ${act.seq}`}
                        style={{ left: left(act), color: colour }}
                        onClick={open(act)}
                      />
                    );
                  })}
                </div>
              </div>
            ))}
            <div className="rules" aria-hidden>
              {interventions.map((act) => (
                <i key={act.seq} style={{ left: left(act) }} />
              ))}
            </div>
          </div>
        )}
      </ShowMore>
    </div>
  );
}

function Key({ relayed }: { relayed: Relay["kind"][] }) {
  const marks = [
    ...Object.entries(ANT_ACTIONS).filter(([kind]) => kind !== "published"),
    ["read unchosen", { ...ANT_ACTIONS.read, name: "Not chosen" }],
    ...relayed.map((kind) => ["relay", RELAYS[kind]] as const),
  ] as const;
  return (
    <ul className="row key" aria-label="Key">
      {marks.map(([kind, { name, colour }]) => (
        <li key={name}>
          <i className={`mark ${kind}`} style={{ color: colour }} /> {name}
        </li>
      ))}
    </ul>
  );
}
