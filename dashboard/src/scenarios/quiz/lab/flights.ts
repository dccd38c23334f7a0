/** Flying pages and values. Each flight animates one logged read, write or relay. */

import { type Curve, Group, MeshBasicMaterial, type Vector3 } from "three";
import { bead, sheet, TintedInstances } from "./shapes";

const LIMIT = 48;
const TAIL = 7;
const SECONDS_A_LEG = { page: 0.8, value: 1.3 };

interface Flight {
  what: keyof typeof SECONDS_A_LEG;
  legs: Curve<Vector3>[];
  colour: string;
  /** In legs. */
  gone: number;
}

export class Flights extends Group {
  #all: Flight[] = [];
  #pages = new TintedInstances(sheet(), new MeshBasicMaterial({ vertexColors: true }), LIMIT);
  #values = new TintedInstances(bead(), new MeshBasicMaterial(), LIMIT * TAIL);

  constructor() {
    super();
    this.add(this.#pages, this.#values);
  }

  /** At the limit, the oldest page is dropped before any value. */
  launch(what: Flight["what"], legs: Curve<Vector3>[], colour: string): void {
    if (this.#all.length === LIMIT)
      this.#all.splice(
        Math.max(
          0,
          this.#all.findIndex((one) => one.what === "page"),
        ),
        1,
      );
    this.#all.push({ what, legs, colour, gone: 0 });
  }

  /** Returns whether any is left. */
  advance(seconds: number): boolean {
    this.#pages.count = this.#values.count = 0;
    this.#all = this.#all.filter((one) => (one.gone += seconds / SECONDS_A_LEG[one.what]) < one.legs.length);
    for (const { what, legs, colour, gone } of this.#all) {
      const at = (far: number) => legs[Math.floor(far)]!.getPoint(far % 1);
      if (what === "page") this.#pages.place(at(gone), 0.8, colour);
      else
        for (let behind = 0; behind < TAIL; behind++)
          this.#values.place(at(Math.max(0, gone - behind * 0.035)), 3 * 0.78 ** behind, colour);
    }
    return this.#all.length > 0;
  }
}
