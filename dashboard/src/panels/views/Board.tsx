import { SquareKanban } from "lucide-react";
import { Link } from "wouter";
import { isExport, path } from "../../api/http";
import { useScene, useSelect } from "../../scene/context";
import { whyStill, whyTask } from "../../scene/explanations";
import { count, words } from "../../scene/format";
import type { Scene, Task } from "../../scene/types";
import { StateBadge } from "../../ui/badges";
import { ShowMore } from "../../ui/ShowMore";
import { Card, Empty, Facts } from "../../ui/widgets";
import { Ref } from "../inspect/Ref";

const LANES = ["Waiting", "Being worked", "At the gate"] as const;

const laneOf = (task: Task) =>
  task.state !== "open" ? "Closed" : task.at_gate ? "At the gate" : task.working ? "Being worked" : "Waiting";

export function Board() {
  const scene = useScene();
  const { colony } = scene;
  const lanes = Object.groupBy(scene.tasks.values(), laneOf);
  return (
    <div className="stack">
      {scene.projects.size > 0 && <Projects scene={scene} />}
      {!scene.tasks.size && (
        <Empty icon={SquareKanban} title="No task yet">
          {whyStill(colony)} Each group of failing tests becomes a task.
        </Empty>
      )}
      {LANES.some((name) => lanes[name]) && (
        <div className="lanes">
          {LANES.map((name) => (
            <Lane key={name} name={name} tasks={lanes[name] ?? []} />
          ))}
        </div>
      )}
      {lanes.Closed && <Lane name="Closed" tasks={lanes.Closed.reverse()} />}
      <div className="columns">
        <Card title="Brief">
          <p className="prose">{colony.goal}</p>
          {colony.check && <code className="prose">{colony.check}</code>}
          {colony.check_source && <small className="muted">The check is from {colony.check_source}.</small>}
          <Facts of={{ Colony: colony.id, Model: colony.model, Team: colony.team, Strategy: words(colony.strategy) }} />
          {colony.mechanisms.length > 0 && (
            <small className="muted">Switched on: {colony.mechanisms.join(", ")}.</small>
          )}
        </Card>
        <Card title="Notes">
          {!scene.notes.size && (
            <p className="muted">Your guidance, and ants' advice to one another, are pinned here.</p>
          )}
          <ShowMore of={[...scene.notes.values()].reverse()} step={8}>
            {(shown) =>
              shown.map((note) => (
                <div key={note.seq}>
                  <small className="row muted">
                    From {note.author === "operator" ? "you" : note.author}{" "}
                    {note.task_id && <Ref kind="task" id={note.task_id} />}
                  </small>
                  <p className="prose">{note.text}</p>
                </div>
              ))
            }
          </ShowMore>
        </Card>
      </div>
    </div>
  );
}

function Lane({ name, tasks }: { name: string; tasks: Task[] }) {
  const scene = useScene();
  return (
    <section className="lane" aria-label={name}>
      <h2>
        {name} <span className="muted">{tasks.length}</span>
      </h2>
      <ShowMore of={tasks} step={12}>
        {(shown) => shown.map((task) => <TaskCard key={task.id} task={task} scene={scene} />)}
      </ShowMore>
    </section>
  );
}

function TaskCard({ task, scene }: { task: Task; scene: Scene }) {
  const select = useSelect();
  const isOpen = task.state === "open";
  return (
    <button type="button" className="task" onClick={() => select({ kind: "task", id: task.id })}>
      <span className="row spread">
        <code className="muted">{task.id}</code>
        <StateBadge state={task.state} />
      </span>
      <strong>{task.title}</strong>
      {isOpen && <small>{whyTask(task, scene)}</small>}
      {isOpen && task.verdict && <small className="verdict">Last attempt: {task.verdict}</small>}
      <small className="muted clip">
        {[count(task.attempts, "attempt"), task.holder, task.files[0]].filter(Boolean).join(" · ")}
      </small>
    </button>
  );
}

function Projects({ scene }: { scene: Scene }) {
  return (
    <Card title="Projects">
      <ShowMore of={[...scene.projects.values()].reverse()} step={10}>
        {(shown) =>
          shown.map((project) => (
            <div key={project.name}>
              <div className="row">
                {isExport() ? (
                  <strong>{project.name}</strong>
                ) : (
                  <Link href={path`/colonies/${project.colony_id}`}>{project.name}</Link>
                )}
                <StateBadge state={project.status} /> <Ref kind="ant" id={project.ant_id} />
              </div>
              <p className="prose muted">{project.description}</p>
            </div>
          ))
        }
      </ShowMore>
    </Card>
  );
}
