import { useId } from "react";
import { count } from "../../scene/format";
import { Field } from "../../ui/widgets";

const NAMED = 3;

interface Props {
  label: string;
  /** Undefined until the back end has answered. */
  models: string[] | undefined;
  value: string;
  onChange: (model: string) => void;
}

/** Suggests the models that a back end lists, and takes any other name too, since not every server lists them all. */
export function ModelField({ label, models, value, onChange }: Props) {
  const list = useId();
  return (
    <>
      <Field label={label} hint={hint(models)}>
        <input
          className="mono"
          list={list}
          value={value}
          onChange={(event) => onChange(event.target.value)}
          required
          maxLength={256}
          autoComplete="off"
          autoCapitalize="off"
          spellCheck={false}
        />
      </Field>
      <datalist id={list}>
        {models?.map((model) => (
          <option key={model} value={model} />
        ))}
      </datalist>
    </>
  );
}

function hint(models: string[] | undefined): string {
  if (!models?.length) return "Its name, as the back end knows it.";
  if (models.length <= NAMED) return `It serves ${models.join(", ")}.`;
  return `It serves ${count(models.length, "model")}. Type to search them.`;
}
