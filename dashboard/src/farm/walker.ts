/** One ant's movement: it visits its waypoints in order, then goes to the post that its record gives it. */

import { Color } from "three";
import type { Ant } from "../scene/types";
import { CORNER, inYard, type Spot } from "./layout";

const SPEED = 20;
const STAY = { work: 0.7, wait: 0.15, merge: 0.1, drop: 0.4, rest: 0 };
/** In seconds. */
const [GROWING_UP, STRIDE, LONGEST] = [1.6, 0.15, 10];

/** Nothing, a candidate, or one that has passed its own tests. */
export type Load = 0 | 1 | 2;

/** How much is moving, which sets the frame rate. */
export const MOTION = { still: 0, working: 1, moving: 2 };

export interface Waypoint extends Spot {
  facing: number;
  load: Load;
  /** For `work`, the spot is the site's middle and the ant stands back from it. */
  action: keyof typeof STAY;
}

type Done = (walker: Walker, waypoint: Waypoint) => void;

export class Walker {
  x = 0;
  z = 0;
  heading = 0;
  step = 0;
  stride = 0;
  work = 0;
  load: Load = 0;
  grown = 1;
  hat = -1;
  readonly coat = new Color();
  readonly waypoints: Waypoint[] = [];
  #stayed = 0;

  constructor(
    public ant: Ant,
    public post: Waypoint,
  ) {}

  /** Jumps to its post. */
  settle(reach: number): void {
    const { x, z, facing, load, action } = this.post;
    this.work = action === "work" ? 1 : 0;
    this.x = x - Math.sin(facing) * reach * this.work;
    this.z = z - Math.cos(facing) * reach * this.work;
    this.heading = facing;
    this.load = load;
    this.grown = 1;
    this.waypoints.length = this.stride = 0;
  }

  /** Returns its `MOTION`. A long frame is split into steps, so that a slow machine does not fall behind. */
  advance(seconds: number, reach: number, size: number, done: Done): number {
    let motion = MOTION.moving;
    for (let left = Math.min(seconds, LONGEST); left > 0 && motion === MOTION.moving; left -= STRIDE)
      motion = this.#act(Math.min(left, STRIDE), reach, size, done);
    return motion;
  }

  /** It hurries when it is behind, so that the picture keeps up with the colony. */
  #act(seconds: number, reach: number, size: number, done: Done): number {
    const waypoint = this.waypoints[0] ?? this.post;
    const back = waypoint.action === "work" ? reach : 0;
    const x = waypoint.x - Math.sin(waypoint.facing) * back;
    const z = waypoint.z - Math.cos(waypoint.facing) * back;
    const detour = inYard(this.x, this.z) ? x < CORNER.x - 1 : this.x < CORNER.x - 1 && inYard(x, z);
    const dx = (detour ? CORNER.x : x) - this.x;
    const dz = (detour ? CORNER.z : z) - this.z;
    const left = Math.sqrt(dx * dx + dz * dz);
    const hurry = 1 + 0.45 * this.waypoints.length;
    const walking = left > 0.01;
    if (walking) {
      const gone = Math.min(left, SPEED * hurry * seconds);
      this.x += (dx / left) * gone;
      this.z += (dz / left) * gone;
      this.step = (this.step + Math.min(1.3, (gone * 0.8) / size)) % (2 * Math.PI);
      this.#stayed = 0;
    }
    const turn = (walking ? Math.atan2(dx, dz) : waypoint.facing) - this.heading;
    const shortest = turn - Math.round(turn / (2 * Math.PI)) * 2 * Math.PI;
    const ease = Math.min(1, seconds * 12);
    this.heading += shortest * ease;
    this.stride += ((walking ? 1 : 0) - this.stride) * ease;
    this.work = !walking && back ? 1 : 0;
    this.load = waypoint.load;
    this.grown = Math.min(1, this.grown + seconds / GROWING_UP);
    if (waypoint === this.post) {
      if (walking || this.grown < 1 || this.stride > 0.02 || Math.abs(shortest) > 0.02) return MOTION.moving;
      return this.work ? MOTION.working : MOTION.still;
    }
    if (!walking && (this.#stayed += seconds * hurry) >= STAY[waypoint.action]) {
      this.#stayed = 0;
      this.waypoints.shift();
      done(this, waypoint);
    }
    return MOTION.moving;
  }
}
