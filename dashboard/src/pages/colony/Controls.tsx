import {
  ChevronLast,
  CirclePlus,
  Megaphone,
  Pause,
  Play,
  Recycle,
  Square,
  StepForward,
  Swords,
  Trash2,
} from "lucide-react";
import { useState } from "react";
import { useCaller } from "../../api/caller";
import type { PaceRequest, StepRequest } from "../../api/generated/kernel";
import { path, send } from "../../api/http";
import { useAction } from "../../api/queries";
import type { Scenario } from "../../panels/scenario";
import { Speed } from "../../panels/Speed";
import { usePlayer } from "../../scene/context";
import { Button, Problem } from "../../ui/widgets";
import { ExportButton } from "../operate/archives/Transfer";
import { Conflict, Destroy, Extend, Guidance, Reuse, Stop } from "./ControlDialogs";

const PACES = new Map([
  [0, "Full speed"],
  [0.5, "Brisk"],
  [2, "Walking"],
  [6, "Slow"],
]);

/** The controls always act on the live colony, even during a rewind. */
export function Controls({ scenario: { steering, Controls: Own } }: { scenario: Scenario }) {
  const { scene } = usePlayer().present;
  const { id, status, held, pace, ended, halted, base, parent_id, round, max_rounds } = scene.colony;
  const [asking, ask] = useState<"guidance" | "conflict" | "extend" | "stop" | "reuse" | "destroy" | null>(null);
  const control = useAction(([verb, body]: [string, (StepRequest | PaceRequest)?]) =>
    send(verb === "pace" ? "PUT" : "POST", path`/colonies/${id}/${verb}`, body),
  );
  const { may } = useCaller();
  const isOn = status === "running" || status === "paused";
  const isPaused = status === "paused";
  const canExtend =
    !parent_id &&
    (isOn
      ? steering.includes("extend")
      : steering.includes("revive") && (status === "budget_exhausted" || status === "stopped"));
  const request = { scene, onClose: () => ask(null) };
  const step = (unit: StepRequest["unit"]) => () => held && control.mutate(["step", { unit }]);
  if (!may("operate")) return <div className="controls">{may("view") && <ExportButton id={id} />}</div>;
  return (
    <div className="controls" role="group" aria-label="Controls">
      <div className="row">
        {status === "created" && (
          <Button kind="primary" icon={Play} onClick={() => control.mutate(["start"])}>
            {base ? "Start" : "Start with no source"}
          </Button>
        )}
        {isOn && (
          <>
            <Button icon={isPaused ? Play : Pause} onClick={() => control.mutate([isPaused ? "resume" : "pause"])}>
              {isPaused ? "Resume" : "Pause"}
            </Button>
            {isPaused && <Button icon={StepForward} label="Step one phase" busy={!held} onClick={step("phase")} />}
            {isPaused && <Button icon={ChevronLast} label="Step one round" busy={!held} onClick={step("round")} />}
            {steering.includes("pace") && (
              <Speed
                seconds={pace}
                names={PACES}
                unit="step"
                onChoose={(seconds) => control.mutate(["pace", { seconds }])}
              />
            )}
            {Own && <Own />}
            {steering.includes("guidance") && (
              <Button icon={Megaphone} onClick={() => ask("guidance")}>
                Guide
              </Button>
            )}
            {steering.includes("conflict") && (
              <Button
                icon={Swords}
                label="Inject a conflict"
                disabled={halted || round === max_rounds}
                onClick={() => ask("conflict")}
              />
            )}
          </>
        )}
        {canExtend && (
          <Button icon={CirclePlus} kind={ended ? "primary" : undefined} onClick={() => ask("extend")}>
            Extend
          </Button>
        )}
        {(isOn || status === "queued") && (
          <Button kind="danger" icon={Square} onClick={() => ask("stop")}>
            Stop
          </Button>
        )}
        {!!ended && steering.includes("reuse") && (
          <Button icon={Recycle} onClick={() => ask("reuse")}>
            Reuse
          </Button>
        )}
        <ExportButton id={id} />
        <Button icon={Trash2} label="Destroy" onClick={() => ask("destroy")} />
      </div>
      <Problem error={control.error} />
      {asking === "guidance" && <Guidance {...request} />}
      {asking === "conflict" && <Conflict {...request} />}
      {asking === "extend" && <Extend {...request} />}
      {asking === "stop" && <Stop {...request} />}
      {asking === "reuse" && <Reuse {...request} />}
      {asking === "destroy" && <Destroy {...request} />}
    </div>
  );
}
