import { Check, Feather, RotateCcw, Scale, Weight } from "lucide-react";
import { useState } from "react";
import type { BackendInfo, Routing, TierInfo, TierRequest } from "../../api/generated/kernel";
import { type Fields, path, send } from "../../api/http";
import { queries, useAction } from "../../api/queries";
import { words } from "../../scene/format";
import { casteColour } from "../../ui/castes";
import { Badge, Button, Field, Problem } from "../../ui/widgets";
import { isOff, useConnection } from "./api";
import { ModelField } from "./ModelField";
import { SharedPrice } from "./SharedPrice";

const STYLES = {
  light: { Icon: Feather, lead: "Quick, cheap turns." },
  balanced: { Icon: Scale, lead: "Most of the work." },
  heavy: { Icon: Weight, lead: "Plans and verdicts." },
};

/** Changing the model clears the price. */
const NO_PRICE = { input: "", output: "" };

interface Choice {
  backend: string;
  model: string | null;
  input: string;
  output: string;
}

export function TierCard({ tier, backends }: { tier: TierInfo; backends: BackendInfo[] }) {
  const [draft, setDraft] = useState<Choice | null>(null);
  const [input = "", output = ""] = tier.usd_per_million?.map(String) ?? [];
  const saved = { backend: tier.backends[0]!, model: tier.model, input, output };
  const choice = draft && backends.some(({ name }) => name === draft.backend) ? draft : saved;
  const change = (part: Partial<Choice>) => setDraft({ ...choice, ...part });
  const backend = backends.find(({ name }) => name === choice.backend);
  const models = useConnection(backend).data?.models;
  const model = choice.model ?? (models?.length === 1 ? models[0]! : "");
  const hasPrice = choice.input !== "" || choice.output !== "";

  const save = useAction(async (method: "PUT" | "DELETE") => {
    const usd_per_million = hasPrice ? [Number(choice.input), Number(choice.output)] : null;
    const body: Fields<TierRequest> | undefined =
      method === "PUT" ? { backend: choice.backend, model, usd_per_million } : undefined;
    queries.setQueryData(["/routing"], await send<Routing>(method, path`/tiers/${tier.name}`, body));
    setDraft(null);
  });

  const { Icon, lead } = STYLES[tier.name];
  const price = (side: "input" | "output", label: string) => (
    <Field label={label}>
      <input
        type="number"
        min={0}
        max={1_000_000}
        step="any"
        required={hasPrice}
        value={choice[side]}
        onChange={(event) => change({ [side]: event.target.value })}
      />
    </Field>
  );
  return (
    <form
      className="card settings-tier"
      aria-label={`${words(tier.name)} tier`}
      onSubmit={(event) => {
        event.preventDefault();
        if (!save.isPending) save.mutate("PUT");
      }}
    >
      <header>
        <div className="settings-title">
          <span className="settings-icon">
            <Icon />
          </span>
          <div>
            <h3>{words(tier.name)}</h3>
            <p className="muted">{lead}</p>
          </div>
        </div>
        {tier.source === "changed" && <Badge tone="live">Changed</Badge>}
        {tier.source === "balanced" && <Badge>Same as balanced</Badge>}
      </header>
      <Field label="Back end" hint={!draft && tier.backends.length > 1 && `With ${tier.backends.slice(1).join(", ")}.`}>
        <select
          value={choice.backend}
          onChange={(event) => setDraft({ backend: event.target.value, model: null, ...NO_PRICE })}
        >
          {backends.map((one) => (
            <option key={one.name} value={one.name} disabled={isOff(one)}>
              {isOff(one) ? `${one.name} (off)` : one.name}
            </option>
          ))}
        </select>
      </Field>
      <ModelField label="Model" models={models} value={model} onChange={(model) => change({ model, ...NO_PRICE })} />
      <details>
        <summary>
          Price{" "}
          <span className="muted">
            {hasPrice ? `$${choice.input || 0} in, $${choice.output || 0} out` : backend?.paid && "unknown"}
          </span>
        </summary>
        <div className="columns tier-price">
          {price("input", "Prompt price")}
          {price("output", "Reply price")}
        </div>
        <small className="muted">US dollars for a million tokens. A budget in money needs them.</small>
      </details>
      <SharedPrice user={`the ${tier.name} tier`} backend={choice.backend} model={model} />
      <ul className="row tier-castes" aria-label="Castes that use it">
        {tier.castes.map((caste) => (
          <li key={caste}>
            <span className="caste-dot" style={{ background: casteColour(caste) }} /> {caste}
          </li>
        ))}
        {tier.castes.length === 0 && <li>No caste starts on this tier.</li>}
      </ul>
      <Problem error={save.error} />
      <div className="row">
        <Button type="submit" kind={draft ? "primary" : undefined} busy={save.isPending}>
          Save
        </Button>
        {draft && (
          <Button kind="quiet" onClick={() => setDraft(null)}>
            Cancel
          </Button>
        )}
        {!draft && tier.source === "changed" && (
          <Button kind="quiet" icon={RotateCcw} onClick={() => save.mutate("DELETE")}>
            Reset
          </Button>
        )}
        <span className="row" role="status">
          {save.isSuccess && !draft && (
            <Badge tone="good" icon={Check}>
              Saved
            </Badge>
          )}
        </span>
      </div>
    </form>
  );
}
