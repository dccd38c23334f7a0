/** Relationships between citizens. The kernel computes factions; docs/city.md explains the two thresholds. */

import type { CityScene } from "../../scene/types";

const ALLIANCE = 0.6;
const RIVALRY = -0.4;

export interface Tie {
  one: string;
  other: string;
  /** How much `one` likes `other`, and the reverse. */
  likes: number;
  liked: number;
  kind: "allies" | "warm" | "cool" | "rivals";
}

export const TIES = {
  allies: { name: "Allies", colour: "#86d47c", width: 3.5, dashes: undefined },
  warm: { name: "Warm", colour: "#6f9468", width: 1.2, dashes: undefined },
  cool: { name: "Cool", colour: "#a8705f", width: 1.2, dashes: "3 5" },
  rivals: { name: "Rivals", colour: "#ff8f78", width: 3.5, dashes: "9 6" },
};

const FACTION_COLOURS = ["#f2b544", "#6cc7ea", "#b493f5", "#f27fae", "#4fd1b0", "#e0703a"];
export const factionColour = (place: number): string => FACTION_COLOURS[place % FACTION_COLOURS.length]!;

function kindOf(likes: number, liked: number): Tie["kind"] {
  if (Math.min(likes, liked) >= ALLIANCE) return "allies";
  if (Math.max(likes, liked) <= RIVALRY) return "rivals";
  return likes + liked >= 0 ? "warm" : "cool";
}

/** Each pair that has spoken, once, the strongest first. */
export function tiesIn({ ties }: CityScene): Tie[] {
  const found = [...ties.values()].flatMap(({ id: one, likes: all }) =>
    Object.entries(all).flatMap(([other, likes]) => {
      const theirs = ties.get(other)?.likes ?? {};
      const isMutual = Object.hasOwn(theirs, one);
      const liked = isMutual ? theirs[one]! : 0;
      return isMutual && other < one ? [] : [{ one, other, likes, liked, kind: kindOf(likes, liked) }];
    }),
  );
  return found.sort((a, b) => Math.abs(b.likes + b.liked) - Math.abs(a.likes + a.liked));
}

/** This citizen's ties, with the citizen as `one`. */
export const tiesOf = (id: string, scene: CityScene): Tie[] =>
  tiesIn(scene)
    .filter(({ one, other }) => one === id || other === id)
    .map((tie) => (tie.one === id ? tie : { ...tie, one: id, other: tie.one, likes: tie.liked, liked: tie.likes }));
