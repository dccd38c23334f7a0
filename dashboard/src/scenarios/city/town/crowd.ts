/** The citizens. The log says where each is, and they walk there by the streets. */

import { Color, MathUtils } from "three";
import type { World } from "../../../api/city";
import { HATS } from "../../../farm/antShape";
import { chance } from "../../../farm/chance";
import type { Spot } from "../../../farm/layout";
import { FEARS } from "../looks";
import { type Lot, type Plan, route, standing } from "./plan";

const COATS = FEARS.map(({ colour }) => new Color(colour));
/** In cubes a second, when it is in no hurry. */
const STROLL = 22;
/** With more corners ahead than this, it skips those of its earlier walks. */
const BEHIND = 10;
/** More citizens than this go bareheaded, since their hats would hide their fear, and are plain from afar. */
export const THRONG = 60;

export class Stroller {
  /** In cells, as the renderer wants them. Its way is in cubes. */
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
  /** Its turn in the yard of its lot, and where that is. */
  number = 0;
  post: Spot = { x: 0, z: 0 };
  way: Spot[] = [];
  speed = STROLL;

  constructor(
    readonly id: string,
    index: number,
    readonly hat: number,
  ) {
    this.ant = { index, state: "idle" as const };
  }
}

export class Crowd {
  readonly strollers: Map<string, Stroller>;
  /** In cubes. The more there are, the smaller. */
  readonly size: number;
  #yards = new Map<Lot, Set<number>>();

  constructor(
    private readonly plan: Plan,
    { citizens }: World,
  ) {
    const all = Object.entries(citizens);
    const trades = [...new Set(all.map(([, { occupation }]) => occupation))];
    const hat = (occupation: string) =>
      all.length > THRONG ? -1 : trades.indexOf(occupation) % Object.keys(HATS).length;
    this.strollers = new Map(all.map(([id, { occupation }], index) => [id, new Stroller(id, index, hat(occupation))]));
    this.size = MathUtils.clamp(0.95 * (10 / all.length) ** 0.22, 0.4, 0.95);
  }

  /** Each is to be at its place within `seconds`. */
  send(whereabouts: string[], fears: number[], seconds: number): void {
    for (const one of this.strollers.values()) {
      const shade = MathUtils.clamp(fears[one.ant.index]! * COATS.length - 0.5, 0, COATS.length - 1);
      one.coat.lerpColors(COATS[Math.floor(shade)]!, COATS[Math.ceil(shade)]!, shade % 1);
      const lot = this.plan.places.get(whereabouts[one.ant.index]!)!;
      if (lot !== one.lot) this.#move(one, lot, seconds);
    }
  }

  /** Whether anyone still moves. With `seconds` null, all take their places at once. */
  advance(seconds: number | null): boolean {
    let moving = false;
    for (const one of this.strollers.values()) {
      const rest = 0.35 + (chance(one.ant.index, one.number) - 0.5) * 0.7;
      if (seconds === null) Object.assign(one, this.plan.cells(one.post), { way: [], stride: 0, heading: rest });
      else moving = this.#walk(one, seconds, rest) || moving;
    }
    return moving;
  }

  #move(one: Stroller, lot: Lot, seconds: number): void {
    const [from, start] = [one.lot, one.post];
    if (from) this.#yards.get(from)!.delete(one.number);
    const yard = this.#yards.get(lot) ?? new Set();
    for (one.number = 0; yard.has(one.number);) one.number++;
    this.#yards.set(lot, yard.add(one.number));
    [one.lot, one.post] = [lot, standing(lot, one.number, this.size)];
    if (!from || one.way.length > BEHIND) Object.assign(one, this.plan.cells(from ? start : one.post), { way: [] });
    if (!from) return;
    one.way.push(...route(from, start, lot, one.post, chance(one.ant.index, 7) * 4 - 2));
    const corners = [{ x: one.x / this.plan.scale, z: one.z / this.plan.scale }, ...one.way];
    const length = one.way.reduce((sum, { x, z }, at) => sum + Math.hypot(x - corners[at]!.x, z - corners[at]!.z), 0);
    one.speed = Math.max(STROLL, length / seconds) * (1 + chance(one.ant.index, 9) * 0.3);
  }

  #walk(one: Stroller, seconds: number, rest: number): boolean {
    let [left, facing] = [one.speed * this.plan.scale * seconds, rest];
    while (one.way.length && left > 0) {
      const { x, z } = this.plan.cells(one.way[0]!);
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
