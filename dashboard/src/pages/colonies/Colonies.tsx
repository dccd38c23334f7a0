import { Plus, Trees } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { useCaller } from "../../api/caller";
import type { ColonySummary } from "../../api/generated/kernel";
import { type Paged, path } from "../../api/http";
import { useGet } from "../../api/queries";
import { scenarioOf } from "../../scenarios/table";
import { compact, count, date, price } from "../../scene/format";
import { StateBadge } from "../../ui/badges";
import { Pager } from "../../ui/Pager";
import { Badge, Button, Empty, Loaded, Meter, Page } from "../../ui/widgets";
import { ImportButton } from "../operate/archives/Transfer";
import { QueuePlace } from "./QueuePlace";

const PAGE = 24;

export function Colonies({ onStart }: { onStart: () => void }) {
  const [offset, setOffset] = useState(0);
  const { may } = useCaller();
  const page = useGet<Paged<ColonySummary>>(`/colonies?limit=${PAGE}&offset=${offset}`, {
    every: 2000,
    keep: true,
  });
  return (
    <Page title="Colonies" lead="Every run that you may see, newest first." aside={may("operate") && <ImportButton />}>
      <Loaded query={page}>
        {({ items, total }) =>
          total ? (
            <>
              <ul className="colonies">
                {items.map((colony) => (
                  <ColonyCard key={colony.colony_id} colony={colony} />
                ))}
              </ul>
              <Pager offset={offset} size={PAGE} total={total} onMove={setOffset} />
            </>
          ) : (
            <div className="card">
              <Empty icon={Trees} title="The meadow is empty">
                <p>
                  Give a colony a goal, and watch it work. Colonies from <code>anthill run</code> show here too.
                </p>
                {may("operate") && (
                  <Button kind="primary" icon={Plus} onClick={onStart}>
                    Start the first colony
                  </Button>
                )}
              </Empty>
            </div>
          )
        }
      </Loaded>
    </Page>
  );
}

function ColonyCard({ colony }: { colony: ColonySummary }) {
  const { name, Gauge } = scenarioOf(colony);
  const kind =
    colony.scenario !== "build" ? name : colony.parent_id ? "Project" : colony.strategy !== "colony" && "Single agent";
  return (
    <li className="card">
      <div className="row">
        <StateBadge state={colony.status} />
        {colony.status === "queued" && <QueuePlace id={colony.colony_id} />}
        {colony.address_change && <Badge tone="warn">Waits for you</Badge>}
        {kind && <Badge>{kind}</Badge>}
        {colony.imported && <Badge>Imported</Badge>}
        <code className="muted clip">{colony.colony_id}</code>
      </div>
      <h2>
        <Link href={path`/colonies/${colony.colony_id}`}>{colony.task}</Link>
      </h2>
      <div className="gauges">
        <Gauge colony={colony} />
        <div>
          {compact(colony.spend.tokens)} of {compact(colony.max_total_tokens)} tokens
          <Meter share={colony.spend.tokens / colony.max_total_tokens} />
        </div>
      </div>
      <small className="row spread muted">
        <span>
          {count(colony.agent_count, "ant")} · round {colony.round}
          {colony.spend.usd > 0 && ` · ${price(colony.spend)}`}
          {colony.client_id && ` · ${colony.client_id}`}
        </span>
        <span>{date(colony.created_at)}</span>
      </small>
    </li>
  );
}
