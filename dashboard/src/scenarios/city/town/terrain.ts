/** The town's terrain, with its streets, yards and trees. It is only scenery. */

import type { BufferGeometry } from "three";
import { GRASS, STRATA, WATER } from "../../../farm/land";
import type { Spot } from "../../../farm/layout";
import { hash, noise, pickAt } from "../../../farm/noise";
import { broadleaf, pine } from "../../../farm/plants";
import { Voxels } from "../../../farm/voxels";
import { BLOCK, type Lot, type Plan } from "./plan";

/** The ground's voxels are twice the size of a building's. */
const TILE = 2;
const [VERGE, DEPTH] = [4, 7];
const ROAD = [0x5f5d68, 0x66636d, 0x6c6972];
const KERB = [0xcfc6b8, 0xd8d0c2];
const PAVING = [0x9c948f, 0xa49c95, 0xaba39a];

export const TREES = ["oak", "pine", "birch", "maple", "cherry"] as const;

const hasPond = (lot: Lot) => !lot.place && (lot.column * 3 + lot.row * 5) % 7 === 3;

/** `x` and `z` are the middle of a tile. */
function surface(plan: Plan, x: number, z: number): number {
  const [column, row] = [Math.floor(x / BLOCK + plan.columns / 2), Math.floor(z / BLOCK + plan.rows / 2)];
  const within = (value: number, most: number) => Math.max(0, Math.min(most - 1, value));
  const lot = plan.lots[within(row, plan.rows) * plan.columns + within(column, plan.columns)]!;
  const [i, k, roll] = [x - lot.x, z - lot.z, hash(x, z)];
  const fromStreet = Math.abs(Math.max(Math.abs(i), Math.abs(k)) - BLOCK / 2);
  if (fromStreet < 2) return pickAt(ROAD, roll);
  if (fromStreet < 4) return pickAt(KERB, roll);
  if (lot.place && Math.abs(i) < 12 && Math.abs(k) < 12) {
    const path = Math.abs(i) < 4 && k > -4;
    const green = lot.place.kind === "home" || lot.place.kind === "park";
    if (!green || path || (k > 2 && k < 10 && Math.abs(i) < 8)) return pickAt(PAVING, roll);
  }
  const pond = 9 - Math.hypot(i - 1, k - 1) + noise(x, z, 9) * 3;
  if (hasPond(lot) && pond > 0) return pickAt(WATER, pond / 10);
  return pickAt(GRASS, 0.5 + noise(x, z, 23) * 0.7 + (roll - 0.5) * 0.25);
}

export function slab(plan: Plan): BufferGeometry {
  const [wide, deep] = [plan.columns, plan.rows].map((lots) => (lots * BLOCK) / TILE / 2 + VERGE) as [number, number];
  const voxels = new Voxels(Math.max(wide, deep) + 2, -DEPTH - 3, 1);
  for (let x = -wide; x < wide; x++)
    for (let z = -deep; z < deep; z++) {
      const [top, fold] = [surface(plan, (x + 0.5) * TILE, (z + 0.5) * TILE), noise(x, z, 9) * 2];
      for (let y = -DEPTH; y < -1; y++) voxels.set(x, y, z, pickAt(STRATA, (fold - y - 1.5) / DEPTH));
      voxels.set(x, -1, z, top);
    }
  return voxels.geometry(TILE);
}

export function tree(kind: (typeof TREES)[number]): BufferGeometry {
  const voxels = new Voxels(10, -2, 22);
  if (kind === "pine") pine(voxels, [0, 0, 0], 0.65);
  else broadleaf(voxels, kind, [0, 0, 0], 0.62);
  return voxels.geometry();
}

/** Groves stand on the empty lots, and a row along the two far edges, where they hide nobody. */
export function treeSpots(plan: Plan): Spot[] {
  const spots = plan.lots.flatMap((lot) => {
    const { x, z, column, row } = lot;
    const grove = hasPond(lot) ? [-9, -8] : [-6, -6, 6, -4, -5, 7, 6, 7].slice(0, 4 + 2 * ((column + row) % 3));
    const offsets = [
      ...(lot.place ? [] : grove),
      ...(column ? [] : [-22, -8, -22, 8]),
      ...(row ? [] : [-8, -22, 8, -22]),
    ];
    return offsets.flatMap((i, at) => (at % 2 ? [] : [{ x: x + i, z: z + offsets[at + 1]! }]));
  });
  return spots.map(({ x, z }) => ({ x: x + hash(x, z) * 2 - 1, z: z + hash(z, x) * 2 - 1 }));
}
