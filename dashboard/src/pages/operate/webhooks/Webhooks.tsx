import { Check, Hourglass, KeyRound, Send, Webhook, X } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { useCaller } from "../../../api/caller";
import type { Delivery, DeliveryAttempt, SigningSecret } from "../../../api/generated/kernel";
import { get, type Paged, path, send } from "../../../api/http";
import { useAction, useGet } from "../../../api/queries";
import { clock, count, date, words } from "../../../scene/format";
import { Verbatim } from "../../../ui/Code";
import { Modal } from "../../../ui/Modal";
import { Pager } from "../../../ui/Pager";
import { Badge, Button, Card, Empty, Facts, Loaded, Problem } from "../../../ui/widgets";

const PAGE = 25;
const STYLES = { pending: ["warn", Hourglass], delivered: ["good", Check], failed: ["bad", X] } as const;

const answer = (attempt: DeliveryAttempt): string => attempt.error ?? `Answered ${attempt.status_code}`;

export function Webhooks() {
  const [offset, setOffset] = useState(0);
  const [opened, open] = useState<string | null>(null);
  const log = useGet<Paged<Delivery>>(path`/webhooks/logs?limit=${PAGE}&offset=${offset}`, {
    every: 3000,
    keep: true,
  });
  const mayOperate = useCaller().may("operate");
  const shown = log.data?.items.find((delivery) => delivery.delivery_id === opened);
  return (
    <Card title="Deliveries" aside={mayOperate && <Secret />}>
      <Loaded query={log}>
        {({ items, total }) =>
          total === 0 ? (
            <Empty icon={Webhook} title="Nothing has been posted yet">
              Add your receiver's host to <code>ANTHILL_WEBHOOK_ALLOWLIST</code>, and create a colony with a{" "}
              <code>webhook_url</code>. It then hears when the colony ends, and when an approval waits.
            </Empty>
          ) : (
            <>
              <div className="scrolls">
                <table aria-label="Webhook deliveries">
                  <thead>
                    <tr>
                      <th>Status</th>
                      <th>Colony</th>
                      <th>News</th>
                      <th>Destination</th>
                      <th>Last attempt</th>
                      <th>Next try</th>
                      <th>
                        <span className="unseen">Actions</span>
                      </th>
                    </tr>
                  </thead>
                  <tbody>
                    {items.map((delivery) => (
                      <Row key={delivery.delivery_id} {...{ delivery, mayOperate, open }} />
                    ))}
                  </tbody>
                </table>
              </div>
              <Pager offset={offset} size={PAGE} total={total} onMove={setOffset} />
            </>
          )
        }
      </Loaded>
      {shown && <Details delivery={shown} onClose={() => open(null)} />}
    </Card>
  );
}

function Row({ delivery, mayOperate, open }: { delivery: Delivery; mayOperate: boolean; open: (id: string) => void }) {
  const { delivery_id, colony_id, body, next_attempt_at } = delivery;
  const resend = useAction(() => send("POST", path`/webhooks/logs/${delivery_id}/resend`));
  const [tone, icon] = STYLES[delivery.status];
  const last = delivery.history.at(-1);
  const wait = next_attempt_at === null ? null : next_attempt_at - Date.now() / 1000;
  return (
    <tr>
      <td>
        <Badge tone={tone} icon={icon}>
          {words(delivery.status)}
        </Badge>
      </td>
      <td>
        <Link href={path`/colonies/${colony_id}`}>{colony_id}</Link>
      </td>
      <td>
        {"status" in body ? `Ended: ${words(body.status).toLowerCase()}` : "An approval waits"}
        <div className="muted">{date(delivery.created_at)}</div>
      </td>
      <td className="mono">{delivery.destination}</td>
      <td>
        {last && answer(last)}
        <Problem error={resend.error} />
      </td>
      <td>{wait === null ? <span className="muted">None</span> : wait < 1 ? "Now" : `In ${clock(wait)}`}</td>
      <td>
        <div className="row end">
          <Button kind="quiet" onClick={() => open(delivery_id)}>
            {count(delivery.attempts, "attempt")}
          </Button>
          {mayOperate && (
            <Button icon={Send} busy={resend.isPending} onClick={() => resend.mutate()}>
              Send again
            </Button>
          )}
        </div>
      </td>
    </tr>
  );
}

function Details({ delivery, onClose }: { delivery: Delivery; onClose: () => void }) {
  const first = delivery.attempts - delivery.history.length + 1;
  return (
    <Modal title="Delivery" lead={delivery.delivery_id} onClose={onClose}>
      <Facts
        of={{
          Status: words(delivery.status),
          Destination: delivery.destination,
          "Retried until": delivery.status === "pending" && date(delivery.retry_until),
        }}
      />
      <table aria-label="Attempts">
        <tbody>
          {delivery.history.map((attempt, index) => (
            <tr key={first + index}>
              <th scope="row">{first + index}</th>
              <td>{new Date(attempt.started_at * 1000).toLocaleString()}</td>
              <td>{answer(attempt)}</td>
              <td>{attempt.seconds.toFixed(2)} s</td>
            </tr>
          ))}
        </tbody>
      </table>
      <Verbatim label="Body" text={JSON.stringify(delivery.body, null, 2)} />
    </Modal>
  );
}

/** It is fetched only when asked for, and forgotten when closed. */
function Secret() {
  const read = useAction(() => get<SigningSecret>("/webhooks/secret"));
  return (
    <>
      <Problem error={read.error} />
      <Button icon={KeyRound} busy={read.isPending} onClick={() => read.mutate()}>
        Show signing secret
      </Button>
      {read.data && (
        <Modal
          title="Signing secret"
          lead="A receiver verifies your colonies' webhooks with it, by the Standard Webhooks convention."
          onClose={read.reset}
        >
          {read.data.secret ? (
            <Verbatim label="Secret" text={read.data.secret} />
          ) : (
            <p>
              This stack signs with <code>ANTHILL_WEBHOOK_SECRET</code>. Ask whoever set it.
            </p>
          )}
        </Modal>
      )}
    </>
  );
}
