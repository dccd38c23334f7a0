/** The gate, and the mound that merges build up. */

import { Group, type Material, Mesh } from "three";
import { Blocks } from "../../../farm/blocks";
import { GATE, MOUND } from "../../../farm/layout";
import { noise, pickAt } from "../../../farm/noise";
import { Voxels } from "../../../farm/voxels";
import type { Status } from "../../../scene/types";
import { banner, plainBanner } from "./siteShapes";

const CLAY = [0x9f5c36, 0xb06c3e, 0xc07e48, 0xcf9155, 0xdca566];
const HONEY = 0xffdf45;
/** Up to here each merge adds a block of its own. Past it the mound grows by steps. */
const BLOCKS = 32;
/** The merge that raises it, where it stands, and its share of the mound's height. */
// prettier-ignore
const TURRETS = [[2, 6, -8, 0.62], [4, -9, 4, 0.56], [7, 0, -11, 0.72], [12, -11, -2, 0.66]] as const;

/** The colour of the flag, for each status of a finished build. */
export const FLAGS: Partial<Record<Status, number>> = {
  verified: 0x12c474,
  self_tested: 0x2f9fe0,
  needs_review: 0x9a62f5,
};

const heightOf = (merges: number): number => 8 + (13 * merges) / (merges + 4);

function mound(merges: number): Voxels {
  const [voxels, height] = [new Voxels(17, -1, 30), heightOf(merges)];
  const heap = (cx: number, cz: number, foot: number, top: number) => {
    for (let y = 0; y < top; y++) {
      const terrace = y - (y % 2);
      const radius = 2.9 + (foot - 2.9) * (1 - terrace / top) ** 1.15;
      voxels.ball([cx - 0.5, y, cz - 0.5], [radius + 1, 0.5, radius + 1], (x, _, z) => {
        const out = Math.hypot(x - cx + 0.5, z - cz + 0.5);
        if (out > radius + noise(x + terrace, z - terrace, 7)) return voxels.get(x, y, z);
        if (out < 1.7 && y >= top - 2) return y >= top - 1 ? 0 : 0x3a2114;
        return pickAt(CLAY, (terrace / height) * 0.7 + (y % 2) * 0.25);
      });
    }
  };
  heap(0, 0, 12.5, height);
  for (const [needs, x, z, share] of TURRETS) if (merges >= needs) heap(x, z, 5.5, height * share);
  for (let block = 0; block < Math.min(merges, BLOCKS); block++) {
    const angle = 0.25 + (((block * 0.755 + 0.6) % 1) - 0.5) * (block < 12 ? 2.3 : 4);
    const out = 4.8 + ((block * 0.57 + 0.3) % 1) * 7;
    const [x, z] = [Math.round(Math.cos(angle) * out) - 1, Math.round(Math.sin(angle) * out) - 1];
    let y = 26;
    while (y > 0 && [0, HONEY].includes(voxels.get(x, y - 1, z))) y--;
    voxels.box([x, y - 1, z], [2, 2, 2], HONEY);
  }
  for (let z = 5; z < 13; z++) voxels.ball([-0.5, 0, z], [4.7, 6.6, 0.5], z > 11 ? 0xf3e6cb : CLAY[2]!);
  for (let z = 9; z < 15; z++) voxels.ball([-0.5, 0, z], [3.2, 4.9, 0.5], z > 10 ? 0 : 0x24140c);
  return voxels;
}

function gate(): Blocks {
  const blocks = new Blocks();
  for (const side of [-1, 1]) {
    blocks.box(0xa9a49e, [side * 5, 0.6, 0], [2.4, 1.2, 2.4]).box(0xf3e6cb, [side * 5, 4.6, 0], [1.4, 7, 1.4]);
    blocks.box(0x4a2f20, [side * 6.9, 7.4, 0], [0.25, 1.4, 0.25]).box(0xffd766, [side * 6.9, 6.3, 0], [1, 1.2, 1]);
    for (const out of [8, 10.5]) blocks.box(0xf3e6cb, [side * out, 1.3, 0], [0.7, 2.6, 0.7]);
    blocks.box(0xd9c49e, [side * 8.2, 1.7, 0], [5.4, 0.5, 0.4]);
  }
  blocks.box(0x7a4a2b, [0, 7.2, 0], [11.6, 0.7, 0.8]).box(0x7a4a2b, [0, 8.3, 0], [14.6, 0.7, 1.6]);
  blocks.box(0x2f7f8f, [0, 8.9, 0], [15.4, 0.6, 3.4]).box(0x3a97a5, [0, 9.5, 0], [14, 0.6, 2.2]);
  blocks.box(0x56b3bb, [0, 10.1, 0], [12.6, 0.6, 1]);
  for (const z of [-7, -4, -1, 2, 5]) blocks.box(0xc4bcb0, [0, 0, z], [6 - Math.abs(z) * 0.3, 0.2, 2.3]);
  return blocks;
}

export class Nest extends Group {
  /** The height of whatever is highest. */
  summit = 0;
  #mound: Mesh;
  #flag: Mesh;
  #built = -1;
  #colour: number | undefined;

  constructor(material: Material) {
    super();
    const arch = new Mesh(gate().geometry(), material);
    arch.position.set(GATE.x, 0, GATE.z);
    this.#mound = new Mesh(undefined, material);
    this.#mound.position.set(MOUND.x, 0, MOUND.z);
    this.#flag = new Mesh(undefined, material);
    this.add(arch, this.#mound, this.#flag);
    for (const mesh of this.children) mesh.castShadow = mesh.receiveShadow = true;
  }

  /** Returns whether anything changed. */
  show(merges: number, finished: Status | null): boolean {
    const built = merges <= BLOCKS ? merges : BLOCKS * 2 ** Math.floor(Math.log2(merges / BLOCKS));
    const colour = finished ? FLAGS[finished] : undefined;
    if (built === this.#built && colour === this.#colour) return false;
    [this.#built, this.#colour] = [built, colour];
    this.#mound.geometry.dispose();
    this.#mound.geometry = mound(built).geometry();
    this.#flag.visible = !!colour;
    if (colour) {
      this.#flag.geometry.dispose();
      const flag =
        finished === "needs_review" ? plainBanner(new Blocks(), colour) : banner(new Blocks(), colour, 0xfff6e2);
      this.#flag.geometry = flag.geometry().scale(1.45, 1.45, 1.45);
    }
    this.#flag.position.set(MOUND.x + 2.9, heightOf(built) - 2.5, MOUND.z);
    this.summit = heightOf(built) + (colour ? 8.5 : 1);
    return true;
  }
}
