/** The lab's layout: the board is at the back, facing the camera, and the ants sit in arcs in front of it. */

import { MathUtils, QuadraticBezierCurve3, Vector3 } from "three";
import type { Spot } from "../../../farm/layout";

export const BOARD = { x: -11, z: -17, facing: Math.PI / 4, width: 34, height: 15, foot: 4 };
const [NEAREST, FURTHEST, FROM, TO] = [34, 57, MathUtils.degToRad(14), MathUtils.degToRad(103)];
const [ROWS, COLUMNS] = [4, 10];
export const PAGES_SHOWN = ROWS * COLUMNS;

/** A point given by how far it is to the right of the board's middle, above the ground, and in front. */
const byBoard = (right: number, up: number, out: number): Vector3 =>
  new Vector3(BOARD.x + (out + right) * Math.SQRT1_2, up, BOARD.z + (out - right) * Math.SQRT1_2);

/** Stands for the board as a whole, and for a page that no longer hangs there. */
export const LEDGE = byBoard(0, BOARD.foot, 1.5);

export const pagePlace = (place: number): Vector3 =>
  byBoard(
    ((place % COLUMNS) - (COLUMNS - 1) / 2) * 3.15,
    BOARD.foot + BOARD.height - 2.4 - Math.floor(place / COLUMNS) * 3.4,
    0.7,
  );

/** From the left of the nearest row. A row holds more, the longer it is. */
export function seatPlaces(ants: number): (Spot & { facing: number })[] {
  const rows = Math.ceil(Math.sqrt(ants / 6.5));
  const radii = Array.from({ length: rows }, (_, row) =>
    MathUtils.lerp(NEAREST, FURTHEST, rows === 1 ? 0.45 : (row + 0.25) / (rows - 0.6)),
  );
  let [left, length] = [ants, radii.reduce((sum, radius) => sum + radius, 0)];
  return radii.flatMap((radius) => {
    const seats = Math.round((left * radius) / length);
    [left, length] = [left - seats, length - radius];
    return Array.from({ length: seats }, (_, seat) => {
      const angle = MathUtils.lerp(TO, FROM, (seat + 0.5) / seats);
      const [dx, dz] = [Math.cos(angle) * radius, Math.sin(angle) * radius];
      return { x: BOARD.x + dx, z: BOARD.z + dz, facing: Math.atan2(-dx, -dz) };
    });
  });
}

export function arc(from: Vector3, to: Vector3, lift: number): QuadraticBezierCurve3 {
  const middle = from.clone().lerp(to, 0.5);
  return new QuadraticBezierCurve3(from, middle.setY(middle.y + lift * from.distanceTo(to)), to);
}
