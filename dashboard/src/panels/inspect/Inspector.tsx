import { History, X } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { useScene, useSelect } from "../../scene/context";
import type { Selection } from "../../scene/types";
import { StateBadge } from "../../ui/badges";
import { Button, Empty } from "../../ui/widgets";
import type { Scenario } from "../scenario";
import { EventView } from "./EventView";
import { TaskView } from "./TaskView";
import { TurnView } from "./TurnView";

export function Inspector({ selected: { kind, id }, scenario }: { selected: Selection; scenario: Scenario }) {
  const { AntView, EventPart } = scenario;
  const { ants, tasks, turns } = useScene();
  const select = useSelect();
  const heading = useRef<HTMLHeadingElement>(null);
  const [opener] = useState(document.activeElement as HTMLElement | null);

  // Focus moves to the selection, and returns afterwards. On a phone, that also scrolls to it.
  useEffect(() => heading.current?.focus(), [kind, id]);
  useEffect(() => () => opener?.focus(), [opener]);

  const ant = kind === "ant" ? ants.get(id) : undefined;
  const task = kind === "task" ? tasks.get(id) : undefined;
  const turn = kind === "turn" ? turns.get(id) : undefined;
  const record = ant ?? task ?? turn;
  return (
    <section className="inspector" aria-label="Inspector" onKeyDown={(event) => event.key === "Escape" && select(null)}>
      <header>
        <h2 ref={heading} tabIndex={-1} className="clip">
          {kind === "event" ? `Event ${id}` : id}
        </h2>
        {record && <StateBadge state={record.state} />}
        <Button kind="quiet" icon={X} label="Back to the activity" onClick={() => select(null)} />
      </header>
      <div className="body stack" key={kind + id}>
        {ant && <AntView ant={ant} />}
        {task && <TaskView task={task} />}
        {turn && <TurnView turn={turn} />}
        {kind === "event" && <EventView seq={Number(id)}>{EventPart && <EventPart seq={Number(id)} />}</EventView>}
        {kind !== "event" && !record && (
          <Empty icon={History} title="Not at this moment">
            It comes later, or was over long before. Move along the timeline to find it.
          </Empty>
        )}
      </div>
    </section>
  );
}
