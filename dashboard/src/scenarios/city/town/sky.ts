/** The light at each hour. */

import { Color, MathUtils, Vector3 } from "three";
import type { Daylight } from "../../../farm/renderer";

const lighting = (dark: number, ...colours: number[]) => ({
  dark,
  colours: colours.map((colour) => new Color(colour)),
});
// The sun or moon, the fill, the air, and the top and the foot of the sky.
const NIGHT = lighting(1, 0x4a5c9c, 0x3c4478, 0x44548f, 0x0a0e22, 0x1d2648);
const DAWN = lighting(0.35, 0xf0b088, 0xc8a0b0, 0x9ca4d8, 0x4a5a94, 0xe8a888);
const DAY = lighting(0, 0xffe9c4, 0xffdcc4, 0xbcd4ff, 0x5c9fd0, 0xc4e2ea);
const DUSK = lighting(0.6, 0xf09860, 0xa880a0, 0x8484bc, 0x35356e, 0xd8785c);
const HOURS = [
  [0, NIGHT],
  [4.5, NIGHT],
  [5.75, DAWN],
  [7, DAY],
  [17, DAY],
  [19, DUSK],
  [21, NIGHT],
  [24, NIGHT],
] as const;

/** `dark` runs from 0 by day to 1 at night. The sun moves on the hour, since each move redraws the whole town. */
export function lightAt(hour: number): Daylight & { dark: number } {
  const next = HOURS.findIndex(([from]) => from > hour % 24);
  const [[start, before], [end, after]] = [HOURS[next - 1]!, HOURS[next]!];
  const share = ((hour % 24) - start) / (end - start);
  const mixed = (part: number) => before.colours[part]!.clone().lerp(after.colours[part]!, share);
  const dark = MathUtils.lerp(before.dark, after.dark, share);
  const course = dark === 1 ? 0.7 : MathUtils.clamp((Math.floor(hour) - 5) / 15, 0, 1);
  // It stays on the viewer's side, since the far sides of things are not made.
  const [rise, bearing] = [0.5 + 0.45 * Math.sin(course * Math.PI), 0.75 - 1.6 * course];
  return {
    from: new Vector3().setFromSphericalCoords(116, Math.PI / 2 - rise, bearing),
    sun: mixed(0),
    fill: mixed(1),
    air: mixed(2),
    sky: `linear-gradient(${mixed(3).getStyle()}, ${mixed(4).getStyle()})`,
    dark,
  };
}
