/** Tasks and projects, as sites in the field, and the trails of attention between them. */

import { Group, type Material, MeshBasicMaterial } from "three";
import { Blocks, Instances } from "../../../farm/blocks";
import { distance, PLOTS, siteSize, type Spot, TINY } from "../../../farm/layout";
import { termsOf } from "../../../scene/terms";
import type { Edge, Project, Scene, Selection, Task } from "../../../scene/types";
import { type Shape, SHAPES } from "./siteShapes";

const STRONGEST_TRAILS = 64;
const TRAIL_MARKS = 1200;
const TASKS = { solved: "solved", advanced: "advanced", replanned: "closed", dropped: "closed" } as const;
const PROJECTS = {
  building: "building",
  served: "built",
  unserved: "built",
  failed: "closed",
  dropped: "closed",
} as const;

export interface Site extends Spot {
  title: string;
  shape: Shape;
  /** What a click on it selects. A project has no panel of its own, so it stands for its ant. */
  selects: Selection;
  busy: boolean;
  council: boolean;
}

/** In a life colony, projects take the even plots and tasks the odd ones. */
const plotOf = (scene: Scene, task: Task): number =>
  termsOf(scene.colony).hasProjects ? 2 * task.index + 1 : task.index;

export function taskSpot(scene: Scene, id: string | null): Spot | undefined {
  const task = scene.tasks.get(id ?? "");
  return task && PLOTS.at(plotOf(scene, task));
}

/** Where an ant is building its project, if it is. */
export function projectSpot(scene: Scene, antId: string): Spot | undefined {
  const mine = (project: Project) => project.ant_id === antId && project.status === "building";
  const order = [...scene.projects.values()].findIndex(mine);
  return order < 0 ? undefined : PLOTS.at(2 * order);
}

export class Sites extends Group {
  all: Site[] = [];
  size = 1;
  #instances = new Map<string, Instances>();
  #trails: Instances;
  #drawn = { digest: 0, edges: [] as Edge[], plots: 0 };

  constructor(material: Material) {
    super();
    for (const [shape, make] of Object.entries(SHAPES)) {
      const instances = new Instances(make().geometry(), material, 2 * PLOTS.limit);
      instances.receiveShadow = true;
      this.#instances.set(shape, instances);
    }
    const arrow = new Blocks();
    for (const side of [-1, 1]) {
      arrow.sheet(0xf2fdff, [side * 0.36, 0.25, 0], 0.42, 1.4, -side * 0.8);
      arrow.sheet(0x2589c4, [side * 0.36, 0.15, 0], 0.78, 1.76, -side * 0.8);
    }
    this.#trails = new Instances(arrow.geometry(), new MeshBasicMaterial({ vertexColors: true }), TRAIL_MARKS);
    this.add(...this.#instances.values(), this.#trails);
  }

  /** Returns whether the picture changed. */
  show(scene: Scene): boolean {
    const sitting = new Set<string>();
    for (const council of scene.councils.values()) if (council.state === "sitting") sitting.add(council.task_id);
    let [plots, digest] = [1, 0];
    this.all = [];
    const add = (plot: number, title: string, shape: Shape, selects: Selection, busy: boolean, council = false) => {
      const { x, z } = PLOTS.at(plot);
      this.all.push({ x, z, title, shape, selects, busy, council });
      plots = Math.max(plots, plot + 1);
      digest = (Math.imul(digest, 31) + plot * 2 + this.#instances.get(shape)!.id * 4099 + Number(council)) | 0;
    };
    for (const task of scene.tasks.values()) {
      const shape = task.state === "open" ? (task.passed ? "passed" : "open") : TASKS[task.state];
      const busy = task.working + task.at_gate > 0;
      add(plotOf(scene, task), task.title, shape, { kind: "task", id: task.id }, busy, sitting.has(task.id));
    }
    [...scene.projects.values()].forEach(({ name, status, ant_id }, order) =>
      add(2 * order, name, PROJECTS[status], { kind: "ant", id: ant_id }, status === "building"),
    );
    this.size = siteSize(plots);
    const [drawn, { edges }] = [this.#drawn, scene.colony];
    this.#drawn = { digest, edges, plots };
    const [reshaped, rerouted] = [digest !== drawn.digest, edges !== drawn.edges || plots !== drawn.plots];
    if (reshaped) this.#raise();
    if (rerouted) this.#lay(scene);
    return reshaped || rerouted;
  }

  #raise(): void {
    for (const instances of this.#instances.values()) {
      instances.count = 0;
      instances.castShadow = this.size > TINY;
    }
    for (const { x, z, shape, council } of this.all) {
      this.#instances.get(shape)!.put(x, 0, z, this.size);
      if (council) this.#instances.get("council")!.put(x, 0, z, this.size);
    }
  }

  /** Arrowheads from source to target, larger and closer for a higher score. They bow, so two ways do not overlap. */
  #lay(scene: Scene): void {
    this.#trails.count = 0;
    for (const edge of scene.colony.edges.toSorted((a, b) => b.score - a.score).slice(0, STRONGEST_TRAILS)) {
      const [from, to] = [taskSpot(scene, edge.source), taskSpot(scene, edge.target)];
      if (!from || !to) continue;
      const [dx, dz, length] = [to.x - from.x, to.z - from.z, distance(from.x, from.z, to)];
      const [strength, scale] = [Math.max(0, Math.min(1, edge.score)), Math.sqrt(this.size)];
      const [bow, margin] = [Math.min(0.12, 4 / length), 5.4 * this.size];
      for (let gone = margin; gone < length - margin; gone += (2.6 - 0.6 * strength) * scale ** 0.5) {
        const share = gone / length;
        const aside = 4 * bow * share * (1 - share);
        const turn = Math.atan2(dx, dz) + Math.atan(4 * bow * (1 - 2 * share));
        const [x, z] = [from.x + dx * share + dz * aside, from.z + dz * share - dx * aside];
        this.#trails.put(x, 0, z, (0.45 + 0.85 * strength) * scale, turn);
      }
    }
  }
}
