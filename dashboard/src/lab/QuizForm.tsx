import { Play } from "lucide-react";
import { type SubmitEvent, useState } from "react";
import { send } from "../api/http";
import { useAction, useGet } from "../api/queries";
import { words } from "../ui/format";
import { Button, Field, Loaded, Problem } from "../ui/parts";
import { type Control, GROUPS } from "./controls";
import { AssistedNotice } from "./Standing";
import type { Settings } from "./types";

interface Preset {
  name: string;
  description: string;
  settings: Settings;
}

interface Props {
  onStarted: (colonyId: string) => void;
}

export function QuizForm({ onStarted }: Props) {
  return (
    <Loaded query={useGet<{ items: Preset[] }>("/quiz/presets", { fixed: true })}>
      {({ items }) => <Form presets={items} onStarted={onStarted} />}
    </Loaded>
  );
}

function Form({ presets, onStarted }: Props & { presets: Preset[] }) {
  const [preset, setPreset] = useState(presets[0]!);
  const [changed, setChanged] = useState<Settings>({});
  const settings = { ...preset.settings, ...changed };
  const start = useAction(async (form: FormData) => {
    const amount = (name: string, times = 1) => (form.get(name) ? Math.round(Number(form.get(name)) * times) : null);
    const { colony_id } = await send<{ colony_id: string }>("POST", `/quizzes?paused=${form.has("paused")}`, {
      preset: preset.name,
      settings: changed,
      seed: amount("seed"),
      budget_constraints: { max_total_tokens: amount("tokens"), max_usd_cents: amount("usd", 100) },
    });
    onStarted(colony_id);
  });

  function submit(event: SubmitEvent<HTMLFormElement>) {
    event.preventDefault();
    if (!start.isPending) start.mutate(new FormData(event.currentTarget));
  }

  const [usual, ...others] = Object.entries(GROUPS).map(([heading, controls]) => ({
    heading,
    inputs: (
      <div className="quiz-controls" key={preset.name}>
        {Object.entries(controls).map(([name, control]) => (
          <Input
            key={name}
            control={control}
            initial={preset.settings[name] ?? null}
            onChange={(value) => setChanged({ ...changed, [name]: value })}
          />
        ))}
      </div>
    ),
  }));
  return (
    <form className="stack new-colony" onSubmit={submit} onInvalid={(event) => unfold(event.target as Element)}>
      <Field label="Preset" hint={preset.description}>
        <select
          value={preset.name}
          onChange={(event) => {
            setPreset(presets[event.target.selectedIndex]!);
            setChanged({});
          }}
        >
          {presets.map(({ name }) => (
            <option key={name} value={name}>
              {presetName(name)}
            </option>
          ))}
        </select>
      </Field>
      {usual!.inputs}
      {settings.mode === "assisted" && <AssistedNotice />}
      <div className="quiz-controls">
        <Field label="Seed">
          <input name="seed" type="number" min={0} max={2 ** 31 - 1} placeholder="Random" />
        </Field>
        <Field label="Token budget">
          <input name="tokens" type="number" min={1} max={1e10} defaultValue={2_000_000} required />
        </Field>
        <Field label="Dollar budget">
          <input name="usd" type="number" min={0} max={1e6} step={0.01} placeholder="No cap" />
        </Field>
      </div>
      {others.map(({ heading, inputs }) => (
        <details key={heading}>
          <summary className="muted">{heading}</summary>
          {inputs}
        </details>
      ))}
      <Problem error={start.error} />
      <div className="row spread">
        <label className="choice">
          <input type="checkbox" name="paused" /> Start paused, to step through it
        </label>
        <Button kind="primary" type="submit" icon={Play} busy={start.isPending}>
          Start
        </Button>
      </div>
    </form>
  );
}

export const presetName = (name: string): string => (name.length === 1 ? `Layout ${name}` : words(name));

/** A browser cannot point at a fault that is folded away. */
const unfold = (input: Element) => input.closest("details")?.setAttribute("open", "");

interface InputProps {
  control: Control;
  initial: Settings[string];
  onChange: (value: Settings[string]) => void;
}

function Input({ control: { label, hint, range, choices, kind }, initial, onChange }: InputProps) {
  if (kind === "switch")
    return (
      <label className="choice">
        <input type="checkbox" defaultChecked={!!initial} onChange={(event) => onChange(event.target.checked)} />{" "}
        {label}
      </label>
    );
  const shared = {
    defaultValue: String(initial ?? ""),
    onChange: ({ target }: { target: { value: string } }) =>
      onChange(range ? Number(target.value) : target.value.trim() || null),
  };
  return (
    <Field label={label} hint={hint}>
      {choices ? (
        <select {...shared}>
          {Object.entries(choices).map(([value, name]) => (
            <option key={value} value={value}>
              {name}
            </option>
          ))}
        </select>
      ) : range ? (
        <input {...shared} type="number" min={range[0]} max={range[1]} step={range[2]} required />
      ) : kind === "text" ? (
        <textarea {...shared} rows={3} maxLength={20_000} />
      ) : (
        <input {...shared} spellCheck={false} autoCapitalize="off" />
      )}
    </Field>
  );
}
