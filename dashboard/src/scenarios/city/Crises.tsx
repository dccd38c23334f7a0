/** The city's controls: inject a crisis, resolve one, and set the clock's speed. */

import { Check, Siren } from "lucide-react";
import { useState } from "react";
import type { CrisisRequest, SpeedRequest } from "../../api/generated/kernel";
import { type Fields, path, send } from "../../api/http";
import { useAction } from "../../api/queries";
import { Speed } from "../../panels/Speed";
import { amount } from "../../panels/StartForm";
import { usePlayer, useScene } from "../../scene/context";
import { percent } from "../../scene/format";
import type { CityScene, World } from "../../scene/types";
import { FormModal } from "../../ui/FormModal";
import { Badge, Button, Field, Problem } from "../../ui/widgets";

export const SPEEDS = new Map([
  [0.1, "Racing"],
  [0.3, "Brisk"],
  [1, "Walking"],
  [3, "Slow"],
  [10, "Crawling"],
]);
/** No preset's key can be this. */
const OWN = "*";

const activeIn = ({ crises }: CityScene) =>
  [...crises.values()].filter((crisis) => !crisis.resolved_by).map((crisis) => crisis.began);

export function crisisIn(form: FormData): Fields<CrisisRequest> | null {
  if (!form.get("key")) return null;
  if (form.get("key") !== OWN) return { key: form.get("key") };
  return {
    text: form.get("text"),
    severity: amount(form, "severity")! / 100,
    institutions: form.getAll("institution"),
  };
}

export function CrisisFields({ world, optional }: { world: World; optional?: boolean }) {
  // Frozen when the form opens, so that a crisis beginning meanwhile cannot change the selected option.
  const [{ crises, institutions }] = useState(world);
  const [key, choose] = useState(optional ? "" : (Object.keys(crises)[0] ?? OWN));
  return (
    <>
      <Field label={optional ? "First crisis" : "Crisis"} hint={crises[key]?.description}>
        <select name="key" value={key} onChange={(event) => choose(event.target.value)}>
          {optional && <option value="">None</option>}
          {Object.entries(crises).map(([key, { name }]) => (
            <option key={key} value={key}>
              {name}
            </option>
          ))}
          <option value={OWN}>In your own words</option>
        </select>
      </Field>
      {key === OWN && (
        <>
          <Field label="What happens">
            <textarea name="text" rows={2} maxLength={500} required />
          </Field>
          <Field label="Severity, in percent">
            <input name="severity" type="number" min={1} max={100} defaultValue={70} required />
          </Field>
          <fieldset className="row debaters">
            <legend>Debated by</legend>
            {Object.entries(institutions).map(([key, { name }], place) => (
              <label key={key} className="choice">
                <input type="checkbox" name="institution" value={key} defaultChecked={!place} /> {name}
              </label>
            ))}
          </fieldset>
        </>
      )}
    </>
  );
}

function ActiveCrisis({ scene }: { scene: CityScene }) {
  // Frozen when the form opens, so that a crisis ending meanwhile cannot change the selected option.
  const [active] = useState(() => activeIn(scene));
  return (
    <Field label="Crisis">
      <select name="crisis" required>
        {active.map(({ crisis_id, name }) => (
          <option key={crisis_id} value={crisis_id}>
            {name}
          </option>
        ))}
      </select>
    </Field>
  );
}

export function CityControls() {
  const { scene } = usePlayer<CityScene>().present;
  const { id, city, tick_seconds } = scene.colony;
  const [asking, ask] = useState<"inject" | "resolve" | null>(null);
  const route = path`/colonies/${id}/city`;
  const pace = useAction((tick_seconds: number) =>
    send("PUT", `${route}/speed`, { tick_seconds } satisfies SpeedRequest),
  );
  const inject = useAction((form: FormData) => send("POST", `${route}/crises`, crisisIn(form)));
  const resolve = useAction((form: FormData) =>
    send("POST", route + path`/crises/${String(form.get("crisis"))}/resolve`),
  );
  const active = activeIn(scene);
  if (!city) return null;
  const dormant = Object.entries(city.world.crises).filter(([key]) => !active.some((began) => began.key === key));
  return (
    <>
      {!city.lockstep && <Speed seconds={tick_seconds} names={SPEEDS} unit="tick" onChoose={pace.mutate} />}
      <Button icon={Siren} onClick={() => ask("inject")}>
        Crisis
      </Button>
      <Button icon={Check} disabled={!active.length} onClick={() => ask("resolve")}>
        Resolve
      </Button>
      <Problem error={pace.error} />
      {asking === "inject" && (
        <FormModal
          title="Inject a crisis"
          lead="It begins at once, and its councils sit from the next tick."
          verb="Inject"
          action={inject}
          onClose={() => ask(null)}
        >
          <CrisisFields world={{ ...city.world, crises: Object.fromEntries(dormant) }} />
        </FormModal>
      )}
      {asking === "resolve" && (
        <FormModal
          title="Resolve a crisis"
          lead="What it closed opens again, and fear fades in its own time. No council gets the credit."
          verb="End it"
          action={resolve}
          onClose={() => ask(null)}
        >
          <ActiveCrisis scene={scene} />
        </FormModal>
      )}
    </>
  );
}

export function CrisisBadge() {
  const scene = useScene<CityScene>();
  const [first, ...others] = activeIn(scene);
  if (!first) return null;
  return (
    <Badge tone="bad" icon={Siren}>
      <span className="clip alarm">{others.length ? `${others.length + 1} crises` : first.name}</span>
      {!others.length && percent(scene.colony.town!.severities[first.crisis_id])}
    </Badge>
  );
}
