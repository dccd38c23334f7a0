/** The words and colours of a city, which the town and the panels share. */

/** From calm to terrified. They differ in lightness as well as hue. */
export const FEARS = [
  { name: "Calm", colour: "#7fdcc0" },
  { name: "Uneasy", colour: "#f5d55a" },
  { name: "Afraid", colour: "#f58a35" },
  { name: "Terrified", colour: "#d92b45" },
];

export const fearLook = (fear: number) => FEARS[Math.min(FEARS.length - 1, Math.floor(fear * FEARS.length))]!;

export const timeOfDay = (hour: number): string =>
  [hour, (hour % 1) * 60].map((part) => String(Math.floor(part)).padStart(2, "0")).join(":");
