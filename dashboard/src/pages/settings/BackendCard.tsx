import {
  CircleAlert,
  CircleCheck,
  CircleOff,
  Cloud,
  KeyRound,
  Pencil,
  PlugZap,
  RotateCcw,
  Server,
  Trash2,
} from "lucide-react";
import { useState } from "react";
import type { BackendInfo, TierInfo } from "../../api/generated/kernel";
import { path } from "../../api/http";
import { Badge, Button, Problem } from "../../ui/widgets";
import { isOff, providerTitle, removeBackends, useConnection } from "./api";
import { Confirm } from "./Confirm";
import { Findings, TrialReply } from "./Connection";

const KEYS = { stored: "Key stored", environment: "Key from the environment" };

export function BackendCard({
  backend,
  tiers,
  onEdit,
}: {
  backend: BackendInfo;
  tiers: TierInfo[];
  onEdit: () => void;
}) {
  const { name, source } = backend;
  const connection = useConnection(backend);
  const [dropping, setDropping] = useState(false);
  const [report, off, added] = [connection.data, isOff(backend), source === "added"];
  const provider = backend.provider ?? report?.provider;
  const Icon = backend.paid ? Cloud : Server;
  const likely = tiers.find((tier) => tier.backends[0] === name)?.model;
  return (
    <article className="card" aria-label={`Back end ${name}`}>
      <header>
        <div className="settings-title">
          <span className="settings-icon">
            <Icon />
          </span>
          <div>
            <div className="row">
              <h3>{name}</h3>
              <span className="row" role="status">
                {off && <Badge icon={CircleOff}>Off</Badge>}
                {report && (
                  <Badge tone={report.ok ? "good" : "bad"} icon={report.ok ? CircleCheck : CircleAlert}>
                    {report.ok ? "Connected" : "Not working"}
                  </Badge>
                )}
              </span>
              {backend.paid && <Badge tone="warn">Paid</Badge>}
              {backend.key_source && <Badge icon={KeyRound}>{KEYS[backend.key_source]}</Badge>}
              {source === "changed" && <Badge tone="live">Changed</Badge>}
            </div>
            <p className="muted">
              {provider && `${providerTitle(provider)} at `}
              <code>{backend.url}</code>
            </p>
          </div>
        </div>
        <div className="row">
          {!off && (
            <Button icon={PlugZap} busy={connection.isFetching} onClick={() => void connection.refetch()}>
              Test connection
            </Button>
          )}
          <Button icon={Pencil} onClick={onEdit}>
            Edit
          </Button>
          {source !== "configured" && (
            <Button
              kind="quiet"
              icon={added ? Trash2 : RotateCcw}
              label={`${added ? "Remove" : "Reset"} ${name}`}
              onClick={() => setDropping(true)}
            />
          )}
        </div>
      </header>
      {off && (
        <p className="muted">This service bills for its tokens. Nothing is sent to it until you edit and enable it.</p>
      )}
      <Problem error={connection.error} />
      {report && (
        <div className="columns backend-report">
          <Findings findings={report.findings} />
          {report.provider && <TrialReply key={backend.url} backend={backend} models={report.models} likely={likely} />}
        </div>
      )}
      {dropping && (
        <Confirm
          title={`${added ? "Remove" : "Reset"} ${name}?`}
          lead={
            added
              ? "Its key is forgotten, unless another back end has the same address. Calls in flight finish."
              : "It goes back to how the environment or the models file has it. Calls in flight finish."
          }
          verb={added ? "Remove" : "Reset"}
          act={() => removeBackends(path`/backends/${name}`)}
          onClose={() => setDropping(false)}
        />
      )}
    </article>
  );
}
