/** The parts that buildings are made of. The view sees only the front (+z) and the right side (+x). */

import { Blocks } from "../../../farm/blocks";
import { hash, pickAt } from "../../../farm/noise";
import { PETALS } from "../../../farm/plants";
import { type Paint, type Triple, Voxels } from "../../../farm/voxels";

export const [WHITE, CREAM, STONE, TIMBER, IRON, GOLD] = [0xfffaf0, 0xf3e6cb, 0xb5b1ab, 0x6e4630, 0x3f4450, 0xffc62e];

/** Two shades, in courses. */
export type Tiles = [number, number];

export const striped =
  (colour: number, width = 1): Paint =>
  (x) =>
    Math.floor(x / width) & 1 ? WHITE : colour;

export class House extends Voxels {
  /** It is drawn apart, so that it can be lit. */
  readonly glass = new Blocks();
  #body = { x: 0, z: 0, width: 0, height: 0, depth: 0 };

  constructor() {
    super(15, -2, 30);
  }

  /** The roofs, windows and doors that follow belong to these walls. */
  walls([x, z]: [number, number], [width, height, depth]: Triple, paint: Paint): this {
    this.#body = { x, z, width, height, depth };
    return this.add([x, 0, z], [width, height, depth], paint).add([x, 0, z], [width, 1, depth], STONE);
  }

  add(corner: Triple, size: Triple, paint: Paint): this {
    this.box(corner, size, paint);
    return this;
  }

  /** Its ridge runs along the street, or with `endOn` away from it. */
  gable(tiles: Tiles, wall: Paint, endOn = false): this {
    const { x, z, width, height, depth } = this.#body;
    for (let up = 0; 2 * up < (endOn ? width : depth) + 2; up++) {
      const [y, i, k] = [height + up - 1, endOn ? up : 0, endOn ? 0 : up];
      this.box([x - 1 + i, y, z - 1 + k], [width + 2 - 2 * i, 1, depth + 2 - 2 * k], tiles[up % 2]!);
      if (endOn) this.box([x + i, y, z + depth], [width - 2 * i, 1, 1], 0);
      else this.box([x + width, y, z + k], [1, 1, depth - 2 * k], 0);
      this.box([x + i, y, z + k], [width - 2 * i, 1, depth - 2 * k], wall);
    }
    return this;
  }

  /** Stepped in from every side, for so many courses. */
  hip(tiles: Tiles, courses: number): this {
    const { x, z, width, height, depth } = this.#body;
    for (let up = 0; up < courses; up++)
      this.box([x - 1 + up, height + up, z - 1 + up], [width + 2 - 2 * up, 1, depth + 2 - 2 * up], tiles[up % 2]!);
    return this;
  }

  flat(parapet: number): this {
    const { x, z, width, height, depth } = this.#body;
    return this.add([x, height - 1, z], [width, 2, depth], parapet)
      .add([x + 1, height, z + 1], [width - 2, 1, depth - 2], 0)
      .add([x + 1, height - 1, z + 1], [width - 2, 1, depth - 2], 0x9c9b9c);
  }

  /** At these distances along the front, and along the side. */
  windows(y: number, front: number[], side: number[], wide = 2, high = 2): this {
    const { x, z, width, depth } = this.#body;
    for (const at of front) this.#pane([x + at, y, z + depth - 1], [wide, high, 1]);
    for (const at of side) this.#pane([x + width - 1, y, z + at], [1, high, wide]);
    return this;
  }

  door(at: number, colour: number, wide = 2): this {
    const { x, z, depth } = this.#body;
    return this.add([x + at, 0, z + depth - 1], [wide, 4, 1], 0).add([x + at, 0, z + depth - 2], [wide, 4, 1], colour);
  }

  awning([x, y, z]: Triple, width: number, depth: number, colour: number): this {
    for (let out = 0; out < depth; out++) this.box([x, y - (out >> 1), z + out], [width, 1, 1], striped(colour));
    return this;
  }

  bed(x: number, z: number, width: number, depth: number): this {
    return this.add([x, 0, z], [width, 1, depth], 0x468e43).add([x, 1, z], [width, 1, depth], (i, j, k) =>
      (i + k) & 1 ? pickAt(PETALS, hash(i, j, k)) : 0,
    );
  }

  #pane([x, y, z]: Triple, [width, height, depth]: Triple): void {
    this.box([x, y, z], [width, height, depth], 0);
    this.glass.box(0xffffff, [x + width / 2, y + height / 2, z + depth / 2], [width - 0.4, height - 0.3, depth - 0.4]);
  }
}
