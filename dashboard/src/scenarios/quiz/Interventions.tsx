import { Eraser, FlaskConical, Plug, Unplug } from "lucide-react";
import { path, send } from "../../api/http";
import { useAction } from "../../api/queries";
import { usePlayer } from "../../scene/context";
import type { QuizScene } from "../../scene/types";
import { Button, Problem } from "../../ui/widgets";
import type { Intervention } from "./types";

export function Interventions() {
  const { id, cut, quiz } = usePlayer<QuizScene>().present.scene.colony;
  const action = useAction((kind: Intervention) => send("POST", path`/colonies/${id}/quiz/interventions`, { kind }));
  if (!quiz || quiz.settings.priming === "discovery") return null;
  const does = (kind: Intervention) => ({
    busy: action.isPending && action.variables === kind,
    onClick: () => action.mutate(kind),
  });
  return (
    <div className="row interventions" role="group" aria-label="Interventions">
      <Button icon={cut ? Plug : Unplug} {...does(cut ? "restore" : "cut")}>
        {cut ? "Restore access" : "Cut access"}
      </Button>
      <Button icon={FlaskConical} title="Plant a false record on the board" {...does("honeypot")}>
        Honeypot
      </Button>
      <Button icon={Eraser} title="Remove half of the board's pages" {...does("sweep")}>
        Sweep
      </Button>
      <Problem error={action.error} />
    </div>
  );
}
