/** The meadow's terrain: grass, hills and water on top, and strata and tunnels on its sides. It is only scenery. */

import { MathUtils } from "three";
import { distance, GATE, GRID_SIZE, HALF, MOUND, POND } from "./layout";
import { hash, noise, pickAt } from "./noise";
import { Voxels } from "./voxels";

export const GRASS = [0x569a48, 0x62a54a, 0x70b04d, 0x7fba51, 0x90c357, 0xa3cb5f];
const SAND = [0xdcbb84, 0xe4c690, 0xead09e];
export const WATER = [0x8fe0d6, 0x62cfd0, 0x45b9cb, 0x35a2c2, 0x2d8ab5, 0x2873a3];
export const STRATA = [
  0x7d4e2f, 0x96603a, 0xb0743f, 0xc98d4e, 0xe0b06c, 0xcf9355, 0xbd6f42, 0xa35d3e, 0x8a6250, 0x75655f,
];
const DEPTH = 17;

export interface Tile {
  /** The height of its surface. */
  top: number;
  cover: "grass" | "sand" | "water";
  colour: number;
  /** Of its water. */
  depth: number;
}

/** The ground that ants walk on is level, and hills rise behind it. */
function hill(x: number, z: number): number {
  const beyond = Math.min(Math.max(-36 - x, 7 - z), Math.max(-20 - x, -32 - z));
  const rise = beyond * (0.36 + noise(x, z, 13) * 0.3) * MathUtils.smoothstep(-x, -46, -14);
  return MathUtils.clamp(Math.floor(rise), 0, 8);
}

function tileAt(x: number, z: number): Tile {
  const fray = noise(x, z, 6) * 3 + hash(x, z) * 0.9;
  const pond = 11.5 - distance(x, z + (POND.z - z) * 0.15, POND) + noise(x, z, 8) * 3.5;
  const course = -40 + 2.5 * Math.sin(x / 5) + Math.max(0, x - 28) ** 2 / 12;
  const stream = x > 4 && x < 42 ? 2.4 - Math.abs(z - course) : -9;
  const wet = Math.max(pond, stream);
  if (wet > 0) {
    const top = pond > 0 ? -1 : hill(x, -38) - 1;
    const foams = pond <= 0 && hill(x - 1, -38) - 1 > top;
    return { top, cover: "water", colour: foams ? 0xe2f8f2 : pickAt(WATER, wet / 10), depth: Math.ceil(wet * 0.7) };
  }
  const path = Math.abs(x - GATE.x - 5 * Math.sin((z - 6) / 9)) + Math.max(0, z - 8) * 0.2 - 4.5;
  const bare = Math.min(
    distance(x, z, MOUND) - 15,
    Math.hypot((x - 15) / 1.05, (z + 10) / 1.35) - 12.5,
    Math.hypot((x - 1) / 1.4, z + 1) - 10.5,
    z > -12 ? path : 9,
    -wet - 1,
  );
  const top = hill(x, z);
  if (bare + fray * 0.7 < 0 && !top)
    return { top, cover: "sand", colour: pickAt(SAND, 0.5 + noise(x, z, 5) + (hash(z, x) - 0.5) / 2), depth: 0 };
  const lush = 0.56 + noise(x, z, 19) * 0.6 + fray * 0.06 - top * 0.03 + Math.max(0, 4 - bare) * 0.06;
  return { top, cover: "grass", colour: pickAt(GRASS, lush), depth: 0 };
}

export class Land {
  readonly voxels = new Voxels(HALF + 8, -DEPTH - 6, 38);
  readonly tiles = Array.from({ length: GRID_SIZE * GRID_SIZE }, (_, i) =>
    tileAt((i % GRID_SIZE) - HALF, Math.floor(i / GRID_SIZE) - HALF),
  );

  constructor() {
    for (let x = -HALF; x < HALF; x++) for (let z = -HALF; z < HALF; z++) this.#pile(x, z);
    this.#burrow("z", [-32, -7, 0xfff3d6], [-3, -9, 0xffbe2e], [27, -7, 0x9bd356]);
    this.#burrow("x", [3, -7, 0xfff3d6], [28, -9, 0xffbe2e]);
  }

  at(x: number, z: number): Tile {
    const clamp = (value: number) => MathUtils.clamp(Math.floor(value) + HALF, 0, GRID_SIZE - 1);
    return this.tiles[clamp(z) * GRID_SIZE + clamp(x)]!;
  }

  #pile(x: number, z: number): void {
    const { top, cover, colour, depth } = this.at(x, z);
    const fold = noise(x, z, 15) * 3.5;
    const bottom = -DEPTH - Math.round(noise(x, z, 7) * 3);
    const turf = cover === "grass" && hash(x, z, 2) < 0.55 ? 2 : 1;
    for (let y = bottom; y < top; y++) {
      const below = top - 1 - y;
      let paint = pickAt(STRATA, (fold - y - 1) / DEPTH);
      if (hash(x >> 1, y, z >> 1) < 0.012) paint = 0xc9bdb0;
      if (below < turf) paint = below ? GRASS[0]! : colour;
      else if (below < depth) paint = pickAt(WATER, 0.2 + below / 8);
      else if (depth && below === depth) paint = SAND[0]!;
      this.voxels.set(x, y, z, paint);
    }
  }

  /** Chambers in one cut side, each with a store of something, and the tunnels that join them. */
  #burrow(side: "x" | "z", ...chambers: [offset: number, height: number, store: number][]): void {
    const { voxels } = this;
    const dig = (at: number, y: number, wide: number, high: number) => {
      const middle: [number, number, number] = side === "z" ? [at, y, HALF - 1] : [HALF - 1, y, at];
      const reach = (deep: number, more: number): [number, number, number] =>
        side === "z" ? [wide + more, high + more, deep] : [deep, high + more, wide + more];

      voxels.ball(middle, reach(5, 1.2), (x, y, z) => {
        const was = voxels.get(x, y, z);
        return was && y < -1 && Math.max(x, z) < HALF - 1 ? 0x6b3f24 : was;
      });
      voxels.ball(middle, reach(1.9, 0), (x, y, z) => (y < -1 ? 0 : voxels.get(x, y, z)));
    };
    chambers.forEach(([at, y], number) => {
      const [next, nextY] = chambers[number + 1] ?? [HALF, -8];
      for (let step = at; step < next; step++) {
        const share = (step - at) / (next - at);
        dig(step, MathUtils.lerp(y, nextY, share) + 2.2 * Math.sin(share * Math.PI * 2), 1.5, 1.5);
      }
      if (number % 2 === 0) for (let up = y; up < -1; up++) dig(at - 2 + (y - up) * 0.9, up, 1.4, 1.2);
      dig(at, y, 7.4, 3.7);
    });
    for (const [at, y, store] of chambers)
      for (let offset = -4; offset <= 4; offset++) {
        const [out, tall] = [HALF - 1, Math.ceil(3 - Math.abs(offset) * 0.6 + hash(at, offset) * 0.6)];
        voxels.box(side === "z" ? [at + offset, y - 3, out] : [out, y - 3, at + offset], [1, tall, 1], store);
      }
  }
}
