import { Gavel } from "lucide-react";
import { isExport } from "../../api/http";
import { useScene } from "../../scene/context";
import { words } from "../../scene/format";
import type { Council, Deal, Offer } from "../../scene/types";
import { ShowMore } from "../../ui/ShowMore";
import { Badge, Card } from "../../ui/widgets";
import { AntRefs, Ref } from "../inspect/Ref";
import { Records } from "./Records";

export function Society() {
  const { colony, councils, deals } = useScene();
  const institutions = Object.entries(colony.institutions);
  const off = (name: string) => !colony.mechanisms.includes(name) && " This colony has them switched off.";
  return (
    <div className="columns society">
      <div className="stack">
        <Card title="Councils">
          {!councils.size && (
            <p className="muted">
              None has sat.{" "}
              {colony.mechanisms.includes("council")
                ? "One is called when regret stays high, or"
                : "With the council switch off, one is called only"}{" "}
              when you inject a conflict.
            </p>
          )}
          <ShowMore of={[...councils.values()].reverse()} step={3}>
            {(shown) => shown.map((council) => <CouncilSession key={council.id} council={council} />)}
          </ShowMore>
        </Card>
        {!isExport() && <Records />}
      </div>
      <div className="stack">
        <Card title="Negotiations">
          {!deals.size && (
            <p className="muted">
              None yet. Two ants bargain when both have the best claim on one task.{off("negotiation")}
            </p>
          )}
          <ShowMore of={[...deals.values()].reverse()} step={5}>
            {(shown) => shown.map((deal) => <Negotiation key={deal.seq} deal={deal} />)}
          </ShowMore>
        </Card>
        <Card title="Factions">
          {!colony.factions.length && (
            <p className="muted">None. Ants whose work helps each other, both ways, form one.{off("factions")}</p>
          )}
          {colony.factions.map((members) => (
            <AntRefs key={members[0]} ids={members} />
          ))}
        </Card>
        <Card title="Institutions">
          {!institutions.length && (
            <p className="muted">None. Ants that keep merging together become one.{off("institutions")}</p>
          )}
          {institutions.map(([name, members]) => (
            <div key={name} className="row">
              <strong>{name}</strong>
              <AntRefs ids={members} />
            </div>
          ))}
        </Card>
      </div>
    </div>
  );
}

function CouncilSession({ council }: { council: Council }) {
  return (
    <article className="stack tight">
      <div className="row">
        <strong>{council.id}</strong> on <Ref kind="task" id={council.task_id} />
        <Badge tone={council.state === "sitting" ? "live" : "plain"}>{words(council.state)}</Badge>
      </div>
      <p className="prose muted">{council.reason}</p>
      <dl className="speeches">
        {council.speeches.map(({ role, text, usable }, place) => (
          <div key={place}>
            <dt>{words(role)}</dt>
            <dd className={`prose ${usable ? "" : "muted"}`}>{usable ? text : `Its reply was unusable: ${text}`}</dd>
          </div>
        ))}
      </dl>
      {council.outcome && (
        <p className="notice warn">
          <Gavel />
          <span>
            {council.action && <strong>{words(council.action)}. </strong>}
            {council.outcome}
            {council.regret_after !== null &&
              ` Regret then went from ${council.regret_before.toFixed(2)} to ${council.regret_after.toFixed(2)}.`}
          </span>
        </p>
      )}
    </article>
  );
}

function Negotiation({ deal }: { deal: Deal }) {
  const terms = (offer: Offer) =>
    `${offer.ant_id} takes it and leaves ${offer.leaves ?? "nothing"}, worth ${offer.worth}`;
  return (
    <article>
      <div className="row">
        <Ref kind="task" id={deal.task_id} /> went to <Ref kind="ant" id={deal.winner} />{" "}
        <span className="muted">in round {deal.round}</span>
      </div>
      <small className="muted">
        Proposal: {terms(deal.proposal)}.<br />
        Counter-offer: {terms(deal.counter_offer)}.
      </small>
    </article>
  );
}
