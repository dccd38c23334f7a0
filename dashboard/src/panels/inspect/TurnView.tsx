import { useState } from "react";
import { isExport } from "../../api/http";
import { useScene } from "../../scene/context";
import { whyAsked } from "../../scene/explanations";
import { clock, count, price, words } from "../../scene/format";
import type { Turn } from "../../scene/types";
import { StateBadge } from "../../ui/badges";
import { Changes } from "../../ui/Changes";
import { Tabs } from "../../ui/Tabs";
import { CheckOutput, Prompt } from "./Bodies";
import { Ref } from "./Ref";
import { Transcript } from "./Transcript";

const TURNS_OFFERED = 50;
const NO_FAULT = new Set(["cancelled", "paused", "superseded"]);

/** One of several turns: the latest, or once the work is `over` the last that merged, until the user picks another. */
export function Turns({ turns, over }: { turns: Turn[]; over: boolean }) {
  const [picked, pick] = useState("");
  const usual = (over && turns.findLast(({ state }) => state === "merged")) || turns.at(-1);
  const turn = turns.find(({ id }) => id === picked) ?? usual;
  if (!turn)
    return (
      <>
        <h3>Turns</h3>
        <p className="muted">None yet.</p>
      </>
    );
  return (
    <div className="turn stack">
      <div className="row">
        <select
          aria-label="Turn"
          value={turn.id === picked ? picked : ""}
          onChange={(event) => pick(event.target.value)}
        >
          <option value="">
            {usual === turns.at(-1) ? "Latest turn" : "Last merged"}: {usual!.id}
          </option>
          {turns
            .slice(-TURNS_OFFERED)
            .reverse()
            .map(({ id, ant_id, task_id, state }) => (
              <option key={id} value={id}>
                {id}: {ant_id} on {task_id}, {words(state).toLowerCase()}
              </option>
            ))}
        </select>
        <StateBadge state={turn.state} />
      </div>
      <TurnView turn={turn} />
    </div>
  );
}

export function TurnView({ turn }: { turn: Turn }) {
  const { id, ended, approvals } = useScene().colony;
  const asked = approvals.find(({ turn_id }) => turn_id === turn.id);
  const [tab, setTab] = useState<string>();
  const { cost, result } = turn;
  // An agent's work shows before it is submitted, but an export has only what reached the gate.
  const isDraft = !turn.commit && turn.conversation && turn.start !== turn.tree && !isExport();
  const [base, commit] = isDraft ? [turn.start, turn.tree] : [turn.base, turn.commit];
  const said = turn.conversation ? "Transcript" : "Reply";
  return (
    <>
      <div className="row muted summary">
        <Ref kind="ant" id={turn.ant_id} /> <Ref kind="task" id={turn.task_id} />
        <Ref kind="event" id={String(turn.latest)}>
          causes
        </Ref>
        {turn.continues && <Ref kind="turn" id={turn.continues}>{`after ${turn.continues}`}</Ref>}
        <span>
          {[
            turn.purpose,
            cost && count(cost.tokens, "token"),
            cost && price(cost),
            turn.ended && clock(turn.ended - turn.opened),
          ]
            .filter(Boolean)
            .join(" · ")}
        </span>
      </div>
      {asked && (
        <p className="notice prose warn">
          <span>
            {whyAsked(asked)} {!isExport() && <a href="#/operate/approvals">Decide</a>}
          </span>
        </p>
      )}
      {turn.summary && <p className="prose">It says: {turn.summary}</p>}
      {turn.detail && (
        <p className={`notice prose ${NO_FAULT.has(turn.reason ?? turn.state) ? "plain" : "bad"}`}>
          {words(turn.reason ?? turn.state)}: {turn.detail}
        </p>
      )}
      <Tabs
        label="The turn"
        chosen={
          tab === "Reply" || tab === "Transcript" ? said : (tab ?? (commit && !turn.conversation ? "Diff" : said))
        }
        onChoose={setTab}
        tabs={[
          { name: "Prompt", content: <Prompt turn={turn} /> },
          { name: said, content: <Transcript turn={turn} /> },
          {
            name: "Diff",
            content:
              base && commit ? (
                <Changes key={turn.id} id={id} base={base} commit={commit} />
              ) : (
                <p className="muted">This turn has proposed no change.</p>
              ),
          },
          {
            name: "Check",
            content: result ? (
              <CheckOutput name={result} />
            ) : (
              <p className="muted">
                {!ended && (turn.state === "at_gate" || turn.state === "passed")
                  ? asked
                    ? "It has passed the full check."
                    : "The gate is checking it now."
                  : "No check was run on this turn."}
              </p>
            ),
          },
        ]}
      />
    </>
  );
}
