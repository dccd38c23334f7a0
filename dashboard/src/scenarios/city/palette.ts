/** The names and colours of the fear levels, shared by the 3D town and the panels. */

/** From calm to terrified. They differ in lightness as well as hue. */
export const FEAR_LEVELS = [
  { name: "Calm", colour: "#7fdcc0" },
  { name: "Uneasy", colour: "#f5d55a" },
  { name: "Afraid", colour: "#f58a35" },
  { name: "Terrified", colour: "#d92b45" },
];

export const fearLevel = (fear: number) =>
  FEAR_LEVELS[Math.min(FEAR_LEVELS.length - 1, Math.floor(fear * FEAR_LEVELS.length))]!;
