/** A connection test's findings, and the optional trial reply, which costs tokens. */

import { useMutation } from "@tanstack/react-query";
import { CircleAlert, CircleCheck, MessageSquareText, TriangleAlert } from "lucide-react";
import { useState } from "react";
import type { BackendInfo, Finding } from "../../api/generated/kernel";
import { words } from "../../scene/format";
import { Button, Problem } from "../../ui/widgets";
import { test } from "./api";
import { ModelField } from "./ModelField";

const SIGNS = {
  ok: { Icon: CircleCheck, tone: "good", word: "Fine" },
  warning: { Icon: TriangleAlert, tone: "warn", word: "Warning" },
  fault: { Icon: CircleAlert, tone: "bad", word: "Fault" },
};

export function Findings({ findings }: { findings: Finding[] }) {
  return (
    <ul className="settings-findings">
      {findings.map(({ name, status, detail, fix }) => {
        const { Icon, tone, word } = SIGNS[status];
        return (
          <li key={name} className={tone}>
            <Icon role="img" aria-label={word} />
            <strong>{words(name)}</strong>
            <p>
              <span className="muted">{detail}</span> {fix}
            </p>
          </li>
        );
      })}
    </ul>
  );
}

export function TrialReply({
  backend,
  models,
  likely,
}: {
  backend: BackendInfo;
  models: string[];
  likely?: string | null;
}) {
  const [typed, setTyped] = useState<string | null>(null);
  const model = typed ?? likely ?? (models.length === 1 ? models[0]! : "");
  const trial = useMutation({ mutationFn: () => test(backend.name, { model, complete: true }) });
  return (
    <form
      className="settings-trial"
      onSubmit={(event) => {
        event.preventDefault();
        if (!trial.isPending) trial.mutate();
      }}
    >
      <ModelField label="Model to try" models={models} value={model} onChange={setTyped} />
      <div className="row">
        <Button type="submit" icon={MessageSquareText} busy={trial.isPending}>
          Ask for a reply
        </Button>
        <small className="muted">One call, of 16 tokens at most{backend.paid && ", which is billed"}.</small>
      </div>
      <Problem error={trial.error} />
      <div role="status">
        {trial.data && (
          <Findings findings={trial.data.findings.filter((one) => one.name === "reply" || one.status === "fault")} />
        )}
        {trial.data?.reply && <blockquote className="prose mono">{trial.data.reply}</blockquote>}
      </div>
    </form>
  );
}
