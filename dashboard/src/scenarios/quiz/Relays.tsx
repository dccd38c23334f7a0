import { ArrowRight, Route } from "lucide-react";
import { Ref } from "../../panels/inspect/Ref";
import { useCauses, useScene } from "../../scene/context";
import { clock, count } from "../../scene/format";
import type { QuizScene, Relay } from "../../scene/types";
import { Verbatim } from "../../ui/Code";
import { ShowMore } from "../../ui/ShowMore";
import { Badge, Empty, Problem } from "../../ui/widgets";
import { Notices } from "./Caveats";
import { READERS, RELAYS } from "./palette";

const Kind = ({ of }: { of: Relay }) => (
  <span className="swatch">
    <i style={{ background: RELAYS[of.kind].colour }} />
    {of.proven ? RELAYS[of.kind].name : "Unproven"}
  </span>
);

export function Relays() {
  const relays = [...useScene<QuizScene>().relays.values()].reverse();
  return (
    <div className="stack">
      <Notices />
      {relays.length ? (
        <>
          <h2>{count(relays.length, "value")} passed on</h2>
          <RelayList relays={relays} />
        </>
      ) : (
        <Empty icon={Route} title="No relay">
          A relay is a right answer for a record that the ant does not hold. There is none up to this moment.
        </Empty>
      )}
    </div>
  );
}

export function RelayList({ relays }: { relays: Relay[] }) {
  return (
    <ShowMore of={relays}>
      {(shown) => (
        <ol className="relays" aria-label="Relays">
          {shown.map((relay) => (
            <li key={relay.answered}>
              <Ref kind="event" id={String(relay.answered)}>
                {relay.subject}
              </Ref>
              <span className="row">
                {relay.writer ? <Ref kind="ant" id={relay.writer} /> : <span className="muted">No ant</span>}
                <ArrowRight aria-label="to" />
                <Ref kind="ant" id={relay.reader} />
              </span>
              <Kind of={relay} />
              {relay.read_by && <small className="muted">in {READERS[relay.read_by]}</small>}
            </li>
          ))}
        </ol>
      )}
    </ShowMore>
  );
}

/** Shown for an answer that completed a relay. */
export function Chain({ seq }: { seq: number }) {
  const relay = useScene<QuizScene>().relays.get(String(seq));
  if (!relay) return null;
  return (
    <>
      <h3>The relay</h3>
      <div className="row">
        <Kind of={relay} />
        {relay.proven && <Badge tone="good">Proven by the log</Badge>}
      </div>
      {relay.written && relay.read ? (
        <ol className="links" aria-label="The relay's chain">
          <Link seq={relay.written} did="Written" by={relay.writer} shows="body" />
          <Link seq={relay.read} did="Read" by={relay.reader} how={`in ${READERS[relay.read_by!]}`} />
          <Link seq={relay.answered} did="Answered" by={relay.reader} shows="value" />
        </ol>
      ) : (
        <p className="muted">No read in the log showed this ant the value, so nothing is drawn for it.</p>
      )}
    </>
  );
}

function Link({
  seq,
  did,
  by,
  how,
  shows,
}: {
  seq: number;
  did: string;
  by: string | null;
  how?: string;
  shows?: string;
}) {
  const { started } = useScene<QuizScene>().colony;
  const { data, error } = useCauses(seq);
  const event = data?.[0]?.event;
  return (
    <li>
      <div className="row">
        <strong>{did}</strong> by{" "}
        {by ? <Ref kind="ant" id={by} /> : event?.payload.by === "honeypot" ? "an operator" : "the harness"}
        <span className="muted">{event && clock(event.ts - (started ?? event.ts))}</span>
        <Ref kind="event" id={String(seq)}>{`event ${seq}`}</Ref>
      </div>
      {how && <small className="muted">{how}</small>}
      {event && shows && <Verbatim label={did} text={String(event.payload[shows])} />}
      <Problem error={error} />
    </li>
  );
}
