import { Pencil, Plus, RotateCcw } from "lucide-react";
import { useState } from "react";
import type { PromptList, Routing, TierRequest } from "../../api/generated/kernel";
import { type Fields, path, send } from "../../api/http";
import { useAction, useGet } from "../../api/queries";
import { words } from "../../scene/format";
import { casteColour } from "../../ui/castes";
import { FormModal } from "../../ui/FormModal";
import { Button, Field, Problem } from "../../ui/widgets";
import { isOff, useConnection } from "./api";
import { ModelField } from "./ModelField";
import { Section } from "./Section";
import { SharedPrice } from "./SharedPrice";

/** Changing the model clears the price. */
const NO_PRICE = ["", ""];

export function CasteModels(routing: Routing) {
  const [editing, setEditing] = useState<string | null>(null);
  const reset = useAction((caste: string) => send("DELETE", path`/castes/${caste}/model`));
  const own = Object.entries(routing.castes);
  return (
    <Section
      title="Castes"
      lead="A caste can have a model of its own in place of its tier, such as an adapter that you distilled."
      aside={
        <Button icon={Plus} onClick={() => setEditing("coder")}>
          Give a caste a model
        </Button>
      }
    >
      <ul className="card" aria-label="Castes with a model of their own">
        {own.map(([caste, { backend, model }]) => (
          <li key={caste} className="row spread">
            <div className="settings-title">
              <span className="caste-dot" style={{ background: casteColour(caste) }} />
              <p>
                <strong>{words(caste)}</strong> uses <code>{model}</code> on {backend}
              </p>
            </div>
            <div className="row">
              <Button
                kind="quiet"
                icon={Pencil}
                aria-label={`Edit the ${caste}'s model`}
                onClick={() => setEditing(caste)}
              >
                Edit
              </Button>
              <Button
                kind="quiet"
                icon={RotateCcw}
                aria-label={`Reset the ${caste}'s model`}
                onClick={() => reset.mutate(caste)}
              >
                Reset
              </Button>
            </div>
          </li>
        ))}
        {own.length === 0 && <li className="muted">Every caste uses its tier.</li>}
      </ul>
      <Problem error={reset.error} />
      {editing && <CasteForm first={editing} routing={routing} onClose={() => setEditing(null)} />}
    </Section>
  );
}

function CasteForm({ first, routing, onClose }: { first: string; routing: Routing; onClose: () => void }) {
  const { backends, castes } = routing;
  const names = useGet<PromptList>("/prompts").data?.prompts.map(({ caste }) => caste) ?? [first];
  const saved = (caste: string) => ({
    caste,
    backend: castes[caste]?.backend ?? backends.find((one) => !isOff(one))?.name ?? "",
    model: castes[caste]?.model ?? "",
    price: castes[caste]?.usd_per_million?.map(String) ?? NO_PRICE,
  });
  const [choice, setChoice] = useState(saved(first));
  const { caste, backend, model, price } = choice;
  const models = useConnection(backends.find(({ name }) => name === backend)).data?.models;
  const hasPrice = price.some(Boolean);
  const save = useAction<FormData>(() =>
    send("PUT", path`/castes/${caste}/model`, {
      backend,
      model,
      usd_per_million: hasPrice ? price.map(Number) : null,
    } satisfies Fields<TierRequest>),
  );
  return (
    <FormModal
      title="A caste's own model"
      lead="Its turns go to this model in every colony that names none."
      verb="Save"
      action={save}
      onClose={onClose}
    >
      <div className="columns settings-pair">
        <Field label="Caste">
          <select value={caste} onChange={(event) => setChoice(saved(event.target.value))}>
            {names.map((name) => (
              <option key={name} value={name}>
                {words(name)}
              </option>
            ))}
          </select>
        </Field>
        <Field label="Back end">
          <select
            value={backend}
            required
            onChange={(event) => setChoice({ caste, backend: event.target.value, model: "", price: NO_PRICE })}
          >
            {backends.map((one) => (
              <option key={one.name} value={one.name} disabled={isOff(one)}>
                {isOff(one) ? `${one.name} (off)` : one.name}
              </option>
            ))}
          </select>
        </Field>
      </div>
      <ModelField
        label="Model"
        models={models}
        value={model}
        onChange={(model) => setChoice({ ...choice, model, price: NO_PRICE })}
      />
      <div className="columns settings-pair">
        {["Prompt price", "Reply price"].map((label, side) => (
          <Field key={label} label={label} hint="US dollars for a million tokens.">
            <input
              type="number"
              min={0}
              max={1_000_000}
              step="any"
              required={hasPrice}
              value={price[side]}
              onChange={(event) => setChoice({ ...choice, price: price.with(side, event.target.value) })}
            />
          </Field>
        ))}
      </div>
      <SharedPrice user={`the ${caste}`} backend={backend} model={model} />
    </FormModal>
  );
}
