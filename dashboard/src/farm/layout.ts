/** The meadow's layout. A tile is one world unit, the centre is the origin, and the camera looks from +x, +z. */

import { hash } from "./noise";

export interface Spot {
  x: number;
  z: number;
}

export const GRID_SIZE = 96;
export const HALF = GRID_SIZE / 2;
export const MOUND = { x: -6, z: -21 };
export const GATE = { x: -6, z: 2 };
export const DOOR = { x: -6, z: -12 };
export const POND = { x: 43, z: -22 };
/** Ants rest in the yard beside the mound, and pass this corner so as not to walk through the gate's posts. */
export const CORNER = { x: 9, z: 8 };
export const inYard = (x: number, z: number): boolean => x >= CORNER.x - 1 && z < CORNER.z - 2;

export const distance = (x: number, z: number, to: Spot): number => Math.sqrt((x - to.x) ** 2 + (z - to.z) ** 2);

/** Numbered positions: the first few are fixed, and each later one is as far as possible from all earlier ones. */
class Places {
  #taken: Spot[] = [];
  #free: (Spot & { room: number })[] = [];

  constructor(
    readonly limit: number,
    private readonly first: [number, number][],
    private readonly step: number,
    private readonly allows: (x: number, z: number) => boolean,
  ) {}

  at(index: number): Spot {
    if (!this.#free.length) this.#survey();
    while (this.#taken.length <= index % this.limit) this.#take();
    return this.#taken[index % this.limit]!;
  }

  #survey(): void {
    for (let i = 0; i < GRID_SIZE / this.step; i++)
      for (let j = 0; j < GRID_SIZE / this.step; j++) {
        const x = (i + hash(i, j) / 2) * this.step - HALF;
        const z = (j + hash(j, i, 1) / 2) * this.step - HALF;
        if (this.allows(x, z)) this.#free.push({ x, z, room: 1e9 });
      }
  }

  #take(): void {
    const chosen = this.first[this.#taken.length];
    const { x, z } = chosen
      ? { x: chosen[0], z: chosen[1] }
      : this.#free.reduce((best, spot) => (spot.room > best.room ? spot : best));
    for (const spot of this.#free) spot.room = Math.min(spot.room, (spot.x - x) ** 2 + (spot.z - z) ** 2);
    this.#taken.push({ x, z });
  }
}

export const inField = (x: number, z: number): boolean =>
  x > -34 && x < 42 && z < 42 && z > (x > 30 ? -3 : 11) && distance(x, z, GATE) > 17;

// prettier-ignore
export const PLOTS = new Places(
  1024,
  [[15, 18], [-7, 32], [37, 10], [-28, 21], [20, 40], [40, 33], [-28, 39], [4, 41], [39, -3], [28, 24]],
  1,
  inField,
);

// prettier-ignore
export const REST_SPOTS = new Places(
  2048,
  [[11, -1], [22, -3], [13, -16], [24, -17]],
  0.45,
  (x, z) => inYard(x, z) && ((x - 16) / 14) ** 4 + ((z + 12) / 18) ** 4 < 1,
);

/** Things shrink as they grow in number, in steps, so that a few are large and thousands still fit. */
const shrink = (amount: number, roomy: number, rate: number): number =>
  2 ** (-Math.max(0, Math.round(Math.log2(amount / roomy) * 2) / 2) * rate);

/** At this size a site casts no shadow, and a flower would hide it or an ant. */
export const TINY = 0.3;
export const antSize = (ants: number): number => shrink(ants, 5, 0.34);
export const siteSize = (plots: number): number => shrink(Math.min(plots, PLOTS.limit), 5, 0.4);

/** The quarters of the map as it is seen. */
export const SECTORS = [
  { name: "North-west", x: -28, z: 0 },
  { name: "North-east", x: 0, z: -28 },
  { name: "South-west", x: 0, z: 28 },
  { name: "South-east", x: 28, z: 0 },
];

export const sectorOf = ({ x, z }: Spot): number => (x + z > 0 ? 2 : 0) + (x > z ? 1 : 0);
