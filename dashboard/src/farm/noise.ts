/** Deterministic noise, so that every viewer sees the same farm. */

import { ImprovedNoise } from "three/addons/math/ImprovedNoise.js";

/** Hashes integers to a number from 0 up to 1. */
export function hash(a: number, b = 0, c = 0): number {
  let bits = Math.imul(a, 0x2c1b3c6d) ^ Math.imul(b + 71, 0x297a2d39) ^ Math.imul(c + 113, 0x5851f42d);
  bits = Math.imul(bits ^ (bits >>> 15), 0x45d9f3b);
  bits = Math.imul(bits ^ (bits >>> 13), 0x45d9f3b);
  return ((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32;
}

/** The item at this fraction of the list's length. */
export const pickAt = <T>(items: readonly T[], share: number): T =>
  items[Math.max(0, Math.min(items.length - 1, Math.floor(share * items.length)))]!;

const perlin = new ImprovedNoise();

/** Perlin noise, from about -0.7 to 0.7, with features about `span` units across. */
export const noise = (x: number, z: number, span: number): number => perlin.noise(x / span, z / span, span + 0.37);
