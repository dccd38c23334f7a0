import type { CityRequest } from "../../api/generated/kernel";
import type { Fields } from "../../api/http";
import { useGet } from "../../api/queries";
import { amount, StartForm } from "../../panels/StartForm";
import type { World } from "../../scene/types";
import { Field, Loaded } from "../../ui/widgets";
import { CrisisFields, crisisIn, SPEEDS } from "./Crises";
import { TICKS_A_DAY } from "./time";

export function CityForm({ onStarted }: { onStarted: (colonyId: string) => void }) {
  const request = (form: FormData): Fields<CityRequest> => ({
    crisis: crisisIn(form),
    citizens: amount(form, "citizens"),
    ticks: amount(form, "days", TICKS_A_DAY),
    ...(form.get("speed") ? { tick_seconds: Number(form.get("speed")) } : { lockstep: true }),
  });
  return (
    <Loaded query={useGet<World>("/city/world")}>
      {(world) => (
        <StartForm route="/cities" request={request} tokens={200_000} onStarted={onStarted}>
          <CrisisFields world={world} optional />
          <div className="inputs">
            <Field label="Citizens">
              <input
                name="citizens"
                type="number"
                min={1}
                max={500}
                defaultValue={Object.keys(world.citizens).length}
              />
            </Field>
            <Field label="Days">
              <input name="days" type="number" min={0.25} max={100} step={0.25} defaultValue={7} required />
            </Field>
            <Field label="Speed">
              <select name="speed" defaultValue={1}>
                {[...SPEEDS].map(([seconds, name]) => (
                  <option key={seconds} value={seconds}>
                    {name}
                  </option>
                ))}
                <option value="">Wait for replies</option>
              </select>
            </Field>
          </div>
        </StartForm>
      )}
    </Loaded>
  );
}
