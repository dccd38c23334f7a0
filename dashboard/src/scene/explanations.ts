/** One-sentence explanations of what an ant or a task is doing or waiting for, computed from the scene alone. */

import { count, words } from "./format";
import { termsOf } from "./terms";
import type { Ant, Approval, Colony, Edge, Scene, Task } from "./types";

const STUCK_AFTER = 3;
// These two repeat limits of the kernel's attention mechanism and of a build's attempt policy.
const WAITS_FOR_ATTEMPTS = 4;
const MOST_ATTEMPTS = 32;

const PURPOSES = new Map([
  ["fix", "attempting"],
  ["tests", "writing tests for"],
  ["plan", "planning"],
  ["revise", "revising the tests of"],
  ["review", "reviewing the work on"],
]);

/** An ant that is making steps is not, whatever came before. */
export const isStuck = (ant: Ant, { colony }: Scene): boolean =>
  ant.misses >= STUCK_AFTER && !ant.doing && ant.state !== "dead" && !colony.ended;

const MOVED = "The colony waits, since a model server's address has changed.";

export function whyAnt(ant: Ant, scene: Scene): string {
  const turn = scene.turns.get(ant.turn_id ?? "");
  if (ant.state === "dead") return `It is gone: ${ant.fate}`;
  if (ant.state === "stopped") return "An operator stopped it.";
  if (scene.colony.ended) return whyStill(scene.colony)!;
  const asked = scene.colony.approvals.find(({ turn_id }) => scene.turns.get(turn_id ?? "")?.ant_id === ant.id);
  if (asked && (!asked.at_gate || ant.state === "carrying")) return whyAsked(asked);
  if (ant.state === "working") {
    if (scene.colony.address_change) return MOVED;
    if (scene.colony.awaiting) return `It is waiting for the model server. ${scene.colony.awaiting}`;
    const work = `It is ${PURPOSES.get(turn?.purpose ?? "") ?? `taking a ${turn?.purpose} turn on`} ${ant.task_id}.`;
    return ant.doing ? `${work} Step ${turn?.step}: ${ant.doing}` : work;
  }
  if (ant.state === "carrying") {
    return turn?.state === "passed"
      ? "Its candidate passed its own tests, and waits for the full check or a vote."
      : "Its candidate is at the gate, where the check decides.";
  }
  if (ant.project) return `It is seeing its project, ${ant.project}, through a colony of its own.`;
  return whyStill(scene.colony) ?? termsOf(scene.colony).whyIdle?.(ant, scene) ?? whyIdle(scene);
}

export const whyAsked = ({ id, summary }: Approval): string => `It waits for a person to approve ${id}: ${summary}`;

/** Why the whole colony is not working, if it is not. */
export function whyStill(colony: Colony): string | null {
  if (colony.ended) return `The colony has ended: ${words(colony.status).toLowerCase()}.`;
  if (colony.status === "created") return "The colony has not been started.";
  if (colony.address_change) return MOVED;
  if (colony.status === "queued") return "The colony waits in the queue, for its turn to start.";
  if (colony.halted) return `No more turns may open. ${colony.summary}`;
  if (colony.awaiting) return `The colony is waiting for the model server. ${colony.awaiting}`;
  if (colony.held) return `The colony is paused, before ${colony.held}.`;
  if (colony.status === "paused") return "The colony is pausing, or taking a step.";
  if (!colony.round)
    return colony.model
      ? "The project is being set up and checked for the first time."
      : "The colony is looking for its model.";
  return null;
}

function whyIdle(scene: Scene): string {
  const { colony } = scene;
  const open = [...scene.tasks.values()].filter((task) => task.state === "open");
  if (!open.length) return "There is no open task.";
  const slotless = colony.approvals.filter((asked) => !asked.at_gate).length;
  const working = open.reduce((sum, task) => sum + task.working, 0) - slotless;
  if (working >= colony.slots)
    return `It waits for a model slot: ${colony.slots === 1 ? "the only one is" : `all ${colony.slots} are`} busy.`;
  const untouched = open.filter((task) => !task.working && !task.at_gate);
  if (open.every((task) => colony.approvals.some((asked) => asked.task_id === task.id)))
    return "Every open task waits for a person's approval.";
  if (!untouched.length && colony.mode === "agent") return "Every open task has an agent at work, or is at the gate.";
  if (!untouched.length) return "Every open task has its share of attempts under way or at the gate.";
  const ready = untouched.some((task) => !whyLeft(task, scene));
  if (!ready) return `No task can take an ant. As for ${untouched[0]!.id}: ${whyLeft(untouched[0]!, scene)}`;
  if (colony.pace) return `It waits for its turn: you set ${colony.pace} s between steps.`;
  return "It waits for the round to hand it a task, or for a model slot that another colony holds.";
}

/** Why no ant is sent to an open task, if there is a reason of its own. */
function whyLeft(task: Task, { colony, tasks }: Scene): string | null {
  if (task.attempts >= MOST_ATTEMPTS) return `It has used all ${MOST_ATTEMPTS} of its attempts.`;
  if (task.tests.length && task.tests.every((test) => colony.flaky.includes(test)))
    return "Its tests are flaky, so they are run again before any tokens are spent.";
  const blocker = callees(colony.edges)
    .get(task.id)
    ?.map(({ source }) => tasks.get(source))
    .find(isWorthWaitingFor);
  return blocker ? `It waits for ${blocker.id}, whose code it calls.` : null;
}

function isWorthWaitingFor(task: Task | undefined): boolean {
  if (task?.state !== "open") return false;
  return task.passed > 0 || task.attempts < WAITS_FOR_ATTEMPTS + Math.min(1, task.working + task.at_gate);
}

const indexes = new WeakMap<Edge[], Map<string, Edge[]>>();

function callees(edges: Edge[]): Map<string, Edge[]> {
  if (!indexes.has(edges))
    indexes.set(
      edges,
      Map.groupBy(
        edges.filter((edge) => edge.heads.calls),
        (edge) => edge.target,
      ),
    );
  return indexes.get(edges)!;
}

const CLOSED = {
  advanced: "Some of its tests pass now. The rest became new tasks.",
  replanned: "A plan split it into smaller tasks.",
  dropped: "It was dropped.",
};

export function whyTask(task: Task, scene: Scene): string {
  if (task.state === "solved") return termsOf(scene.colony).solved;
  if (task.state !== "open") return CLOSED[task.state];
  if (scene.colony.ended) return whyStill(scene.colony)!;
  const asked = scene.colony.approvals.find(({ task_id }) => task_id === task.id);
  if (asked) return whyAsked(asked);
  if (task.passed) return "A candidate passed its tests, and waits for the full check or a vote.";
  if (task.working) return `${count(task.working, "ant")} at work on it.`;
  if (task.at_gate) return `${count(task.at_gate, "candidate")} at the gate.`;
  return whyStill(scene.colony) ?? whyLeft(task, scene) ?? "It waits for an ant.";
}
