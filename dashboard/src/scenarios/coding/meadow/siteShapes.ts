/** A shape for each state of a site, so that colour is never the only sign. */

import { Blocks } from "../../../farm/blocks";

const [RED, AMBER, GREEN, CREAM, WOOD] = [0xff5145, 0xffb52e, 0x12c474, 0xfff6e2, 0x7a4a2b];

const plot = (rim: number, bed: number): Blocks =>
  new Blocks()
    .box(rim, [0, 0.25, 0], [8, 0.5, 6])
    .box(rim, [0, 0.25, 0], [6, 0.5, 8])
    .box(bed, [0, 0.45, 0], [5.8, 0.6, 5.8]);

/** A flag with a tick on it. */
export const plainBanner = (blocks: Blocks, cloth: number): Blocks =>
  blocks
    .box(CREAM, [-2, 3.9, 0], [0.5, 7, 0.5])
    .box(AMBER, [-2, 7.6, 0], [0.9, 0.9, 0.9])
    .box(cloth, [0.75, 5.2, 0], [5, 3.7, 0.4]);

export const banner = (blocks: Blocks, cloth: number, tick: number): Blocks =>
  plainBanner(blocks, cloth)
    .rod(tick, [-0.6, 5.1, 0.1], [0.3, 4.3, 0.1], 0.62)
    .rod(tick, [0.3, 4.3, 0.1], [2.1, 6.2, 0.1], 0.62);

function cottage(blocks: Blocks, roof: number): Blocks {
  blocks.box(CREAM, [0, 2.3, 0], [4.6, 3.2, 4.6]).box(WOOD, [-0.6, 1.8, 2.3], [1.3, 2.2, 0.2]);
  blocks.box(0x6cc7ea, [2.3, 2.5, 0], [0.2, 1.2, 1.6]);
  for (let step = 0; step < 4; step++) blocks.box(roof, [0, 4.2 + step * 0.7, 0], [6 - step * 1.5, 0.7, 5.6]);
  return blocks;
}

export const SHAPES = {
  open: () =>
    plot(0xc9372f, 0x5a3423)
      .rod(RED, [0, 0.5, 0], [0.3, 5.6, -0.3], 1.9)
      .rod(0xff8a72, [0.3, 5.6, -0.3], [0.36, 6.7, -0.36], 1.1)
      .rod(0xff6650, [-0.8, 0.5, 0.8], [-2.1, 3.7, 1.9], 1.4)
      .rod(0xd93632, [0.9, 0.5, -0.6], [2.3, 3.9, -1.6], 1.4)
      .rod(0xff7a62, [1, 0.5, 1.1], [1.7, 2.2, 1.9], 1.1),
  passed: () => {
    const blocks = plot(0xe69a1c, 0x5a3423).box(CREAM, [0, 1.1, 0], [2.6, 0.8, 2.6]);
    [0.9, 2, 3.1, 4.2, 3.1, 2, 0.9].forEach((width, level) =>
      blocks.box(level > 3 ? 0xffcf4d : AMBER, [0, 1.9 + level * 0.85, 0], [width, 0.85, width]),
    );
    return blocks;
  },
  solved: () =>
    banner(plot(CREAM, 0x1f9459), GREEN, CREAM)
      .box(0x35c97c, [1.2, 1.2, 1.2], [2, 1.2, 2])
      .box(0x5fdc92, [-1.6, 1, 1.6], [1.3, 0.9, 1.3])
      .box(0x5fdc92, [1.6, 1, -1.5], [1.4, 0.9, 1.4]),
  advanced: () =>
    plot(CREAM, 0x5a3423)
      .box(0x1f9459, [0, 2.6, 0], [0.7, 4, 0.7])
      .box(GREEN, [-1.2, 3.8, 1.2], [2.4, 0.7, 2.4])
      .box(0x5fdc92, [1.2, 4.9, -1.2], [2.6, 0.7, 2.6]),
  closed: () =>
    plot(0x9c9b9c, 0x76736f)
      .box(0x9c9b9c, [0, 1.3, 0], [3.6, 1.2, 3.2])
      .box(0xb5b1ab, [0, 2.4, 0], [2.4, 1, 2.2], 0.4)
      .box(0xcfcac2, [0, 3.3, 0], [1.3, 0.8, 1.3]),
  building: () => {
    const blocks = plot(0xe69a1c, 0x5a3423).box(CREAM, [0, 1.4, 0], [4, 1.4, 4]);
    for (const side of [-2.3, 2.3]) {
      for (const z of [-2.3, 2.3]) blocks.box(AMBER, [side, 3, z], [0.55, 5, 0.55]);
      blocks.box(AMBER, [side, 5, 0], [0.5, 0.5, 5.8]).box(AMBER, [0, 5.1, side], [5.8, 0.5, 0.5]);
    }
    return blocks;
  },
  built: () => cottage(plot(CREAM, 0x1f9459), GREEN),
  council: () => {
    const blocks = new Blocks();
    for (let seat = 0; seat < 8; seat++) {
      const [x, z] = [Math.sin((seat * Math.PI) / 4 + 0.4) * 6.4, Math.cos((seat * Math.PI) / 4 + 0.4) * 6.4];
      blocks.box(0xe6dff5, [x, 1.4, z], [1, 2.8, 1]).box(0x9466f2, [x, 3.2, z], [1.6, 0.9, 1.6]);
    }
    return blocks;
  },
};

export type Shape = keyof typeof SHAPES;
