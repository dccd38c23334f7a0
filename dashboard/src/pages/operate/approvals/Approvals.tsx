import { Check, Hand, Timer, X } from "lucide-react";
import { useEffect, useState } from "react";
import { Link } from "wouter";
import { useCaller } from "../../../api/caller";
import type { PendingApproval, ResolveRequest } from "../../../api/generated/kernel";
import { path, send } from "../../../api/http";
import { useAction } from "../../../api/queries";
import { clock, date, words } from "../../../scene/format";
import { Changes } from "../../../ui/Changes";
import { Verbatim } from "../../../ui/Code";
import { Badge, Button, Card, Empty, Facts, Field, Loaded, Problem } from "../../../ui/widgets";
import { usePending } from "./pending";

const SHOWN = 20;
const SETTLE_MS = 1000;
const TITLES = new Map([
  ["outside_http", "Outside HTTP"],
  ["mcp_tool", "MCP tool"],
]);

export function Approvals() {
  return (
    <Loaded query={usePending(SHOWN)}>
      {({ items, total }) => (
        <div className="stack">
          {items.map((request, place) => (
            <Request key={request.request_id} request={request} place={place} />
          ))}
          {total > items.length && <p className="muted">{total - items.length} more wait behind these.</p>}
          {!total && (
            <Empty icon={Hand} title="Nothing waits for approval">
              The actions in <code>ANTHILL_APPROVALS</code>, or in a colony's own <code>approvals</code>, wait here for
              a yes or a no.
            </Empty>
          )}
        </div>
      )}
    </Loaded>
  );
}

function Request({ request, place }: { request: PendingApproval; place: number }) {
  const { request_id, colony_id, action, arguments: given } = request;
  return (
    <Card
      title={`${TITLES.get(action) ?? words(action)} · ${request_id}`}
      aside={<TimeLeft until={request.expires_at} />}
    >
      <div className="stack">
        <p className="prose">{request.summary}</p>
        <Facts
          of={{
            Colony: <Link href={path`/colonies/${colony_id}`}>{colony_id}</Link>,
            "Asked by": `${request.agent_id ?? "The gate"}, on ${request.task_id}`,
            "Asked at": date(request.requested_at),
          }}
        />
        {request.diff === null ? (
          <Verbatim label={`Arguments of ${request_id}`} text={JSON.stringify(given, null, 2)} />
        ) : (
          <Changes id={colony_id} base={String(given.base)} commit={String(given.commit)} />
        )}
        <Verdict id={request_id} place={place} />
      </div>
    </Card>
  );
}

/** A card moves up when an earlier one is decided or runs out, perhaps just as that one's button is clicked. */
function useJustMoved(place: number): boolean {
  const [settled, settle] = useState(place);
  useEffect(() => {
    const settling = setTimeout(() => settle(place), SETTLE_MS);
    return () => clearTimeout(settling);
  }, [place]);
  return place !== settled;
}

function Verdict({ id, place }: { id: string; place: number }) {
  const justMoved = useJustMoved(place);
  const [reason, setReason] = useState("");
  const resolve = useAction((approved: boolean) =>
    send("POST", path`/approvals/${id}/resolve`, { approved, reason } satisfies ResolveRequest),
  );
  if (!useCaller().may("operate")) return <p className="muted">Your key can look, and cannot decide.</p>;
  const isGiven = resolve.isPending || resolve.isSuccess;
  const button = (approved: boolean) => ({
    busy: isGiven && resolve.variables === approved,
    disabled: justMoved || (isGiven && resolve.variables !== approved),
    onClick: () => resolve.mutate(approved),
    "aria-label": `${approved ? "Approve" : "Deny"} ${id}`,
  });
  return (
    <>
      <Field label="Reason" hint="Optional. It is logged, and after a no the ant is told it.">
        <input value={reason} maxLength={500} onChange={(event) => setReason(event.target.value)} />
      </Field>
      <Problem error={resolve.error} />
      <div className="row">
        <Button kind="primary" icon={Check} {...button(true)}>
          Approve
        </Button>
        <Button kind="danger" icon={X} {...button(false)}>
          Deny
        </Button>
      </div>
    </>
  );
}

function TimeLeft({ until }: { until: number }) {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const ticking = setInterval(() => setNow(Date.now()), 1000);
    return () => clearInterval(ticking);
  }, []);
  return (
    <Badge tone="warn" icon={Timer}>
      Denied in {clock(until - now / 1000)}
    </Badge>
  );
}
