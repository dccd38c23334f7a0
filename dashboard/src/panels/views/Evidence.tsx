/** What a finished build's status rests on. What a person should look at comes first. */

import type { ReactNode } from "react";
import { number } from "../../scene/format";
import type { ShortEvidence, Status } from "../../scene/types";
import { ShowMore } from "../../ui/ShowMore";
import { Card } from "../../ui/widgets";

type Kind = Exclude<keyof ShortEvidence, "caveat" | "review" | "omitted">;

/** A list that is longer starts folded. */
const MOST_OPEN = 5;
const WHOLE_CHECK = "(check)";
const DOUBTS: [Kind, string][] = [
  ["undone", "Parts of the goal left undone"],
  ["unsettled", "Dependencies left to you"],
  ["still_failing", "Tests that still fail"],
  ["dropped_tests", "Tests that no longer pass as you wrote them"],
  ["changed_tests", "Changed tests"],
  ["changed_check", "Changed configuration"],
  ["dependencies", "Changed dependencies"],
];
const PROOFS: [Kind, string][] = [
  ["fixed", "Your tests that now pass"],
  ["proving", "Tests that fail on the old code"],
  ["new_tests", "New tests"],
];

export function Evidence({ evidence, status }: { evidence: ShortEvidence; status: Status }) {
  const lists = (kinds: [Kind, string][]): ReactNode[] =>
    kinds
      .filter(([kind]) => evidence[kind].length)
      .map(([kind, title]) => <List key={kind} title={title} kind={kind} evidence={evidence} />);
  const [doubts, proofs] = [lists(DOUBTS), lists(PROOFS)];
  const isUnproven = !evidence.fixed.length && !evidence.proving.length && status === "needs_review";
  const hasDoubts = doubts.length > 0 || isUnproven || !!evidence.caveat || evidence.review === "none";
  return (
    <section className="columns evidence" aria-label="Evidence">
      {hasDoubts && (
        <div className={status === "needs_review" ? "review" : "plain"}>
          <Card title="For you to review">
            {isUnproven && <p>No test proves the change. Read it below.</p>}
            {doubts}
            {evidence.caveat && <p className="prose">The ant says: {evidence.caveat}</p>}
            {evidence.review === "none" && <p>No review was held.</p>}
          </Card>
        </div>
      )}
      {(proofs.length > 0 || evidence.review === "held") && (
        <Card title="What was checked">
          {proofs}
          {evidence.review === "held" && <p className="muted">A reviewing ant read the goal and the change.</p>}
        </Card>
      )}
    </section>
  );
}

function List({ title, kind, evidence }: { title: string; kind: Kind; evidence: ShortEvidence }) {
  const [items, omitted] = [evidence[kind], evidence.omitted[kind] ?? 0];
  return (
    <details open={items.length <= MOST_OPEN}>
      <summary>
        {title} <span className="muted">({number(items.length + omitted)})</span>
      </summary>
      <ShowMore of={items}>
        {(shown) => (
          <ul>
            {shown.map((item, index) => (
              <li key={index}>
                {item === WHOLE_CHECK ? (
                  "The check as a whole"
                ) : ["undone", "unsettled"].includes(kind) ? (
                  item
                ) : (
                  <code>{item}</code>
                )}
              </li>
            ))}
            {omitted > 0 && shown.length === items.length && (
              <li className="muted">
                And {number(omitted)} more, which <code>anthill colony results --json</code> lists.
              </li>
            )}
          </ul>
        )}
      </ShowMore>
    </details>
  );
}
