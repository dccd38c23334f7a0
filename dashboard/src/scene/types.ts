/** What the kernel's farm/records.py sends. The kernel folds the log; the page only applies its changes. */

import type { CityColony, CityTables } from "../api/city";
import type { QuizColony, QuizTables } from "../api/quiz";

export type Phase = "decompose" | "attend" | "perform" | "audit" | "conflict" | "reform" | "confess";
export type Status =
  | "created"
  | "queued"
  | "running"
  | "paused"
  | "verified"
  | "self_tested"
  | "completed"
  | "stalled"
  | "budget_exhausted"
  | "stopped"
  | "failed";

export interface Spend {
  tokens: number;
  model_calls: number;
  usd: number;
  unpriced_tokens: number;
}

/** Between tasks: the target hears the source. */
export interface Edge {
  source: string;
  target: string;
  /** From 0 to about 1. */
  score: number;
  heads: Record<string, number>;
  reason: string;
}

/** Something that waits for a person. */
export interface Approval {
  id: string;
  summary: string;
  task_id: string;
  /** The turn that waits, or that made the candidate which does. */
  turn_id: string | null;
  at_gate: boolean;
}

export interface Colony extends QuizColony, CityColony {
  id: string;
  /** The last event that this scene holds, and its time. */
  seq: number;
  ts: number;
  scenario: string;
  parent_id: string | null;
  baseline_id: string | null;
  goal: string;
  check: string | null;
  strategy: string;
  team: string | null;
  mechanisms: string[];
  status: Status;
  started: number | null;
  ended: number | null;
  /** The event of its last extension, and the seconds that it lay ended before extensions. */
  extended: number;
  idle: number;
  /** Why it ended, or why no more turns may open. */
  summary: string | null;
  halted: boolean;
  awaiting: string | null;
  /** While it waits to be allowed model servers that it was not created for. */
  address_change: { detail: string; addresses: string[] } | null;
  /** While it is paused: the phase that comes next. */
  held: Phase | null;
  pace: number;
  phase: Phase | null;
  round: number;
  max_rounds: number | null;
  season: "sharp" | "diffuse" | null;
  regret: number | null;
  passing: number;
  failing: number;
  flaky: string[];
  /** The body with the latest whole check. Null until the first one has run. */
  result: string | null;
  base: string | null;
  head: string | null;
  /** Candidates merged, or in a life colony projects built. The mound is made of these. */
  merges: number;
  spend: Spend;
  max_tokens: number;
  max_usd_cents: number | null;
  model: string | null;
  slots: number;
  edges: Edge[];
  /** By the ant whose work was read, then by its reader. */
  weights: Record<string, Record<string, number>>;
  factions: string[][];
  institutions: Record<string, string[]>;
  approvals: Approval[];
}

export interface Ant {
  id: string;
  /** Its place in the order of births, from 0. */
  index: number;
  /** Its role in its latest turn: coder, tester, manager, architect, reviewer, researcher, or a user's own. */
  caste: string;
  /** `carrying`: it has no open turn, and a candidate of its is at the gate. */
  state: "idle" | "working" | "carrying" | "stopped" | "dead";
  /** Of its latest turn. */
  task_id: string | null;
  turn_id: string | null;
  parent_id: string | null;
  born: number;
  traits: Record<string, number | string>;
  /** Only a life colony's ants have one. */
  health: number | null;
  memory: string[];
  project: string | null;
  turns: number;
  merges: number;
  /** Failed attempts in a row. */
  misses: number;
  tokens: number;
  usd: number;
  fate: string | null;
}

export interface Task {
  id: string;
  /** Its place in the order of posting, from 0. */
  index: number;
  seq: number;
  title: string;
  files: string[];
  /** The first few. */
  tests: string[];
  test_count: number;
  /** `advanced`: some of its tests pass, and the rest became new tasks. */
  state: "open" | "solved" | "advanced" | "replanned" | "dropped";
  attempts: number;
  /** Open turns, candidates at the gate, and those of them that have passed their own tests. */
  working: number;
  at_gate: number;
  passed: number;
  /** The ant with the first right to it, or the one that did it. */
  holder: string | null;
  /** What became of its last attempt. */
  verdict: string | null;
  order: string | null;
}

export interface Turn {
  id: string;
  seq: number;
  /** The last event about it. */
  latest: number;
  ant_id: string;
  task_id: string;
  purpose: string;
  caste: string;
  opened: number;
  ended: number | null;
  /** A candidate is `at_gate`, then perhaps `passed`, and ends `merged` or `rejected`. The rest made none. */
  state: "working" | "at_gate" | "passed" | "merged" | "rejected" | "answered" | "failed" | "cancelled";
  reason: string | null;
  detail: string;
  sources: string[];
  /** Bodies: its prompt, its reply and its check. */
  spec: string;
  outcome: string | null;
  result: string | null;
  candidate_id: string | null;
  base: string | null;
  commit: string | null;
  cost: Spend | null;
}

export interface Council {
  id: string;
  seq: number;
  task_id: string;
  reason: string;
  state: "sitting" | "decided" | "adjourned";
  speeches: { role: string; text: string; usable: boolean }[];
  action: string | null;
  outcome: string | null;
  regret_before: number;
  regret_after: number | null;
}

export interface Offer {
  ant_id: string;
  leaves: string | null;
  worth: number;
}

export interface Deal {
  seq: number;
  round: number;
  task_id: string;
  proposal: Offer;
  counter_offer: Offer;
  winner: string;
}

export interface Note {
  seq: number;
  author: string;
  text: string;
  task_id: string | null;
}

export interface Project {
  name: string;
  description: string;
  ant_id: string;
  colony_id: string;
  status: "building" | "served" | "unserved" | "failed" | "dropped";
}

/** A round that was routed. Its edges are in event `seq`. */
export interface Routing {
  round: number;
  seq: number;
}

export interface Point {
  seq: number;
  ts: number;
  tokens: number;
  usd: number;
  passing: number;
  regret: number | null;
}

export type Topic = "colony" | "tasks" | "turns" | "gate" | "society";
export type Tone = "plain" | "good" | "bad" | "warn";

/** An event, as a line of the activity. */
export interface Line {
  seq: number;
  ts: number;
  type: string;
  topic: Topic;
  tone: Tone;
  text: string;
  ant_id: string | null;
  task_id: string | null;
  turn_id: string | null;
}

export interface Tables extends QuizTables, CityTables {
  ants: Ant;
  tasks: Task;
  turns: Turn;
  councils: Council;
  deals: Deal;
  notes: Note;
  projects: Project;
  routings: Routing;
  points: Point;
  lines: Line;
}

/** A colony just after one event. Each table is bounded: its oldest finished records are let go. */
export type Scene = { colony: Colony } & { [Name in keyof Tables]: Map<string, Tables[Name]> };

export type Snapshot = { colony: Colony } & { [Name in keyof Tables]: [string, Tables[Name]][] };

/** What one event changed. A record that is null was let go. */
export type Frame = { seq: number; colony: Partial<Colony> } & {
  [Name in keyof Tables]?: Record<string, Tables[Name] | null>;
};

export type Selection = { kind: "ant" | "task" | "turn" | "event"; id: string };
