import { WifiOff } from "lucide-react";
import { Link } from "wouter";
import type { ColonyView, CostReport, SlotUse } from "../../api/generated/kernel";
import { ApiError, isExport, path } from "../../api/http";
import { useGet } from "../../api/queries";
import { Figure } from "../../panels/Figures";
import type { Scenario } from "../../panels/scenario";
import { usePlayer, useScene } from "../../scene/context";
import { whyStill } from "../../scene/explanations";
import { dollars, number, price, words } from "../../scene/format";
import { termsOf } from "../../scene/terms";
import type { Colony, Spend } from "../../scene/types";
import { StateBadge, STYLES } from "../../ui/badges";
import { Badge, Meter } from "../../ui/widgets";
import { QueuePlace } from "../colonies/QueuePlace";
import { AddressChange } from "./AddressChange";
import { Controls } from "./Controls";

export function Header({ scenario, onEvidence }: { scenario: Scenario; onEvidence: () => void }) {
  const { Badges, Figures } = scenario;
  const { colony } = useScene();
  const spend = useSpend(colony);
  const isQueued = usePlayer().present.scene.colony.status === "queued" && !isExport();
  const cap = colony.max_usd_cents === null ? null : colony.max_usd_cents / 100;
  return (
    <header className="heading">
      <title>{`${words(colony.status)}: ${colony.goal.slice(0, 60)} · Anthill`}</title>
      <div className="goal">
        <div className="row">
          <h1 className="clip" title={colony.goal}>
            {colony.goal}
          </h1>
          <span role="status">
            <StateBadge state={colony.status} />
          </span>
          {colony.mode && (
            <span title={`Chosen as ${colony.mode_reason}`}>
              <Badge>{words(colony.mode)} mode</Badge>
            </span>
          )}
          {Badges && <Badges />}
          {!isExport() && <Provenance id={colony.id} />}
          {isQueued && colony.status === "queued" && <QueuePlace id={colony.id} why />}
          {colony.parent_id && !isExport() && (
            <Link href={path`/colonies/${colony.parent_id}`} className="button quiet">
              Its life colony
            </Link>
          )}
        </div>
        <StatusLine colony={colony} onEvidence={onEvidence} />
      </div>
      {!isExport() && <Controls scenario={scenario} />}
      <dl className="figures">
        <Figures />
        <Figure name="Tokens" value={number(spend.tokens)} of={`of ${number(colony.max_tokens)}`}>
          <Meter share={spend.tokens / colony.max_tokens} />
        </Figure>
        <Figure name="Money" value={price(spend)} of={cap === null ? "no cap" : `of ${dollars(cap)}`}>
          <Meter share={spend.usd / (cap ?? Infinity)} />
        </Figure>
        <Slots />
      </dl>
      <AddressChange />
    </header>
  );
}

function Provenance({ id }: { id: string }) {
  const colony = useGet<ColonyView>(path`/colonies/${id}`).data;
  return (
    <>
      {colony?.imported && <Badge>Imported</Badge>}
      {colony?.source_id && (
        <Link href={path`/colonies/${colony.source_id}`} className="button quiet">
          Its earlier colony
        </Link>
      )}
    </>
  );
}

/** The log has the spend as of the last turn's end, which lags behind a life colony's projects and an agent's steps. */
function useSpend({ id, scenario, mode, ended, spend }: Colony): Spend {
  const isNow = usePlayer().cursor === null && !ended && !isExport();
  const costs = termsOf({ scenario }).hasProjects ? path`/costs?colony_id=${id}&limit=1` : null;
  const route = mode === "agent" ? path`/colonies/${id}` : costs;
  const live = useGet<CostReport | ColonyView>(isNow ? route : null, { every: 3000 }).data?.spend;
  return live && live.tokens >= spend.tokens ? live : spend;
}

/** Busy model slots: this colony's from its log, and in the live view other colonies' too. */
function Slots() {
  const player = usePlayer();
  const { colony, tasks } = player.store.scene;
  const ours = [...tasks.values()].reduce((sum, task) => sum + task.working, 0);
  const isNow = player.cursor === null && !colony.ended && !isExport();
  const all = useGet<SlotUse>(isNow ? "/slots" : null, { every: 2000 });
  const busy = Math.max(ours, (isNow && all.data?.busy) || 0);
  return (
    <Figure name="Busy slots" value={busy} of={colony.slots > 0 && `of ${colony.slots}`}>
      <Meter share={busy / colony.slots} />
    </Figure>
  );
}

/** One line under the goal: a warning, the reason for a wait or an ending, or else the id and model. */
function StatusLine({ colony, onEvidence }: { colony: Colony; onEvidence: () => void }) {
  const { connected } = usePlayer();
  const { error } = useGet(connected ? null : path`/colonies/${colony.id}/timeline?limit=1`, { every: 2000 });
  if (error instanceof ApiError && error.code === "COLONY_NOT_FOUND") {
    return (
      <p className="remark warn" role="alert">
        This colony has been destroyed.
      </p>
    );
  }
  if (!connected) {
    return (
      <p className="remark warn" role="alert">
        <WifiOff /> The connection is lost. The page keeps trying, and will miss nothing.
      </p>
    );
  }
  const said = colony.ended ? colony.summary : whyStill(colony);
  if (said)
    return (
      <p className={`remark ${colony.ended ? STYLES[colony.status][0] : "plain"}`}>
        {said}
        {colony.evidence && (
          <button type="button" onClick={onEvidence}>
            See the evidence
          </button>
        )}
      </p>
    );
  return (
    <p className="remark plain clip">
      <code>{colony.id}</code> · {colony.model}
      {colony.check && (
        <>
          {" "}
          · <code>{colony.check}</code>
          {colony.check_source && ` from ${colony.check_source}`}
        </>
      )}
    </p>
  );
}
