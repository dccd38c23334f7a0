/** What the kernel's farm/city_records.py sends, and what it passes on of anthill/worlds.py. */

export type PlaceKind =
  "home" | "hall" | "market" | "hospital" | "studio" | "station" | "school" | "cafe" | "park" | "works";
export type Stance = "reassure" | "agree" | "alarm" | "argue";

export interface Place {
  name: string;
  kind: PlaceKind;
  x: number;
  y: number;
}

export interface Citizen {
  name: string;
  occupation: string;
  backstory: string;
  sociability: number;
  home: string;
  /** From each time of day on, such as `08:30`, the place where it wants to be. */
  routine: Record<string, string>;
}

export interface World {
  name: string;
  treasury: number;
  places: Record<string, Place>;
  /** Their order is that of every list of fears or places, and a key is also the id of an ant. */
  citizens: Record<string, Citizen>;
  policies: Record<string, { meaning: string; cost: number; ticks: number }>;
  institutions: Record<string, { name: string; lens: string; seat: string; policies: string[] }>;
  crises: Record<string, { name: string; description: string; severity: number }>;
}

/** The town as it stands. Fear, severity and tension run from 0 to 1. */
export interface Moment {
  tick: number;
  hour: number;
  fear: number[];
  mean_fear: number;
  closed: string[];
  /** Of each active crisis, by id. */
  severities: Record<string, number>;
  /** By council, the last tick on which its policy acts. */
  in_force: Record<string, number>;
  tension: number;
  treasury: number;
}

/** A tick, which is event `seq`. */
export interface Reading {
  tick: number;
  seq: number;
  mean_fear: number;
  tension: number;
  treasury: number;
}

/** A reflection has no listener and no stance. */
export interface Remark {
  seq: number;
  tick: number;
  ant_id: string;
  text: string;
  place: string;
  listener: string | null;
  stance: Stance | null;
}

export interface Crisis {
  seq: number;
  tick: number;
  began: {
    crisis_id: string;
    key: string | null;
    name: string;
    description: string;
    severity: number;
    closes: string[];
    institutions: string[];
    origin: "injected" | "emergent" | "compound";
  };
  resolved_seq: number | null;
  resolved_tick: number | null;
  resolved_by: "user" | "time" | null;
}

/** Its speeches, and the reason for its verdict, are in the council of the same id. */
export interface Debate {
  id: string;
  seq: number;
  tick: number;
  institution: string;
  crisis_id: string;
  status: "open" | "adjourned" | "enacted" | "scored";
  policy: string | null;
  cost: number;
  /** The events of its verdict or adjournment, and of its score. */
  ended_seq: number | null;
  scored_seq: number | null;
  enacted_tick: number | null;
  /** The mean fear at each tick since the verdict, and the same without it. A score of 50 is no difference. */
  scored: { fear: number[]; fear_without: number[]; score: number } | null;
}

export interface CityColony {
  /** Both are null until the founding. */
  city: { seq: number; world: World; seed: number; ticks: number; lockstep: boolean } | null;
  town: Moment | null;
  /** The place of each citizen. */
  whereabouts: string[];
  tick_seconds: number;
}

export interface CityTables {
  /** From the first tick to the last. A long run keeps only every second, fourth or eighth. */
  readings: Reading;
  /** Of every citizen, at every second tick of the last day. */
  fears: { tick: number; fear: number[] };
  /** By citizen, how much it likes each one whom it has heard, from -1 to 1. */
  ties: { id: string; likes: Record<string, number> };
  remarks: Remark;
  crises: Crisis;
  debates: Debate;
}
