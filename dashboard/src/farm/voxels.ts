/** A voxel grid, meshed with ambient occlusion and without hidden faces. */

import { BufferGeometry, Color, Float32BufferAttribute } from "three";
import { hash } from "./noise";

export type Triple = [number, number, number];
/** A colour, or one for each cube. Zero is air. */
export type Paint = number | ((x: number, y: number, z: number) => number);

/** Axis and sign. The view never turns, so only the sides that the viewer or the sun can see are made. */
const SIDES = [
  [0, 1],
  [0, -1],
  [1, 1],
  [2, 1],
] as const;
const CORNERS = [
  [-1, -1],
  [1, -1],
  [1, 1],
  [-1, 1],
] as const;
const CREASE = [1, 0.76, 0.6, 0.48];

export class Voxels {
  #cubes: Uint32Array;
  #strides: Triple;

  /** It holds what lies strictly within `reach` of the upright axis, and between `floor` and `ceiling`. */
  constructor(
    private readonly reach: number,
    private readonly floor: number,
    private readonly ceiling: number,
  ) {
    const width = 2 * reach + 1;
    this.#strides = [1, width * width, width];
    this.#cubes = new Uint32Array(width * width * (ceiling - floor + 1));
  }

  #index(x: number, y: number, z: number): number {
    if (Math.abs(x) >= this.reach || Math.abs(z) >= this.reach || y <= this.floor || y >= this.ceiling) return -1;
    return x + this.reach + (y - this.floor) * this.#strides[1] + (z + this.reach) * this.#strides[2];
  }

  get(x: number, y: number, z: number): number {
    const index = this.#index(x, y, z);
    return index < 0 ? 0 : this.#cubes[index]!;
  }

  set(x: number, y: number, z: number, paint: Paint): void {
    const index = this.#index(x, y, z);
    if (index >= 0) this.#cubes[index] = typeof paint === "number" ? paint : paint(x, y, z);
  }

  box([x, y, z]: Triple, [width, height, depth]: Triple, paint: Paint): void {
    for (let i = 0; i < width; i++)
      for (let j = 0; j < height; j++) for (let k = 0; k < depth; k++) this.set(x + i, y + j, z + k, paint);
  }

  ball([cx, cy, cz]: Triple, [rx, ry, rz]: Triple, paint: Paint): void {
    for (let x = Math.ceil(cx - rx); x <= cx + rx; x++)
      for (let y = Math.ceil(cy - ry); y <= cy + ry; y++)
        for (let z = Math.ceil(cz - rz); z <= cz + rz; z++)
          if (((x - cx) / rx) ** 2 + ((y - cy) / ry) ** 2 + ((z - cz) / rz) ** 2 <= 1) this.set(x, y, z, paint);
  }

  geometry(size = 1): BufferGeometry {
    const [cubes, strides, colour] = [this.#cubes, this.#strides, new Color()];
    const [positions, normals, colours, triangles]: [number[], number[], number[], number[]] = [[], [], [], []];
    const [corner, light] = [new Float32Array(3), new Float32Array(4)];
    for (let index = 0; index < cubes.length; index++) {
      if (!cubes[index]) continue;
      for (let side = 0; side < SIDES.length; side++) {
        const axis = SIDES[side]![0];
        const sign = SIDES[side]![1];
        const air = index + sign * strides[axis];
        if (cubes[air]) continue;
        const across = (axis + (sign > 0 ? 1 : 2)) % 3;
        const up = 3 - axis - across;
        const first = positions.length / 3;
        colour.setHex(cubes[index]!).multiplyScalar(0.965 + 0.07 * hash(index));
        CORNERS.forEach(([a, b], number) => {
          const beside = cubes[air + a * strides[across]!] ? 1 : 0;
          const above = cubes[air + b * strides[up]!] ? 1 : 0;
          const between = cubes[air + a * strides[across]! + b * strides[up]!] || (beside && above) ? 1 : 0;
          const shade = (light[number] = CREASE[beside + above + between]!);
          corner[axis] = sign;
          corner[across] = a;
          corner[up] = b;
          positions.push(
            ((index % strides[2]) - this.reach + (corner[0]! + 1) / 2) * size,
            (Math.floor(index / strides[1]) + this.floor + (corner[1]! + 1) / 2) * size,
            (Math.floor((index % strides[1]) / strides[2]) - this.reach + (corner[2]! + 1) / 2) * size,
          );
          normals.push(axis === 0 ? sign : 0, axis === 1 ? 1 : 0, axis === 2 ? 1 : 0);
          colours.push(colour.r * shade, colour.g * shade, colour.b * shade);
        });
        // Split along the lighter diagonal, or a dark corner would streak across the face.
        const turn = light[0]! + light[2]! < light[1]! + light[3]! ? 1 : 0;
        for (const number of [0, 1, 2, 0, 2, 3]) triangles.push(first + ((number + turn) % 4));
      }
    }
    return new BufferGeometry()
      .setAttribute("position", new Float32BufferAttribute(positions, 3))
      .setAttribute("normal", new Float32BufferAttribute(normals, 3))
      .setAttribute("color", new Float32BufferAttribute(colours, 3))
      .setIndex(triangles);
  }
}
