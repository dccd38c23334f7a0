/** Conway's Game of Life on the meadow's tiles, drawn as clover. Each merge seeds a patch. It is only scenery. */

import type { Material } from "three";
import { Blocks, Instances } from "../../../farm/blocks";
import type { Land } from "../../../farm/land";
import { GRID_SIZE, HALF } from "../../../farm/layout";
import { hash } from "../../../farm/noise";

const BLOSSOMS = 1500;
const LATEST_SOWINGS = 8;
const PATCH = 7;

const tile = (x: number, z: number): number =>
  ((z + GRID_SIZE) % GRID_SIZE) * GRID_SIZE + ((x + GRID_SIZE) % GRID_SIZE);

export class GameOfLife extends Instances {
  #alive = new Uint8Array(GRID_SIZE * GRID_SIZE);
  #next = new Uint8Array(GRID_SIZE * GRID_SIZE);
  #sown = 0;

  constructor(
    private readonly land: Land,
    material: Material,
  ) {
    const clover = new Blocks().sheet(0x3f9450, [0, 0.08, 0], 0.86, 0.86, 0);
    super(clover.box(0xf4f6d8, [0, 0.25, 0], [0.4, 0.3, 0.4]).geometry(), material, BLOSSOMS);
    this.receiveShadow = true;
  }

  /** Start again from a bare meadow, as after a rewind. */
  resow(merges: number): void {
    this.#alive.fill(0);
    this.#sown = 0;
    this.sow(merges);
    if (merges) for (let generation = 0; generation < 8; generation++) this.step();
    this.#bloom();
  }

  sow(merges: number): void {
    if (merges <= this.#sown) return;
    for (let merge = Math.max(this.#sown, merges - LATEST_SOWINGS); merge < merges; merge++) {
      const [left, back] = [14 + Math.floor(((merge * 0.618 + 0.5) % 1) * 72), 60 + Math.floor(hash(merge) * 26)];
      for (let x = 0; x < PATCH; x++)
        for (let z = 0; z < PATCH; z++) if (hash(x, z, merge) < 0.45) this.#alive[tile(left + x, back + z)] = 1;
    }
    this.#sown = merges;
    this.#bloom();
  }

  /** Advances one generation, and returns whether anything changed. */
  step(): boolean {
    const alive = this.#alive;
    let changed = false;
    for (let z = 0; z < GRID_SIZE; z++) {
      const row = tile(0, z);
      const behind = tile(0, z - 1);
      const ahead = tile(0, z + 1);
      for (let x = 0; x < GRID_SIZE; x++) {
        let block = 0;
        for (let column = x + GRID_SIZE - 1; column <= x + GRID_SIZE + 1; column++)
          block +=
            alive[behind + (column % GRID_SIZE)]! +
            alive[row + (column % GRID_SIZE)]! +
            alive[ahead + (column % GRID_SIZE)]!;
        this.#next[row + x] = block === 3 ? 1 : block === 4 ? alive[row + x]! : 0;
        changed ||= this.#next[row + x] !== alive[row + x];
      }
    }
    this.#alive = this.#next;
    this.#next = alive;
    if (changed) this.#bloom();
    return changed;
  }

  #bloom(): void {
    this.count = 0;
    for (let index = this.#alive.indexOf(1); index >= 0; index = this.#alive.indexOf(1, index + 1)) {
      const { cover, top } = this.land.tiles[index]!;
      if (cover === "grass")
        this.put((index % GRID_SIZE) - HALF + 0.5, top, Math.floor(index / GRID_SIZE) - HALF + 0.5, 1);
    }
  }
}
