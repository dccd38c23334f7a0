/** Plants and rocks: trees and boulders in full-size voxels, and undergrowth in half-size ones. */

import type { Land } from "./land";
import { distance, HALF, inField, PLOTS, POND } from "./layout";
import { hash, noise, pickAt } from "./noise";
import { type Paint, type Triple, Voxels } from "./voxels";

const LEAVES = {
  oak: [0x35793f, 0x468e43, 0x5ea548, 0x82bd52],
  birch: [0x7ba83e, 0x9cc047, 0xbdd455, 0xd9e472],
  cherry: [0xd9779b, 0xee98b3, 0xf9b9ca, 0xffdbe2],
  maple: [0xc75a2b, 0xe27a2f, 0xf29d38, 0xf9c04d],
  pine: [0x1f5c4a, 0x286f52, 0x35835a, 0x4a9862],
};
const STONE = [0x85868c, 0x9c9b9c, 0xb5b1ab];
export const PETALS = [0xfffaf0, 0xffd84d, 0xb79cf5, 0xf9a8c9, 0x8fb8ff];
const BARK = 0x6e4630;

// prettier-ignore
const TREES: [kind: keyof typeof LEAVES, x: number, z: number, size: number][] = [
  ["pine", -42, -42, 1.1], ["pine", -31, -43, 0.95], ["pine", -43, -29, 1], ["oak", -31, -29, 1],
  ["birch", -19, -41, 0.9], ["pine", -8, -44, 1], ["maple", -41, -15, 0.95], ["pine", 2, -44, 0.75],
  ["cherry", -30, -5, 1.05], ["pine", -44, -2, 0.9], ["oak", -42, 11, 0.95], ["birch", -43, 25, 0.8],
  ["pine", -44, 36, 0.8], ["pine", -42, 44, 0.55], ["oak", 14, -45, 0.8], ["maple", 27, -45, 0.75],
  ["cherry", 42, -43, 0.8], ["pine", 35, -46, 0.65],
];
// prettier-ignore
const BUSHES = [[-27, 5], [-36, 4], [-40, 31], [-22, -32], [9, -34], [45, -8], [45, 21], [-16, 45], [44, 44]] as const;
// prettier-ignore
const BOULDERS = [[4, -39, 3], [-24, -14, 2.6], [33, -32, 2], [-39, 19, 2], [36, 45, 1.7], [-4, 45, 1.7]] as const;
// prettier-ignore
const MUSHROOMS = [[-22, 2, 5], [-19, 5, 3], [-37, 45, 4], [14, -36, 5], [18, -36, 3], [45, 1, 4]] as const;

/** Darker below and lighter above, with a little dapple. */
const dappled =
  (shades: number[], from: number, height: number): Paint =>
  (x, y, z) =>
    pickAt(shades, (y - from) / height + (hash(x, y, z) - 0.5) * 0.3);

export function broadleaf(voxels: Voxels, kind: keyof typeof LEAVES, [x, y, z]: Triple, size: number): void {
  const [trunk, radius] = [Math.round(9 * size), (kind === "birch" ? 4 : 5.2) * size];
  const bark: Paint = kind === "birch" ? (i, j, k) => (hash(i, j, k) < 0.2 ? 0x4b443f : 0xf0eadc) : BARK;
  voxels.box([x, y - 1, z], [2, trunk + 2, 2], bark);
  voxels.box([x - 1, y - 1, z], [4, 2, 1], bark);
  voxels.box([x + 1, y - 1, z - 1], [1, 2, 4], bark);
  const leaves = dappled(LEAVES[kind], y + trunk - 3, radius * 2.1);
  voxels.ball(
    [x + 0.5, y + trunk + radius * 0.7, z + 0.5],
    [radius, radius * (kind === "birch" ? 1.3 : 0.8), radius],
    leaves,
  );
  for (let bough = 0; bough < 5; bough++) {
    const [angle, small] = [bough * 1.26 + x, radius * (0.55 + hash(x, z, bough) * 0.2)];
    const [i, k] = [x + Math.cos(angle) * radius * 0.8, z + Math.sin(angle) * radius * 0.8];
    voxels.ball([i, y + trunk + hash(z, x, bough) * 2.5, k], [small, small * 0.8, small], leaves);
  }
}

export function pine(voxels: Voxels, [x, y, z]: Triple, size: number): void {
  const height = Math.round(18 * size);
  voxels.box([x, y - 1, z], [1, 6, 1], BARK);
  for (let level = 0; level < height; level++) {
    const radius = (1 - level / height) * 5.6 * size + 0.9 - (level % 3) * 0.75;
    const shade = pickAt(LEAVES.pine, (level / height) * 0.6 + (level % 3 ? 0.1 : 0.35));
    voxels.ball([x, y + 3 + level, z], [Math.max(0.5, radius), 0.5, Math.max(0.5, radius)], shade);
  }
}

export function plantTrees(land: Land): void {
  const { voxels } = land;
  for (const [kind, x, z, size] of TREES) {
    const foot: Triple = [x, land.at(x, z).top, z];
    if (kind === "pine") pine(voxels, foot, size);
    else broadleaf(voxels, kind, foot, size);
  }
  for (const [x, z] of BUSHES) {
    const y = land.at(x, z).top;
    voxels.ball([x, y + 0.6, z], [2.7, 2.5, 2.7], dappled(LEAVES.oak, y - 1, 4));
    voxels.ball([x - 2, y, z + 1], [2, 1.6, 1.8], dappled(LEAVES.oak, y - 1, 3));
  }
  for (const [x, z, radius] of BOULDERS) {
    const y = land.at(x, z).top;
    voxels.ball([x + 0.4, y, z + 0.3], [radius * 1.2, radius, radius], dappled(STONE, y - 1, radius + 1));
  }
}

function flower(small: Voxels, [x, y, z]: Triple, petal: number, height: number): void {
  small.box([x, y, z], [1, height, 1], 0x3f8a42);
  small.box([x - 1, y + height, z], [3, 1, 1], petal);
  small.box([x, y + height, z - 1], [1, 1, 3], petal);
  small.set(x, y + height, z, petal === PETALS[1] ? 0xb9692b : 0xffc83a);
}

function mushroom(small: Voxels, [x, y, z]: Triple, radius: number): void {
  const [neck, cap] = [y + radius + 1, radius > 3 ? 0xe8894a : 0xf2b56b];
  small.ball([x, y + 1, z], [radius * 0.36, radius * 1.4, radius * 0.36], 0xf6ead2);
  small.ball([x, neck, z], [radius + 0.3, radius * 0.75, radius + 0.3], (i, j, k) => {
    if (j < neck) return small.get(i, j, k);
    return hash(i >> 1, j >> 1, k >> 1) < 0.16 ? 0xfff6e6 : cap;
  });
}

function waterside(small: Voxels, [x, y, z]: Triple, depth: number, roll: number): void {
  if (depth === 1 && roll < 0.16 && hash(x >> 3, z >> 3) < 0.55) {
    const height = 4 + Math.floor(hash(x, z) * 4);
    small.box([x, y, z], [1, height, 1], 0x6aa844);
    small.box([x, y + height, z], [1, 2, 1], 0x7a4a2b);
  } else if (depth > 2 && roll < 0.035 && x < 2 * HALF - 4) {
    small.ball([x, y, z], [2.4, 0.5, 2.4], 0x63b558);
    if (roll < 0.018) flower(small, [x, y + 1, z], 0xffc4da, 0);
  }
}

/** The field's undergrowth is a separate mesh, since it is hidden when the field is crowded. */
export function undergrowth(land: Land, where: "field" | "verge"): Voxels {
  const small = new Voxels(2 * HALF + 1, -4, 28);
  const plots = Array.from({ length: 10 }, (_, index) => PLOTS.at(index));
  for (let x = 1 - HALF; x < HALF - 1; x++)
    for (let z = 1 - HALF; z < HALF - 1; z++) {
      const { top, cover, depth, colour } = land.at(x, z);
      const [foot, roll]: [Triple, number] = [[2 * x, 2 * top, 2 * z], hash(x, z, 5)];
      const trodden = inField(x, z) || (cover !== "water" && !top && x > -20 && x < 31 && z > -31 && z < 20);
      if (roll > 0.2 || trodden !== (where === "field")) continue;
      if (plots.some((plot) => distance(x, z, plot) < 4.8)) continue;
      if (cover === "water") {
        if (distance(x, z, POND) < 16) waterside(small, foot, depth, roll);
      } else if (cover === "sand") {
        if (roll < 0.012) small.box(foot, [roll < 0.005 ? 2 : 1, 1, 1], 0xc2a273);
      } else if (roll > 0.184) {
        small.box(foot, [1, 2, 1], colour);
        small.box([2 * x + 1, 2 * top, 2 * z - 1], [1, roll > 0.19 ? 3 : 1, 1], colour);
      } else {
        const patch = noise(x, z, 9) - (inField(x, z) ? 0.1 : 0.02);
        const petal = pickAt(PETALS, 0.5 + noise(z, x, 17) * 1.6);
        if (roll < patch * 0.5 + 0.012 && (x + z) % 2) flower(small, foot, petal, 1 + Math.floor(hash(z, x) * 3));
      }
    }
  if (where === "verge")
    for (const [x, z, radius] of MUSHROOMS) mushroom(small, [2 * x, 2 * land.at(x, z).top, 2 * z], radius);
  return small;
}
