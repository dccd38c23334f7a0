/** Conway's Life on the meadow's cells, as clover. Each merge sows a patch. It is scenery. */

import type { Material } from "three";
import { Blocks, Copies } from "../../../farm/blocks";
import { chance } from "../../../farm/chance";
import type { Land } from "../../../farm/land";
import { CELLS, HALF } from "../../../farm/layout";

const BLOSSOMS = 1500;
const LATEST_SOWINGS = 8;
const PATCH = 7;

const cell = (x: number, z: number): number => ((z + CELLS) % CELLS) * CELLS + ((x + CELLS) % CELLS);

export class Life extends Copies {
  #alive = new Uint8Array(CELLS * CELLS);
  #next = new Uint8Array(CELLS * CELLS);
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
      const [left, back] = [14 + Math.floor(((merge * 0.618 + 0.5) % 1) * 72), 60 + Math.floor(chance(merge) * 26)];
      for (let x = 0; x < PATCH; x++)
        for (let z = 0; z < PATCH; z++) if (chance(x, z, merge) < 0.45) this.#alive[cell(left + x, back + z)] = 1;
    }
    this.#sown = merges;
    this.#bloom();
  }

  /** One generation. Whether anything changed. */
  step(): boolean {
    const alive = this.#alive;
    let changed = false;
    for (let z = 0; z < CELLS; z++) {
      const row = cell(0, z);
      const behind = cell(0, z - 1);
      const ahead = cell(0, z + 1);
      for (let x = 0; x < CELLS; x++) {
        let block = 0;
        for (let column = x + CELLS - 1; column <= x + CELLS + 1; column++)
          block +=
            alive[behind + (column % CELLS)]! + alive[row + (column % CELLS)]! + alive[ahead + (column % CELLS)]!;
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
      const { cover, top } = this.land.cells[index]!;
      if (cover === "grass") this.put((index % CELLS) - HALF + 0.5, top, Math.floor(index / CELLS) - HALF + 0.5, 1);
    }
  }
}
