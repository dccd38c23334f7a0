import { type BufferGeometry, Color, type Material, type Vector3 } from "three";
import { Blocks, Instances } from "../../../farm/blocks";
import { BOARD } from "./layout";

const { width, height, foot } = BOARD;

export function noticeBoard(): BufferGeometry {
  const [blocks, top] = [new Blocks(), foot + height];
  blocks.box(0x6b4226, [0, foot + height / 2, 0], [width, height, 0.8]);
  for (const y of [foot, top]) blocks.box(0xc98d4e, [0, y, 0.2], [width, 0.9, 1.4]);
  for (const x of [-width / 2, width / 2]) {
    blocks.box(0xf3e6cb, [x, top / 2, 0], [1.5, top, 1.7]).box(0xa9a49e, [x, 0.6, 0], [2.8, 1.2, 2.8]);
  }
  blocks
    .box(0x2f7f8f, [0, top + 1, -0.8], [width + 4, 0.7, 3.6])
    .box(0x3a97a5, [0, top + 1.6, -0.8], [width + 2.6, 0.6, 2.4]);
  return blocks.box(0x56b3bb, [0, top + 2.2, -0.8], [width + 1.2, 0.6, 1.1]).geometry();
}

export function barrier(): BufferGeometry {
  const blocks = new Blocks();
  for (let x = -20; x < 20; x += 2.5)
    for (const y of [2.2, 4.8]) blocks.box(x % 5 ? 0xfff6e2 : 0xf0483e, [x + 1.25, y, 9], [2.5, 1.4, 0.5]);
  for (const x of [-20, -7, 7, 20]) blocks.box(0x4a2f20, [x, 3, 8.5], [1, 6, 1]);
  return blocks.geometry();
}

/** These are white, so that each copy can have a colour of its own. */
export const sheet = (): BufferGeometry =>
  [0.6, 0, -0.6]
    .reduce(
      (blocks, y) => blocks.box(0x9a9086, [0, y, 0.1], [1.6, 0.18, 0.1]),
      new Blocks().box(0xffffff, [0, 0, 0], [2.5, 2.8, 0.2]),
    )
    .geometry();
export const bead = (): BufferGeometry => new Blocks().lump(0xffffff, [0, 0, 0], [1, 1, 1]).geometry();
export const cube = (): BufferGeometry => new Blocks().box(0xffffff, [0, 0, 0], [1, 1, 1]).geometry();

const paint = new Color();

export class TintedInstances extends Instances {
  constructor(geometry: BufferGeometry, material: Material, limit: number) {
    super(geometry, material, limit);
    this.setColorAt(0, paint);
  }

  place({ x, y, z }: Vector3, size: number, colour: string): void {
    if (this.count === this.instanceMatrix.count) return;
    this.setColorAt(this.count, paint.set(colour));
    this.instanceColor!.needsUpdate = true;
    this.put(x, y, z, size, BOARD.facing);
  }
}
