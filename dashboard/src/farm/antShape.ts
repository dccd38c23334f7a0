/**
 * The ant's geometry, facing +z. Each box carries its body part, its share of the caste's colour, and an animation
 * phase.
 */

import type { BufferGeometry } from "three";
import { Blocks } from "./blocks";
import type { Triple } from "./voxels";

export const PART = { body: 0, leg: 1, load: 2, head: 3, antenna: 4, hat: 5 };

const [COAT, BAND, LIMB, WHITE, INK] = [0xffffff, 0xb0a4a4, 0x756464, 0xfffaf0, 0x1d1410];

/** Tiers from the crown up: colour, width, height, depth.  */
export const HATS: Record<string, { name: string; tiers: [number, ...Triple][] }> = {
  coder: {
    name: "hard hat",
    tiers: [
      [0xffc62e, 2.9, 0.3, 3.1],
      [0xffd84d, 2, 0.9, 2],
    ],
  },
  tester: {
    name: "crest",
    tiers: [
      [0x1f5f86, 1.2, 0.3, 2.4],
      [WHITE, 0.5, 1.6, 2.8],
    ],
  },
  manager: {
    name: "top hat",
    tiers: [
      [0x2a2430, 2.9, 0.25, 2.9],
      [0xe5484d, 1.75, 0.45, 1.75],
      [0x2a2430, 1.7, 1.7, 1.7],
    ],
  },
  architect: {
    name: "spire",
    tiers: [
      [0x5b3fb0, 2.4, 0.6, 2.4],
      [0x7655d6, 1.5, 0.8, 1.5],
      [WHITE, 0.7, 1.5, 0.7],
    ],
  },
  reviewer: {
    name: "mortarboard",
    tiers: [
      [0x2a2430, 1.6, 0.7, 1.6],
      [0x3a3347, 3.1, 0.3, 3.1],
    ],
  },
  researcher: {
    name: "sun hat",
    tiers: [
      [0xf3e6cb, 4.2, 0.25, 4.2],
      [0x7a4a2b, 1.9, 0.3, 1.9],
      [0xf3e6cb, 1.8, 0.6, 1.8],
    ],
  },
};

/** The plain one has no face and no hat, and is for when an ant is a few pixels long. */
export function antShape(fine: boolean): BufferGeometry {
  const ant = new Blocks();
  const segment = (middle: Triple, size: Triple) => (fine ? ant.lump(COAT, middle, size) : ant.box(COAT, middle, size));
  ant.rig = [PART.body, 1, 0];
  segment([0, 2.8, -3.3], [3.2, 3, 4]);
  segment([0, 2.4, 0.3], [1.9, 1.8, 2.3]);
  if (fine) {
    for (const z of [-2.8, -3.9])
      ant.box(BAND, [0, 2.8, z], [3.26, 2.16, 0.45]).box(BAND, [0, 2.8, z], [2.3, 3.06, 0.45]);
    ant.box(BAND, [0, 2.6, -5.5], [1.1, 1.1, 0.7]).box(BAND, [0, 2.4, 0.2], [0.8, 0.8, 3.8]);
  }
  ant.rig = [PART.head, 1, 0];
  segment([0, 3.3, 3], [3, 2.6, 2.6]);
  for (const side of [-1, 1]) {
    ant.rig = [PART.head, 0, 0];
    if (fine) {
      ant.box(WHITE, [side * 0.98, 3.55, 3.9], [1.2, 1.3, 1.1]).box(INK, [side * 1.02, 3.45, 4.15], [0.66, 0.8, 0.7]);
      ant.box(INK, [side * 1.3, 3.45, 4.05], [0.64, 0.8, 0.5]);
      ant.rod(0x3b2219, [side * 0.75, 2.3, 4], [side * 0.35, 2.1, 4.9], 0.38);
    }
    ant.rig = [PART.antenna, 1, side];
    const [elbow, tip]: [Triple, Triple] = [
      [side * 1.4, 6.5, 4.2],
      [side * 2, 7, 5.4],
    ];
    if (fine)
      ant
        .rod(LIMB, [side * 0.7, 4.3, 3.8], elbow, 0.26)
        .rod(LIMB, elbow, tip, 0.26)
        .box(LIMB, tip, [0.55, 0.55, 0.55]);
    for (const pair of [-1, 0, 1]) {
      // Three legs step while the other three stand.
      ant.rig = [PART.leg, 1, (pair === 0) === side > 0 ? Math.PI : 0];
      const hip: Triple = [side * 0.7, 1.9, 0.3 + pair * 0.6];
      const knee: Triple = [side * 2, 2, 0.2 + pair * 1.4];
      const foot: Triple = [side * 2.7, 0.1, 0.1 + pair * 2.3];
      if (fine) ant.rod(LIMB, hip, knee, 0.42).rod(LIMB, knee, foot, 0.36);
      else ant.sheet(LIMB, [side * 1.9, 1.2, pair * 1.4], 2.8, 0.6, -side * pair * 0.6);
    }
  }
  Object.values(fine ? HATS : {}).forEach(({ tiers }, hat) => {
    ant.rig = [PART.hat + hat, 0, 0];
    let brim = 4.5;
    for (const [colour, ...size] of tiers) {
      ant.box(colour, [0, brim + size[1] / 2, 2.7], size);
      brim += size[1];
    }
  });
  ant.rig = [PART.load, 0, 0];
  ant.box(WHITE, [0, 5.8, -2], [3, 3, 3]);
  if (fine) ant.box(0xc98a4a, [0, 5.8, -2], [3.1, 3.1, 0.6]).box(0xc98a4a, [0, 5.8, -2], [0.6, 3.12, 3.1]);
  return ant.geometry();
}
