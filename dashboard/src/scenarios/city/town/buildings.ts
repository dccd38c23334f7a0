/** A building for each kind of place. Each stands at the back of its lot, and leaves the front for a yard. */

import { WATER } from "../../../farm/land";
import { hash, pickAt } from "../../../farm/noise";
import { broadleaf } from "../../../farm/plants";
import type { Paint } from "../../../farm/voxels";
import type { Place } from "../../../scene/types";
import { CREAM, GOLD, type House, IRON, STONE, striped, type Tiles, TIMBER, WHITE } from "./house";

const CLAY: Tiles = [0xc9553a, 0xdb6a45];
const SLATE: Tiles = [0x4f5d7a, 0x5f7090];
const COPPER: Tiles = [0x2f8f8a, 0x45a8a0];
const THATCH: Tiles = [0xc99a4a, 0xdcb25e];
const PLUM: Tiles = [0x7a4a6e, 0x915c82];
const [RED, BLUE] = [0xe5484d, 0x3566c4];
const brick: Paint = (x, y, z) => pickAt([0xb05a40, 0xbd6748, 0xc87552], hash((x + y) >> 1, y, (z + y) >> 1));

const cottage = (wall: Paint, tiles: Tiles, door: number) => (house: House) =>
  house
    .walls([-8, -10], [13, 7, 8], wall)
    .gable(tiles, wall)
    .windows(2, [1, 9], [3])
    .door(5, door)
    .add([1, 8, -8], [2, 5, 2], brick)
    .bed(-8, -2, 4, 1)
    .bed(7, -9, 2, 7);

const terrace = (left: Paint, right: Paint, tiles: Tiles) => (house: House) =>
  house
    .walls([-9, -10], [8, 9, 9], left)
    .gable(tiles, left, true)
    .windows(5, [1, 5], [])
    .windows(2, [5], [])
    .door(1, TIMBER)
    .walls([-1, -10], [8, 7, 8], right)
    .gable(tiles, right, true)
    .windows(2, [1], [1, 5])
    .door(5, COPPER[0]);

const hall = (house: House) => {
  house.walls([-11, -11], [21, 8, 9], CREAM).hip(COPPER, 3).windows(2, [1, 18], [2, 5], 2, 4).door(9, TIMBER, 3);
  for (const x of [-7, -4, 2, 5]) house.box([x, 1, -1], [1, 6, 1], WHITE);
  for (let up = 0; up < 4; up++) house.box([-8 + 2 * up, 7 + up, -3], [15 - 4 * up, 1, 3], WHITE);
  house.add([-8, 0, -2], [15, 1, 2], STONE).add([-3, 10, -9], [5, 7, 5], CREAM);
  for (let up = 0; up < 3; up++) house.box([-4 + up, 17 + up, -10 + up], [7 - 2 * up, 1, 7 - 2 * up], COPPER[up % 2]!);
  house.glass.box(0xffffff, [-0.5, 14, -3.9], [2.6, 2.6, 0.3]).box(0xffffff, [2.1, 14, -6.5], [0.3, 2.6, 2.6]);
  house.box([-1, 20, -7], [1, 3, 1], GOLD);
};

const market = (house: House) => {
  house.walls([-11, -11], [13, 7, 6], brick).gable(THATCH, CREAM).windows(2, [2, 9], [2]);
  const stalls = [
    [-11, -4, RED, GOLD],
    [-3, -4, COPPER[0], RED],
    [4, -8, 0xf29d38, 0x82bd52],
  ] as const;
  for (const [x, z, cloth, wares] of stalls) {
    house.awning([x, 6, z], 7, 4, cloth).add([x, 0, z + 2], [7, 2, 2], 0xb0743f);
    house.box([x + 1, 2, z + 3], [5, 1, 1], (i) => (i & 1 ? wares : 0xf9a8c9));
    for (const post of [x, x + 6]) house.add([post, 0, z + 3], [1, 5, 1], TIMBER).add([post, 0, z], [1, 6, 1], TIMBER);
  }
};

const hospital = (house: House) =>
  house
    .walls([-11, -11], [20, 9, 9], WHITE)
    .flat(0x8fd0d6)
    .windows(5, [1, 4, 14, 17], [1, 5])
    .windows(2, [1, 4, 14, 17], [1, 5])
    .walls([-5, -9], [8, 14, 8], WHITE)
    .flat(0x8fd0d6)
    .door(2, 0x62cfd0, 4)
    .add([-5, 4, -1], [8, 1, 2], 0x8fd0d6)
    .add([-2, 6, -1], [2, 6, 1], RED)
    .add([-4, 8, -1], [6, 2, 1], RED);

const studio = (house: House) => {
  house.walls([-10, -11], [18, 7, 9], 0x8f7ad0).flat(CREAM).windows(2, [2, 12], [2], 4, 3).door(8, GOLD);
  const banded: Paint = (_, y) => ((y >> 1) & 1 ? WHITE : RED);
  house.add([-7, 7, -8], [3, 6, 3], banded).add([-6, 13, -7], [1, 10, 1], banded);
  house.add([-8, 17, -7], [5, 1, 1], IRON).add([-7, 20, -7], [3, 1, 1], IRON).add([3, 7, -7], [1, 2, 1], IRON);
  house.ball([3, 11, -7], [2.9, 2.9, 1.2], (x, y, z) => (z > -7 && Math.hypot(x - 3, y - 11) < 1.9 ? 0 : WHITE));
};

const station = (house: House) => {
  house.walls([-10, -11], [18, 9, 9], 0xd5dbe6).hip([0x2b4a94, BLUE], 3);
  house.windows(2, [1, 4, 12, 15], [1, 5], 2, 3).door(7, 0x24365f, 4);
  house.box([-10, 6, -11], [18, 2, 9], (x, y, z) => ((x + y + z) & 1 ? WHITE : BLUE));
  house.add([-4, 4, -2], [6, 1, 2], BLUE).add([-3, 12, -7], [2, 1, 1], RED).add([-1, 12, -7], [2, 1, 1], 0x6cc7ea);
  house.add([10, 0, -3], [1, 14, 1], WHITE).add([10, 11, -7], [1, 3, 4], BLUE);
};

const school = (house: House) => {
  house.walls([-11, -11], [20, 7, 8], brick).gable(SLATE, brick).windows(2, [1, 4, 14, 17], [3], 2, 3);
  house.walls([-4, -7], [6, 8, 6], 0xf2c96b).gable(SLATE, 0xf2c96b, true).door(2, RED);
  for (const x of [-3, 0]) for (const z of [-9, -6]) house.box([x, 10, z], [1, 5, 1], WHITE);
  house
    .add([-2, 12, -8], [2, 2, 2], GOLD)
    .add([-4, 15, -10], [6, 1, 6], SLATE[0])
    .add([-3, 16, -9], [4, 1, 4], SLATE[1]);
};

const cafe = (house: House) => {
  house.walls([-11, -11], [13, 8, 8], 0xf7c9a8).hip(CLAY, 3).windows(1, [1, 8], [2], 4, 3).door(5, TIMBER);
  house.awning([-11, 6, -3], 13, 3, 0x2f8f6a);
  house.add([-7, 11, -9], [4, 3, 4], WHITE).add([-6, 13, -8], [2, 1, 2], TIMBER).add([-3, 12, -8], [1, 1, 2], WHITE);
  for (const z of [-9, -3]) {
    house.add([7, 0, z], [1, 7, 1], IRON).add([6, 1, z - 1], [3, 1, 3], WHITE);
    house.add([5, 5, z - 2], [5, 1, 5], striped(0xf29d38)).add([6, 6, z - 1], [3, 1, 3], striped(0xf29d38));
  }
};

const park = (house: House) => {
  broadleaf(house, "cherry", [-8, 0, -8], 0.65);
  house.ball([3, 0, -5], [5.4, 0.5, 5.4], CREAM);
  house.ball([3, 0, -5], [4.3, 0.5, 4.3], WATER[2]!);
  house.add([3, 0, -5], [1, 4, 1], CREAM).ball([3, 3, -5], [2, 0.5, 2], CREAM);
  house.add([3, 4, -5], [1, 3, 1], WATER[0]!).ball([3, 4, -5], [1, 0.5, 1], WATER[1]!);
  house.bed(-10, -2, 6, 2).bed(10, -10, 1, 9);
};

const mill = (house: House) => {
  house.walls([-11, -11], [15, 6, 9], brick).windows(2, [1, 11], [], 3, 3).door(5, IRON, 5);
  for (let x = 0; x < 15; x++) house.box([x - 11, 6, -11], [1, 1 + ((x % 5) * 3) / 5, 9], SLATE[x % 2]!);
  house.add([-10, 6, -10], [2, 12, 2], brick).add([-10, 15, -10], [2, 1, 2], CREAM);
  for (let y = 0; y < 11; y++)
    house.ball([7, y, -6], [y < 10 ? 3.4 : 2, 0.5, y < 10 ? 3.4 : 2], y % 4 === 3 ? IRON : 0xb9c4cc);
};

/** A kind with several designs cycles through them. */
export const BUILDINGS: Record<Place["kind"], ((house: House) => void)[]> = {
  home: [
    cottage(CREAM, CLAY, COPPER[0]),
    terrace(0xf2c96b, 0xa8cfe0, SLATE),
    cottage(WHITE, THATCH, RED),
    terrace(0xf0b0a8, CREAM, CLAY),
    cottage(0xbfdcc0, PLUM, GOLD),
  ],
  hall: [hall],
  market: [market],
  hospital: [hospital],
  studio: [studio],
  station: [station],
  school: [school],
  cafe: [cafe],
  park: [park],
  works: [mill],
};

/** The height that each kind's label must clear. */
export const HEIGHTS: Record<Place["kind"], number> = {
  home: 13,
  hall: 23,
  market: 12,
  hospital: 17,
  studio: 16,
  station: 14,
  school: 18,
  cafe: 15,
  park: 9,
  works: 14,
};
