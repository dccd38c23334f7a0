/** The town's layout: a lot for each place, in a grid of streets. It is measured in the buildings' voxels. */

import type { Spot } from "../../../farm/layout";
import type { Place } from "../../../scene/types";

/** From the middle of one street to the next. */
export const BLOCK = 32;
/** In world units. The camera and the shadows cover about this much. */
const SPAN = 102;

export interface Lot extends Spot {
  column: number;
  row: number;
  key?: string;
  place?: Place;
}

export class Plan {
  readonly columns: number;
  readonly rows: number;
  /** World units per voxel. A large town is drawn smaller. */
  readonly scale: number;
  /** Row by row, with the empty ones. */
  readonly lots: Lot[];
  readonly places = new Map<string, Lot & { place: Place }>();

  /** It keeps the order of the places along each axis, and not their distances, which may be any. */
  constructor(places: Record<string, Place>) {
    const all = Object.entries(places);
    const [xs, ys] = (["x", "y"] as const).map((axis) =>
      [...new Set(all.map(([, place]) => place[axis]))].sort((a, b) => a - b),
    ) as [number[], number[]];
    const widest = Math.ceil(Math.sqrt(all.length * 1.5)) + 1;
    this.columns = Math.max(Math.min(xs.length, widest), Math.ceil(all.length / widest));
    this.rows = Math.max(Math.min(ys.length, widest), Math.ceil(all.length / this.columns));
    this.scale = SPAN / BLOCK / Math.max(3.2, (this.columns + this.rows) / 2);
    this.lots = Array.from({ length: this.columns * this.rows }, (_, index) => {
      const [column, row] = [index % this.columns, Math.floor(index / this.columns)];
      return { column, row, x: (column - (this.columns - 1) / 2) * BLOCK, z: (row - (this.rows - 1) / 2) * BLOCK };
    });
    const free = new Set(this.lots);
    for (const [key, place] of all) {
      const column = Math.floor((xs.indexOf(place.x) * this.columns) / xs.length);
      const row = Math.floor((ys.indexOf(place.y) * this.rows) / ys.length);
      const off = (lot: Lot) => Math.hypot(lot.column - column, lot.row - row);
      const lot = [...free].reduce((best, other) => (off(other) < off(best) ? other : best));
      free.delete(lot);
      this.places.set(key, Object.assign(lot, { key, place }));
    }
  }

  /** Converts voxels to world units. */
  toWorld({ x, z }: Spot): Spot {
    return { x: x * this.scale, z: z * this.scale };
  }
}

/** Where the nth ant of this size stands in front of a door: from the middle outwards, row by row. */
export function standing(lot: Lot, number: number, size: number): Spot {
  const [abreast, rows] = [Math.floor(3.9 / size), Math.max(1, Math.floor(1.25 / size))];
  const [file, row] = [number % abreast, Math.floor(number / abreast)];
  const squeezed = (Math.floor(row / rows) * 0.38) % 1; // a full yard is filled again, in the gaps
  const aside = Math.ceil(file / 2) * (file % 2 ? 1 : -1) - (abreast % 2 ? 0 : 0.5) + squeezed;
  return { x: lot.x + (aside * 21) / abreast, z: lot.z + 1 + (((row % rows) + 0.5 + squeezed / 2) * 10.5) / rows };
}

/** Every yard opens on the street in front of it. `lane` is how far from the middle of a street to keep. */
export function route(from: Lot, start: Spot, to: Lot, end: Spot, lane: number): Spot[] {
  const [first, last] = [from.z + BLOCK / 2 + lane, to.z + BLOCK / 2 + lane];
  const x = from.x + (to.x < from.x ? -BLOCK / 2 : BLOCK / 2) + lane;
  const across = from.row === to.row ? [] : [first, last].map((z) => ({ x, z }));
  return [{ x: start.x, z: first }, ...across, { x: end.x, z: last }, end];
}
