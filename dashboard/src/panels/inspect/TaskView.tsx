import { Info } from "lucide-react";
import { useScene } from "../../scene/context";
import { whyTask } from "../../scene/explanations";
import type { Task } from "../../scene/types";
import { Facts } from "../../ui/widgets";
import { Edges } from "./Edges";
import { Ref } from "./Ref";
import { Turns } from "./TurnView";

export function TaskView({ task }: { task: Task }) {
  const scene = useScene();
  return (
    <>
      <p className="prose">
        <strong>{task.title}</strong>
      </p>
      <p className="notice live">
        <Info />
        <span>
          {whyTask(task, scene)}
          {task.order && ` Its last order: ${task.order}`}
        </span>
      </p>
      <Facts
        of={{
          Attempts: task.attempts,
          Holder: task.holder && <Ref kind="ant" id={task.holder} />,
          "Posted in": <Ref kind="event" id={String(task.seq)}>{`event ${task.seq}`}</Ref>,
        }}
      />
      <Names heading="Files" names={task.files} total={task.files.length} />
      <Names heading="Its own check" names={task.tests} total={task.test_count} />
      <Turns
        turns={[...scene.turns.values()].filter((turn) => turn.task_id === task.id)}
        over={task.state !== "open"}
      />
      <h3>Edges</h3>
      <Edges taskId={task.id} />
    </>
  );
}

function Names({ heading, names, total }: { heading: string; names: string[]; total: number }) {
  if (!names.length) return null;
  return (
    <>
      <h3>{heading}</h3>
      <ul className="prose">
        {names.map((name) => (
          <li key={name}>
            <code>{name}</code>
          </li>
        ))}
        {total > names.length && <li className="muted">and {total - names.length} more</li>}
      </ul>
    </>
  );
}
