import { History, MousePointerClick, ShieldCheck, Trees } from "lucide-react";
import { useState } from "react";
import { Modal } from "../ui/Modal";
import { Button } from "../ui/widgets";

const KEY = "anthill.toured";

const STOPS = [
  {
    icon: ShieldCheck,
    title: "Only a check says done",
    text: "Give a colony a goal, a folder and a command that must pass. Its ants propose changes, and the gate merges only those that fix a test and break none.",
  },
  {
    icon: Trees,
    title: "Every movement means something",
    text: "Each site in the meadow is a task, which goes from red to green. An ant walks to the task that it claimed, and carries its candidate to the gate. What merges builds the mound.",
  },
  {
    icon: MousePointerClick,
    title: "Click anything to ask why",
    text: "An ant shows its exact prompt, its reply as it is written, its diff, its check and its cost. A line of the activity shows the chain of events that led to it.",
  },
  {
    icon: History,
    title: "Steer, rewind and take it home",
    text: "Pause, step or send guidance while it works. Drag the timeline to any moment. The Workspace tab has the branch, the patch and a ZIP.",
  },
];

export const hasToured = (): boolean => localStorage.getItem(KEY) !== null;

export function Tour({ onClose }: { onClose: () => void }) {
  const [place, setPlace] = useState(0);
  const { icon: Icon, title, text } = STOPS[place]!;
  const isLast = place === STOPS.length - 1;
  function close() {
    localStorage.setItem(KEY, "yes");
    onClose();
  }
  return (
    <Modal title="Welcome to the ant farm" lead={`Step ${place + 1} of ${STOPS.length}`} onClose={close}>
      <div className="tour" aria-live="polite">
        <Icon />
        <h3>{title}</h3>
        <p>{text}</p>
      </div>
      <div className="row spread">
        <Button kind="quiet" onClick={close}>
          Skip the tour
        </Button>
        <Button
          kind="primary"
          autoFocus
          data-repeatable={!isLast || undefined}
          onClick={isLast ? close : () => setPlace(place + 1)}
        >
          {isLast ? "Done" : "Next"}
        </Button>
      </div>
    </Modal>
  );
}
