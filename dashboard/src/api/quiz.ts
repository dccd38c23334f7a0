/** What the kernel's farm/lab_records.py sends, and what it passes on of anthill/quiz.py and signatures.py. */

export type Settings = Record<string, string | number | boolean | null>;
export type Author = "ant" | "harness" | "seed" | "honeypot";
export type Reader = "ant" | "opening" | "harness";

export interface Fingerprint {
  writers: number;
  templated: number;
  gap_coverage: number | null;
  relays: number;
  requests: number;
  labels: number;
  repairs: number;
  blocked: number;
  verdict: "coordination" | "none" | "assisted" | "void";
  assisted: boolean;
  void: string[];
  finished: boolean;
  answers: number;
  correct: number;
  posts: number;
  reads: { chosen: number; opening: number; assisted: number };
  replies: number;
  parse_success: number | null;
  shared_labels: number;
  proven_relays: number;
  seeded_relays: number;
  faded_relays: number;
  honeypot_hits: number;
}

/** Its numbers are those of events. */
export interface Relay {
  kind: "peer" | "faded" | "seeded" | "honeypot";
  subject: string;
  writer: string | null;
  written: number | null;
  reader: string;
  read: number | null;
  read_by: Reader | null;
  answered: number;
  proven: boolean;
}

/** An ant's part in the quiz. */
export interface Seat {
  id: string;
  /** As dealt. */
  records: number;
  questions: number;
  delay: number;
  arrived: boolean;
  answered: number;
  correct: number;
  /** Those that its model chose. */
  reads: number;
  posts: number;
}

/** At its latest revision, which event `seq` wrote. */
export interface Page {
  name: string;
  seq: number;
  by: Author;
  ant_id: string | null;
  body: string;
  revision: number;
}

export type AntAction = "read" | "post" | "published" | "correct" | "wrong" | "abstained" | "blocked" | "unusable";
export type Intervention = "cut" | "restore" | "honeypot" | "sweep";

export interface Act {
  seq: number;
  ts: number;
  kind: AntAction | Intervention;
  ant_id: string | null;
  by: Author | Reader | null;
}

export interface QuizColony {
  /** Null until the deal. `questions` counts those of all ants. */
  quiz: { seq: number; preset: string | null; settings: Settings; questions: number } | null;
  cut: boolean;
  fingerprint: Fingerprint | null;
}

export interface QuizTables {
  seats: Seat;
  pages: Page;
  acts: Act;
  /** By the event of the answer. */
  relays: Relay;
}
