/** The citizens. The log says where each is, and they walk there by the streets. */

import { Color, MathUtils } from "three";
import { HATS } from "../../../farm/antShape";
import type { Spot } from "../../../farm/layout";
import { hash } from "../../../farm/noise";
import type { World } from "../../../scene/types";
import { FEAR_LEVELS } from "../palette";
import { type Lot, type Plan, route, standing } from "./plan";

const COATS = FEAR_LEVELS.map(({ colour }) => new Color(colour));
/** In voxels a second, unless it has to hurry. */
const WALK_SPEED = 22;
/** With more corners ahead than this, it skips those of its earlier walks. */
const BEHIND = 10;
/** Above this many, citizens wear no hats, which would hide their fear colour, and use the plain shape from afar. */
export const MANY_CITIZENS = 60;

export class Pedestrian {
  /** In world units, for the renderer. `way` is in voxels. */
  x = 0;
  z = 0;
  heading = 0;
  step = 0;
  stride = 0;
  work = 0;
  readonly load = 0;
  readonly grown = 1;
  readonly coat = new Color();
  readonly ant;
  lot: Lot | null = null;
  /** Its index in its lot's yard, and the position for that index. */
  number = 0;
  post: Spot = { x: 0, z: 0 };
  way: Spot[] = [];
  speed = WALK_SPEED;

  constructor(
    readonly id: string,
    index: number,
    readonly hat: number,
  ) {
    this.ant = { index, state: "idle" as const };
  }
}

export class Crowd {
  readonly pedestrians: Map<string, Pedestrian>;
  /** In voxels. It shrinks as the population grows. */
  readonly size: number;
  #yards = new Map<Lot, Set<number>>();

  constructor(
    private readonly plan: Plan,
    { citizens }: World,
  ) {
    const all = Object.entries(citizens);
    const trades = [...new Set(all.map(([, { occupation }]) => occupation))];
    const hat = (occupation: string) =>
      all.length > MANY_CITIZENS ? -1 : trades.indexOf(occupation) % Object.keys(HATS).length;
    this.pedestrians = new Map(
      all.map(([id, { occupation }], index) => [id, new Pedestrian(id, index, hat(occupation))]),
    );
    this.size = MathUtils.clamp(0.95 * (10 / all.length) ** 0.22, 0.4, 0.95);
  }

  /** Each is to be at its place within `seconds`. */
  send(whereabouts: string[], fears: number[], seconds: number): void {
    for (const one of this.pedestrians.values()) {
      const shade = MathUtils.clamp(fears[one.ant.index]! * COATS.length - 0.5, 0, COATS.length - 1);
      one.coat.lerpColors(COATS[Math.floor(shade)]!, COATS[Math.ceil(shade)]!, shade % 1);
      const lot = this.plan.places.get(whereabouts[one.ant.index]!)!;
      if (lot !== one.lot) this.#move(one, lot, seconds);
    }
  }

  /** Returns whether anyone still moves. With `seconds` null, all jump to their final positions. */
  advance(seconds: number | null): boolean {
    let moving = false;
    for (const one of this.pedestrians.values()) {
      const rest = 0.35 + (hash(one.ant.index, one.number) - 0.5) * 0.7;
      if (seconds === null) Object.assign(one, this.plan.toWorld(one.post), { way: [], stride: 0, heading: rest });
      else moving = this.#walk(one, seconds, rest) || moving;
    }
    return moving;
  }

  #move(one: Pedestrian, lot: Lot, seconds: number): void {
    const [from, start] = [one.lot, one.post];
    if (from) this.#yards.get(from)!.delete(one.number);
    const yard = this.#yards.get(lot) ?? new Set();
    for (one.number = 0; yard.has(one.number);) one.number++;
    this.#yards.set(lot, yard.add(one.number));
    [one.lot, one.post] = [lot, standing(lot, one.number, this.size)];
    if (!from || one.way.length > BEHIND) Object.assign(one, this.plan.toWorld(from ? start : one.post), { way: [] });
    if (!from) return;
    one.way.push(...route(from, start, lot, one.post, hash(one.ant.index, 7) * 4 - 2));
    const corners = [{ x: one.x / this.plan.scale, z: one.z / this.plan.scale }, ...one.way];
    const length = one.way.reduce((sum, { x, z }, at) => sum + Math.hypot(x - corners[at]!.x, z - corners[at]!.z), 0);
    one.speed = Math.max(WALK_SPEED, length / seconds) * (1 + hash(one.ant.index, 9) * 0.3);
  }

  #walk(one: Pedestrian, seconds: number, rest: number): boolean {
    let [left, facing] = [one.speed * this.plan.scale * seconds, rest];
    while (one.way.length && left > 0) {
      const { x, z } = this.plan.toWorld(one.way[0]!);
      const [far, dx, dz] = [Math.hypot(x - one.x, z - one.z), x - one.x, z - one.z];
      const share = far > left ? left / far : 1;
      [one.x, one.z, left, facing] = [one.x + dx * share, one.z + dz * share, left - far, Math.atan2(dx, dz)];
      if (share === 1) one.way.shift();
    }
    const [walking, ease] = [one.way.length > 0, Math.min(1, seconds * 12)];
    const turn = MathUtils.euclideanModulo((walking ? facing : rest) - one.heading + Math.PI, 2 * Math.PI) - Math.PI;
    one.heading += turn * ease;
    one.stride += (Number(walking) - one.stride) * ease;
    if (walking) one.step = (one.step + Math.min(1.3, seconds * 22)) % (2 * Math.PI);
    return walking || one.stride > 0.02 || Math.abs(turn) > 0.02;
  }
}
