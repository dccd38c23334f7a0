/** Particle effects: for a dropped candidate, a merge and a verified ending. */

import { BoxGeometry, Color, MeshLambertMaterial } from "three";
import { Instances } from "../../../farm/blocks";
import type { Spot } from "../../../farm/layout";

const LIMIT = 160;
const GRAVITY = 26;

const BURSTS = {
  drop: { amount: 6, speed: 5, size: 1.6, life: 2.2, colours: [0xfff6e2, 0xf0483e] },
  merge: { amount: 18, speed: 11, size: 0.9, life: 1.4, colours: [0xffc62e, 0xffe9a3] },
  verified: { amount: 110, speed: 21, size: 0.9, life: 3.4, colours: [0xffc62e, 0x14b86e, 0xfff6e2, 0xf9a8c9] },
};

const particle = () => ({ x: 0, y: 0, z: 0, dx: 0, dy: 0, dz: 0, size: 0, life: 0, colour: new Color() });

export class Particles extends Instances {
  #pool = Array.from({ length: LIMIT }, particle);
  #next = 0;

  constructor() {
    super(new BoxGeometry(), new MeshLambertMaterial(), LIMIT);
    this.setColorAt(0, new Color());
  }

  burst(kind: keyof typeof BURSTS, { x, z }: Spot, y: number, scale = 1): void {
    const { amount, speed, size, life, colours } = BURSTS[kind];
    for (let number = 0; number < amount; number++) {
      const [one, angle, out] = [this.#pool[this.#next++ % LIMIT]!, number * 2.4, speed * scale * Math.random()];
      const [dx, dy, dz] = [
        Math.sin(angle) * out * 0.7,
        speed * scale * (0.6 + Math.random() / 2),
        Math.cos(angle) * out * 0.7,
      ];
      Object.assign(one, { x, y, z, dx, dy, dz, size: size * scale, life });
      one.colour.setHex(colours[number % colours.length]!);
    }
  }

  /** Returns whether any is left. */
  advance(seconds: number): boolean {
    this.count = 0;
    for (const one of this.#pool) {
      if ((one.life -= seconds) <= 0) continue;
      const flying = one.y > one.size / 2 || one.dy > 0 ? seconds : 0;
      one.dy -= GRAVITY * flying;
      one.x += one.dx * flying;
      one.y = Math.max(one.size / 2, one.y + one.dy * flying);
      one.z += one.dz * flying;
      this.setColorAt(this.count, one.colour);
      this.put(one.x, one.y, one.z, one.size * Math.min(1, one.life * 2), one.x);
    }
    if (this.count) this.instanceColor!.needsUpdate = true;
    return this.count > 0;
  }
}
