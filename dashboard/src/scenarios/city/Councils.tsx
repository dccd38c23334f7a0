import {
  Gavel,
  Landmark,
  LoaderCircle,
  Scale,
  ScrollText,
  Search,
  Target,
  Telescope,
  TriangleAlert,
} from "lucide-react";
import { useState } from "react";
import type { CouncilCalled } from "../../api/generated/kernel";
import { Transcript } from "../../panels/inspect/Transcript";
import { Ref } from "../../panels/inspect/Ref";
import { useCauses } from "../../scene/context";
import { words } from "../../scene/format";
import type { Council, Debate } from "../../scene/types";
import { ShowMore } from "../../ui/ShowMore";
import { Badge, Button, Empty, Loaded } from "../../ui/widgets";
import { when } from "./time";
import { useCity } from "./useCity";
import { crisisOf, DebateStatus } from "./widgets";

/** In the order in which they speak. */
const ROLES = { historian: ScrollText, strategist: Target, skeptic: Search, predictor: Telescope, synthesizer: Scale };

export function Councils() {
  const city = useCity();
  const [picked, pick] = useState("");
  const all = [...city.debates.values()];
  const latest = all.find(({ status }) => status === "open") ?? all.at(-1);
  const shown = city.debates.get(picked) ?? latest;
  return (
    <div className="chamber">
      {shown ? (
        <CouncilSession key={shown.id} debate={shown} />
      ) : (
        <Empty icon={Landmark} title="No council has sat">
          A crisis calls the councils of the institutions that it concerns.
        </Empty>
      )}
      <nav className="stack archive" aria-label="Debates">
        {shown?.id === picked && <Button onClick={() => pick("")}>Follow the latest</Button>}
        {Object.entries(city.world.institutions).map(([key, { name }]) => {
          const held = all.filter(({ institution }) => institution === key).reverse();
          return (
            <div key={key} className="stack tight">
              <h3>{name}</h3>
              {!held.length && <small className="muted">It has not sat.</small>}
              <ShowMore of={held} step={4}>
                {(some) =>
                  some.map((debate) => (
                    <button
                      key={debate.id}
                      type="button"
                      className="task"
                      aria-current={debate === shown}
                      onClick={() => pick(debate.id)}
                    >
                      <strong>{crisisOf(debate, city)}</strong>
                      <span>
                        <DebateStatus of={debate} />
                      </span>
                    </button>
                  ))
                }
              </ShowMore>
            </div>
          );
        })}
      </nav>
    </div>
  );
}

function CouncilSession({ debate }: { debate: Debate }) {
  const city = useCity();
  const { name, lens } = city.world.institutions[debate.institution]!;
  const council = city.councils.get(debate.id);
  const policy = debate.policy && city.world.policies[debate.policy]!;
  return (
    <article className="stack sitting">
      <header>
        <h2 className="prose">
          {name}: {crisisOf(debate, city)}
        </h2>
        <p className="muted prose">
          {when(debate.tick)} · Its lens: {lens}
        </p>
      </header>
      {policy && (
        <p className="notice warn">
          <Gavel />
          <span>
            <strong>Verdict: {words(debate.policy!)}.</strong> {policy.meaning} It cost {debate.cost}.{" "}
            <DebateStatus of={debate} />
          </span>
        </p>
      )}
      {council?.state === "adjourned" && (
        <p className="notice bad">
          <TriangleAlert />
          <span>
            <strong>No verdict.</strong> {council.outcome}
          </span>
        </p>
      )}
      {council ? (
        <>
          <Speeches council={council} />
          <Briefing council={council} />
        </>
      ) : (
        <p className="muted">Its speeches are not in view at this moment. The story can rewind to them.</p>
      )}
    </article>
  );
}

function Speeches({ council: { speeches, state, task_id } }: { council: Council }) {
  const turns = [...useCity().turns.values()].filter((turn) => turn.task_id === task_id);
  const open = state === "sitting" && turns.find((turn) => turn.state === "working");
  return (
    <ol className="bench" aria-label="The five roles">
      {Object.entries(ROLES).map(([role, Icon], place) => {
        const speech = speeches.find((speech) => speech.role === role);
        const speaking = place === speeches.length && open;
        return (
          <li key={role} className={speaking ? "live" : !speech ? "plain" : speech.usable ? "warn" : "bad"}>
            <i>{speaking ? <LoaderCircle className="spin" /> : <Icon />}</i>
            <div className="row">
              <strong>{words(role)}</strong>
              {speaking && <Badge tone="live">Speaking</Badge>}
              {speech && !speech.usable && <Badge tone="bad">Unusable reply</Badge>}
              {speaking && (
                <Ref kind="turn" id={speaking.id}>
                  its prompt
                </Ref>
              )}
            </div>
            {speaking ? (
              <Transcript turn={speaking} />
            ) : (
              <p className={`prose ${speech?.usable ? "" : "muted"}`}>
                {speech?.text ?? (state === "sitting" ? "Yet to speak." : "Was not heard.")}
              </p>
            )}
          </li>
        );
      })}
    </ol>
  );
}

function Briefing({ council }: { council: Council }) {
  const { policies } = useCity().world;
  return (
    <Loaded query={useCauses(council.seq)}>
      {([called]) => {
        const { facts, actions } = called!.event.payload as unknown as CouncilCalled;
        return (
          <div className="columns briefing">
            <section className="stack tight">
              <h3>What it was told</h3>
              <ul>
                {[council.reason, ...facts].map((fact, place) => (
                  <li key={place}>{fact}</li>
                ))}
              </ul>
            </section>
            <section className="stack tight">
              <h3>What it could afford</h3>
              <ul>
                {actions.map((key) => (
                  <li key={key}>
                    <strong>{words(key)}</strong>, for {policies[key]!.cost}. {policies[key]!.meaning}
                  </li>
                ))}
                {!actions.length && <li>Nothing.</li>}
              </ul>
            </section>
          </div>
        );
      }}
    </Loaded>
  );
}
