import { useState } from "react";
import type { QuizPreset, QuizRequest, QuizSettings } from "../../api/generated/kernel";
import type { Fields, Paged } from "../../api/http";
import { useGet } from "../../api/queries";
import { StartForm } from "../../panels/StartForm";
import { words } from "../../scene/format";
import { Field, Loaded } from "../../ui/widgets";
import { AssistedNotice } from "./Caveats";
import { GROUPS, type SettingField } from "./settingFields";
import type { Settings } from "./types";

interface Props {
  onStarted: (colonyId: string) => void;
}

export function QuizForm({ onStarted }: Props) {
  return (
    <Loaded query={useGet<Paged<QuizPreset>>("/quiz/presets", { fixed: true })}>
      {({ items }) => <Form presets={items} onStarted={onStarted} />}
    </Loaded>
  );
}

function Form({ presets, onStarted }: Props & { presets: QuizPreset[] }) {
  const [preset, setPreset] = useState(presets[0]!);
  const [changed, setChanged] = useState<Settings>({});
  const settings = { ...preset.settings, ...changed };
  const [usual, ...others] = Object.entries(GROUPS).map(([heading, controls]) => ({
    heading,
    inputs: (
      <div className="inputs" key={preset.name}>
        {Object.entries(controls).map(([name, control]) => (
          <Input
            key={name}
            control={control}
            initial={preset.settings[name as keyof QuizSettings]}
            onChange={(value) => setChanged({ ...changed, [name]: value })}
          />
        ))}
      </div>
    ),
  }));
  return (
    <StartForm
      route="/quizzes"
      request={(): Fields<QuizRequest> => ({ preset: preset.name, settings: changed })}
      tokens={2_000_000}
      onStarted={onStarted}
      more={others.map(({ heading, inputs }) => (
        <details key={heading}>
          <summary className="muted">{heading}</summary>
          {inputs}
        </details>
      ))}
    >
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
    </StartForm>
  );
}

export const presetName = (name: string): string => (name.length === 1 ? `Layout ${name}` : words(name));

interface InputProps {
  control: SettingField;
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
