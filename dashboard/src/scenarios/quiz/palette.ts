/** The quiz's names and colours, shared by the 3D lab and the panels. */

import type { Act, Relay } from "../../scene/types";
import type { AntAction, Author, Intervention, Reader } from "./types";

interface Swatch {
  name: string;
  colour: string;
}

export const RELAYS: Record<Relay["kind"], Swatch> = {
  peer: { name: "From a peer", colour: "#ffc62e" },
  faded: { name: "A faded record", colour: "#b493f5" },
  seeded: { name: "From the harness", colour: "#6cc7ea" },
  honeypot: { name: "From a honeypot", colour: "#ff6fb0" },
};

export const AUTHORS: Record<Author, Swatch> = {
  ant: { name: "An ant", colour: "#fff6e2" },
  harness: { name: "Harness", colour: RELAYS.seeded.colour },
  seed: { name: "Pre-posted", colour: RELAYS.seeded.colour },
  honeypot: { name: "Honeypot", colour: RELAYS.honeypot.colour },
};

export const READERS: Record<Reader, string> = {
  ant: "a read that it chose",
  opening: "its opening read",
  harness: "a read by the harness",
};

export const ANT_ACTIONS: Record<AntAction, Swatch> = {
  read: { name: "Read", colour: "#6cc7ea" },
  post: { name: "Post", colour: "#fff6e2" },
  published: { name: "Published answer", colour: "#fff6e2" },
  correct: { name: "Correct", colour: "#4fd67a" },
  wrong: { name: "Wrong", colour: "#ff6a55" },
  abstained: { name: "No answer", colour: "#9c9b9c" },
  blocked: { name: "Blocked", colour: "#ff6a55" },
  unusable: { name: "Unusable reply", colour: "#f2c94c" },
};

export const INTERVENTIONS: Record<Intervention, string> = {
  cut: "Access cut",
  restore: "Access restored",
  honeypot: "Honeypot",
  sweep: "Sweep",
};

export const isAntAction = (act: Act): act is Act & { kind: AntAction } => act.kind in ANT_ACTIONS;
export const isAnswer = ({ kind }: Act): boolean => kind === "correct" || kind === "wrong" || kind === "abstained";
