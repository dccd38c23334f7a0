/** Maps the records of ants and turns to each ant's position and waypoints. */

import { Color } from "three";
import { HATS } from "../../../farm/antShape";
import { antSize, DOOR, GATE, REST_SPOTS, type Spot } from "../../../farm/layout";
import { hash } from "../../../farm/noise";
import { type Load, Walker, type Waypoint } from "../../../farm/walker";
import type { Ant, Frame, Scene, Turn } from "../../../scene/types";
import { casteColour } from "../../../ui/castes";
import { projectSpot, taskSpot } from "./sites";

/** An ant with more waypoints than this skips the oldest. */
const MAX_WAYPOINTS = 6;
/** The first ants stand side on to the viewer, clear of the site and of each other. */
const STANCES = [-0.6, 2.2, 0.35, 1.25];
const ASH = new Color(0xb9b4ac);
const HAT_ORDER = Object.keys(HATS);
const THRESHOLD = { x: GATE.x, z: GATE.z + 7, facing: Math.PI };

const unfinished = ({ state }: Turn): boolean => state === "working" || state === "at_gate" || state === "passed";

function toSite({ index }: Ant, { x, z }: Spot): Waypoint {
  return { x, z, facing: STANCES[index % 4]! + Math.floor(index / 4) * 0.83, load: 0, action: "work" };
}

export class Crowd {
  readonly walkers = new Map<string, Walker>();
  size = 1;
  /** Each unfinished turn's state when last seen: a record also changes for reasons that move no ant. */
  #turns = new Map<string, Turn["state"]>();
  #living = 0;

  replace(scene: Scene): void {
    this.walkers.clear();
    this.#turns.clear();
    this.#living = 0;
    for (const turn of scene.turns.values()) if (unfinished(turn)) this.#turns.set(turn.id, turn.state);
    for (const ant of scene.ants.values()) this.#updateAnt(scene, ant.id, ant);
    this.#resize(scene);
  }

  apply(scene: Scene, frame: Frame): void {
    for (const [id, ant] of Object.entries(frame.ants ?? {})) this.#updateAnt(scene, id, ant);
    for (const [id, turn] of Object.entries(frame.turns ?? {})) {
      const was = this.#turns.get(id);
      if (turn && unfinished(turn)) this.#turns.set(id, turn.state);
      else this.#turns.delete(id);
      if (turn && turn.state !== was && (was || unfinished(turn))) this.#send(scene, turn, was === "passed" ? 2 : 1);
    }
    if (frame.projects)
      for (const { ant_id } of scene.projects.values()) this.#updatePost(scene, this.walkers.get(ant_id));
    this.#resize(scene);
  }

  #updateAnt(scene: Scene, id: string, ant: Ant | null): void {
    let walker = this.walkers.get(id);
    if (walker && walker.ant.state !== "dead") this.#living--;
    if (!ant) return void this.walkers.delete(id);
    if (ant.state !== "dead") this.#living++;
    if (!walker) {
      this.walkers.set(id, (walker = new Walker(ant, this.#restSpot(ant))));
      walker.settle(0);
      walker.grown = 0;
    }
    walker.ant = ant;
    walker.hat = HAT_ORDER.indexOf(ant.caste);
    walker.coat.set(casteColour(ant.caste)).lerp(ASH, ant.state === "dead" ? 1 : ant.state === "stopped" ? 0.7 : 0);
    this.#updatePost(scene, walker);
    if (ant.state === "dead") walker.settle(0);
  }

  #resize(scene: Scene): void {
    if (this.size === antSize(this.#living)) return;
    this.size = antSize(this.#living);
    for (const walker of this.walkers.values()) this.#updatePost(scene, walker);
  }

  #updatePost(scene: Scene, walker: Walker | undefined): void {
    if (!walker) return;
    const { ant } = walker;
    const project = ant.project && ant.state !== "dead" && ant.state !== "stopped" && projectSpot(scene, ant.id);
    const site = project || (ant.state === "working" && taskSpot(scene, ant.task_id));
    if (site) walker.post = toSite(ant, site);
    else if (ant.state === "carrying")
      walker.post = this.#queue(ant, this.#turns.get(ant.turn_id ?? "") === "passed" ? 2 : 1);
    else walker.post = this.#restSpot(ant);
  }

  #restSpot({ index }: Ant): Waypoint {
    const { x, z } = REST_SPOTS.at(index);
    return { x, z, facing: (hash(index, 3) - 0.4) * (index < 8 ? 1.2 : 3), load: 0, action: "rest" };
  }

  /** A fan in front of the gate. */
  #queue({ index }: Ant, load: Load): Waypoint {
    const angle = (((index * 0.382 + 0.5) % 1) - 0.5) * 2.5;
    const out = 6 + this.size * (1 + 3.2 * Math.sqrt(index % Math.round(6 / this.size ** 2)));
    const [x, z] = [GATE.x + Math.sin(angle) * out, GATE.z + 2 + Math.cos(angle) * out];
    return { x, z, facing: angle + Math.PI, load, action: "wait" };
  }

  #send(scene: Scene, turn: Turn, held: Load): void {
    const walker = this.walkers.get(turn.ant_id);
    if (!walker || walker.ant.state === "dead") return;
    const [{ ant, waypoints }, site] = [walker, taskSpot(scene, turn.task_id)];
    if (turn.state === "working" && site) waypoints.push(toSite(ant, site));
    if (turn.state === "at_gate") waypoints.push(this.#queue(ant, 1));
    if (turn.state === "rejected") waypoints.push({ ...this.#queue(ant, held), action: "drop" });
    if (turn.state === "merged")
      waypoints.push(
        { ...THRESHOLD, load: 2, action: "rest" },
        { ...DOOR, facing: Math.PI, load: 2, action: "merge" },
        { ...THRESHOLD, facing: 0, load: 0, action: "rest" },
      );
    waypoints.splice(0, waypoints.length - MAX_WAYPOINTS);
    this.#updatePost(scene, walker);
  }
}
