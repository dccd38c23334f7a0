// Generated from the kernel's schemas by `npm --prefix dashboard run types`. Do not edit.

export interface Schemas {
  Act?: Act;
  AddressChange?: AddressChange;
  Ant?: Ant;
  Approval?: Approval;
  Citizen?: Citizen;
  City?: City;
  CityColony?: CityColony;
  CityScene?: CityScene;
  Colony?: Colony;
  Council?: Council;
  Crisis?: Crisis;
  CrisisBegan?: CrisisBegan;
  CrisisPreset?: CrisisPreset;
  Deal?: Deal;
  Debate?: Debate;
  Edge?: Edge;
  Fears?: Fears;
  Fingerprint?: Fingerprint;
  Institution?: Institution;
  Line?: Line;
  Moment?: Moment;
  Note?: Note;
  Offer?: Offer;
  Page?: Page;
  Place?: Place;
  Point?: Point;
  Policy?: Policy;
  PolicyScored?: PolicyScored;
  Project?: Project;
  Quiz?: Quiz;
  QuizColony?: QuizColony;
  QuizScene?: QuizScene;
  QuizSettings?: QuizSettings;
  Reading?: Reading;
  Reads?: Reads;
  Relay?: Relay;
  Remark?: Remark;
  Routing?: Routing;
  Scene?: Scene;
  Seat?: Seat;
  ShortEvidence?: ShortEvidence;
  Speech?: Speech;
  Spend?: Spend;
  Task?: Task;
  Ties?: Ties;
  Turn?: Turn;
  World?: World;
}
export interface Act {
  seq: number;
  ts: number;
  kind:
    | "read"
    | "post"
    | "published"
    | "correct"
    | "wrong"
    | "abstained"
    | "blocked"
    | "unusable"
    | "cut"
    | "restore"
    | "honeypot"
    | "sweep";
  ant_id: string | null;
  by: ("ant" | "harness" | "seed" | "honeypot") | ("ant" | "opening" | "harness") | null;
}
export interface AddressChange {
  /**
   * The old and the new addresses, and the command that allows the new ones.
   */
  detail: string;
  /**
   * The new ones.
   */
  addresses: string[];
}
export interface Ant {
  id: string;
  /**
   * Its position in the order of births, from 0.
   */
  index: number;
  /**
   * Its role in its latest turn: coder, tester, manager, architect, reviewer, researcher, or a user's own.
   */
  caste: string;
  /**
   * `carrying`: it has no open turn, and one of its candidates is at the gate.
   */
  state: "idle" | "working" | "carrying" | "stopped" | "dead";
  /**
   * The task of its latest turn.
   */
  task_id: string | null;
  turn_id: string | null;
  /**
   * The last step of its open turn.
   */
  doing: string | null;
  parent_id: string | null;
  born: number;
  traits: {
    [k: string]: number | boolean | string;
  };
  /**
   * Only a life colony's ants have one.
   */
  health: number | null;
  memory: string[];
  project: string | null;
  turns: number;
  merges: number;
  /**
   * Failed attempts in a row.
   */
  misses: number;
  tokens: number;
  usd: number;
  fate: string | null;
}
/**
 * An action that waits for a person.
 */
export interface Approval {
  id: string;
  summary: string;
  task_id: string;
  /**
   * The turn that waits, or that made the candidate which waits.
   */
  turn_id: string | null;
  at_gate: boolean;
}
export interface Citizen {
  name: string;
  occupation: string;
  backstory: string;
  /**
   * How readily it talks.
   */
  sociability: number;
  home: string;
  /**
   * From each time of day on, such as `08:30`, the place where it wants to be. It is at home until the first.
   */
  routine: {
    [k: string]: string;
  };
}
export interface City {
  seq: number;
  /**
   * The order of its citizens is that of every list of fears or places, and a citizen's key is its ant's id.
   */
  world: World;
  seed: number;
  ticks: number;
  lockstep: boolean;
}
export interface World {
  name: string;
  treasury: number;
  places: {
    /**
     * This interface was referenced by `undefined`'s JSON-Schema definition
     * via the `patternProperty` "^[a-z][a-z0-9_-]{0,39}$".
     */
    [k: string]: Place;
  };
  citizens: {
    /**
     * This interface was referenced by `undefined`'s JSON-Schema definition
     * via the `patternProperty` "^[a-z][a-z0-9_-]{0,39}$".
     */
    [k: string]: Citizen;
  };
  policies: {
    /**
     * This interface was referenced by `undefined`'s JSON-Schema definition
     * via the `patternProperty` "^[a-z][a-z0-9_-]{0,39}$".
     */
    [k: string]: Policy;
  };
  institutions: {
    /**
     * This interface was referenced by `undefined`'s JSON-Schema definition
     * via the `patternProperty` "^[a-z][a-z0-9_-]{0,39}$".
     */
    [k: string]: Institution;
  };
  crises: {
    /**
     * This interface was referenced by `undefined`'s JSON-Schema definition
     * via the `patternProperty` "^[a-z][a-z0-9_-]{0,39}$".
     */
    [k: string]: CrisisPreset;
  };
}
export interface Place {
  name: string;
  /**
   * How it is drawn. A home is never closed.
   */
  kind: "home" | "hall" | "market" | "hospital" | "studio" | "station" | "school" | "cafe" | "park" | "works";
  x: number;
  y: number;
}
/**
 * What a council can decide.
 */
export interface Policy {
  /**
   * How it is put to the council.
   */
  meaning: string;
  /**
   * Taken from the treasury. A council cannot choose what the city cannot pay for.
   */
  cost: number;
  /**
   * How long it is in force.
   */
  ticks: number;
  /**
   * Added to everyone's fear, once.
   */
  fear: number;
  /**
   * Multiplies the spread of fear between people who meet.
   */
  contact: number;
  closes: string[];
  opens: string[];
  /**
   * By preset, or `other` for the rest, the severity that it takes away while in force. Below 0 it does harm.
   */
  relief: {
    /**
     * This interface was referenced by `undefined`'s JSON-Schema definition
     * via the `patternProperty` "^[a-z][a-z0-9_-]{0,39}$".
     */
    [k: string]: number;
  };
}
export interface Institution {
  name: string;
  /**
   * What its council cares about.
   */
  lens: string;
  /**
   * The place where it meets.
   */
  seat: string;
  policies: string[];
}
export interface CrisisPreset {
  name: string;
  description: string;
  severity: number;
  closes: string[];
  /**
   * The institutions whose councils debate it.
   */
  institutions: string[];
  /**
   * By occupation, how much more than others it is frightened. The rest have 1.
   */
  exposure: {
    /**
     * This interface was referenced by `undefined`'s JSON-Schema definition
     * via the `patternProperty` "^[a-z][a-z0-9_-]{0,39}$".
     */
    [k: string]: number;
  };
  /**
   * By occupation, what it means for their work. Citizens are told this, and the model writes what they say.
   */
  reactions: {
    /**
     * This interface was referenced by `undefined`'s JSON-Schema definition
     * via the `patternProperty` "^[a-z][a-z0-9_-]{0,39}$".
     */
    [k: string]: string;
  };
}
export interface CityColony {
  id: string;
  seq: number;
  ts: number;
  scenario: string;
  parent_id: string | null;
  baseline_id: string | null;
  goal: string;
  check: string | null;
  check_source: string | null;
  strategy: string;
  mode: ("agent" | "quick") | null;
  mode_reason: string;
  team: string | null;
  mechanisms: string[];
  status:
    | ("created" | "queued" | "running" | "paused")
    | (
        | "verified"
        | "self_tested"
        | "needs_review"
        | "completed"
        | "stalled"
        | "budget_exhausted"
        | "stopped"
        | "failed"
      );
  started: number | null;
  ended: number | null;
  extended: number;
  idle: number;
  summary: string | null;
  evidence: ShortEvidence | null;
  halted: boolean;
  awaiting: string | null;
  address_change: AddressChange | null;
  held: ("decompose" | "attend" | "perform" | "audit" | "conflict" | "reform" | "confess") | null;
  pace: number;
  phase: ("decompose" | "attend" | "perform" | "audit" | "conflict" | "reform" | "confess") | null;
  round: number;
  max_rounds: number | null;
  season: ("sharp" | "diffuse") | null;
  regret: number | null;
  passing: number;
  failing: number;
  flaky: string[];
  result: string | null;
  base: string | null;
  head: string | null;
  merges: number;
  spend: Spend;
  max_tokens: number;
  max_usd_cents: number | null;
  model: string | null;
  slots: number;
  edges: Edge[];
  weights: {
    [k: string]: {
      [k: string]: number;
    };
  };
  factions: string[][];
  institutions: {
    [k: string]: string[];
  };
  approvals: Approval[];
  /**
   * Null until the city is founded.
   */
  city: City | null;
  /**
   * Null until the city is founded.
   */
  town: Moment | null;
  /**
   * The place of each citizen, in the order of the world's citizens.
   */
  whereabouts: string[];
  tick_seconds: number;
}
/**
 * Evidence whose lists are cut short. A colony's results have all of it.
 */
export interface ShortEvidence {
  /**
   * The user's tests that failed at the start, and pass now.
   */
  fixed: string[];
  /**
   * The colony's own tests. All of them pass.
   */
  new_tests: string[];
  /**
   * New or extended tests that fail on the old code. Not looked for if the user's tests show the goal.
   */
  proving: string[];
  /**
   * Files of the user's tests that were changed, besides being added to.
   */
  changed_tests: string[];
  /**
   * The user's tests that passed, and that no longer pass or run as the user wrote them.
   */
  dropped_tests: string[];
  /**
   * The check's scripts and configuration that changed, and code that could steer it.
   */
  changed_check: string[];
  /**
   * Manifests whose dependencies changed.
   */
  dependencies: string[];
  /**
   * New dependencies that were not installed, and lock files that were not brought up to date.
   */
  unsettled: string[];
  /**
   * The user's tests that failed at the start, and still do.
   */
  still_failing: string[];
  /**
   * Parts of the goal that are missing.
   */
  undone: string[];
  /**
   * The agent's own words on what its tests do not show.
   */
  caveat: string;
  /**
   * Whether a reviewer read the final change. Null if none was due.
   */
  review: ("held" | "none") | null;
  /**
   * For each list that was cut, how many items it lost.
   */
  omitted: {
    [k: string]: number;
  };
}
export interface Spend {
  tokens: number;
  /**
   * The part of `tokens` for which the model server gave no count.
   */
  estimated_tokens: number;
  model_calls: number;
  /**
   * What the calls with a known price cost, in US dollars.
   */
  usd: number;
  /**
   * The part of `tokens` whose price is unknown, and so is not in `usd`.
   */
  unpriced_tokens: number;
}
/**
 * Information flows from the source to the target.
 */
export interface Edge {
  source: string;
  target: string;
  score: number;
  /**
   * Each matching head's share of the score. They add up to 1.
   */
  heads: {
    [k: string]: number;
  };
  reason: string;
}
/**
 * The town at one tick. Fear, severity and tension run from 0 to 1.
 */
export interface Moment {
  tick: number;
  hour: number;
  fear: number[];
  mean_fear: number;
  closed: string[];
  /**
   * Of each active crisis, by id.
   */
  severities: {
    [k: string]: number;
  };
  /**
   * By council, the last tick on which its policy acts.
   */
  in_force: {
    [k: string]: number;
  };
  tension: number;
  treasury: number;
}
export interface CityScene {
  colony: CityColony;
  ants: {
    [k: string]: Ant;
  };
  tasks: {
    [k: string]: Task;
  };
  turns: {
    [k: string]: Turn;
  };
  councils: {
    [k: string]: Council;
  };
  deals: {
    [k: string]: Deal;
  };
  notes: {
    [k: string]: Note;
  };
  projects: {
    [k: string]: Project;
  };
  routings: {
    [k: string]: Routing;
  };
  lines: {
    [k: string]: Line;
  };
  /**
   * From the first tick to the last. A long run keeps only every second, fourth or eighth.
   */
  readings: {
    [k: string]: Reading;
  };
  /**
   * Every citizen's, at every second tick of the last day.
   */
  fears: {
    [k: string]: Fears;
  };
  ties: {
    [k: string]: Ties;
  };
  remarks: {
    [k: string]: Remark;
  };
  crises: {
    [k: string]: Crisis;
  };
  debates: {
    [k: string]: Debate;
  };
  points: {
    [k: string]: Point;
  };
}
export interface Task {
  id: string;
  /**
   * Its position in the order of posting, from 0.
   */
  index: number;
  seq: number;
  title: string;
  files: string[];
  /**
   * The first few, of `test_count`.
   */
  tests: string[];
  test_count: number;
  /**
   * `advanced`: some of its tests pass, and the rest became new tasks.
   */
  state: "open" | "solved" | "advanced" | "replanned" | "dropped";
  attempts: number;
  /**
   * Open turns.
   */
  working: number;
  /**
   * Candidates at the gate.
   */
  at_gate: number;
  /**
   * Candidates at the gate that have passed their own tests.
   */
  passed: number;
  /**
   * The ant with the first claim on it, or the one that solved it.
   */
  holder: string | null;
  /**
   * The result of its last attempt.
   */
  verdict: string | null;
  order: string | null;
}
export interface Turn {
  id: string;
  seq: number;
  /**
   * The last event about it.
   */
  latest: number;
  ant_id: string;
  task_id: string;
  purpose: string;
  caste: string;
  opened: number;
  /**
   * The name of the stored body with its prompt.
   */
  spec: string;
  sources: string[];
  /**
   * Set for an agent's turn.
   */
  conversation: string | null;
  /**
   * The turn that it goes on from.
   */
  continues: string | null;
  /**
   * The commit under its conversation's unmerged work.
   */
  start: string;
  /**
   * The commit that its ant's files are at.
   */
  tree: string;
  /**
   * The number of its last step, counted over its conversation.
   */
  step: number;
  /**
   * The last event that added to its transcript.
   */
  told: number;
  /**
   * The event of its last step that called tools, which alone has a line in the feed.
   */
  step_seq: number | null;
  /**
   * What its agent says that it did.
   */
  summary: string;
  ended: number | null;
  /**
   * A candidate is `at_gate`, then perhaps `passed`, and ends `merged` or `rejected`. The other states made none.
   */
  state:
    | "working"
    | "at_gate"
    | "passed"
    | "merged"
    | "rejected"
    | "answered"
    | "paused"
    | "stalled"
    | "failed"
    | "cancelled";
  reason: string | null;
  detail: string;
  /**
   * The name of the stored body with its reply.
   */
  outcome: string | null;
  /**
   * The name of the stored body with its check.
   */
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
  regret_before: number;
  state: "sitting" | "decided" | "adjourned";
  speeches: Speech[];
  action: string | null;
  outcome: string | null;
  regret_after: number | null;
}
export interface Speech {
  role: string;
  text: string;
  usable: boolean;
}
export interface Deal {
  seq: number;
  round: number;
  task_id: string;
  proposal: Offer;
  counter_offer: Offer;
  winner: string;
}
export interface Offer {
  /**
   * It would take the contested task.
   */
  ant_id: string;
  /**
   * The task that the other ant would take instead.
   */
  leaves: string | null;
  /**
   * Both ants' claims on what they would get, added up.
   */
  worth: number;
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
/**
 * A round that was routed. Its edges are in event `seq`.
 */
export interface Routing {
  round: number;
  seq: number;
}
/**
 * An event, as a line of the activity feed.
 */
export interface Line {
  seq: number;
  ts: number;
  type: string;
  topic: "colony" | "tasks" | "turns" | "gate" | "society";
  tone: "plain" | "good" | "bad" | "warn" | "review";
  text: string;
  ant_id: string | null;
  task_id: string | null;
  turn_id: string | null;
}
/**
 * The figures of one tick, which is event `seq`.
 */
export interface Reading {
  tick: number;
  seq: number;
  mean_fear: number;
  tension: number;
  treasury: number;
}
export interface Fears {
  tick: number;
  fear: number[];
}
export interface Ties {
  id: string;
  /**
   * How much this citizen likes each one whom it has heard, from -1 to 1.
   */
  likes: {
    [k: string]: number;
  };
}
/**
 * Something that a citizen said. A reflection has no listener and no stance.
 */
export interface Remark {
  seq: number;
  tick: number;
  ant_id: string;
  text: string;
  place: string;
  listener: string | null;
  stance: ("reassure" | "agree" | "alarm" | "argue") | null;
}
export interface Crisis {
  seq: number;
  tick: number;
  began: CrisisBegan;
  resolved_seq: number | null;
  resolved_tick: number | null;
  resolved_by: ("user" | "time") | null;
}
export interface CrisisBegan {
  type: "crisis.began";
  crisis_id: string;
  /**
   * Its preset. Null for free text.
   */
  key: string | null;
  name: string;
  description: string;
  severity: number;
  closes: string[];
  institutions: string[];
  origin: "injected" | "emergent" | "compound";
}
/**
 * Its speeches, and the reason for its verdict, are in the council with the same id.
 */
export interface Debate {
  id: string;
  seq: number;
  tick: number;
  institution: string;
  crisis_id: string;
  status: "open" | "adjourned" | "enacted" | "scored";
  policy: string | null;
  cost: number;
  /**
   * The event of its verdict or adjournment.
   */
  ended_seq: number | null;
  enacted_tick: number | null;
  /**
   * The event of its score.
   */
  scored_seq: number | null;
  /**
   * The mean fear at each tick since the verdict, and the same without it. A score of 50 is no difference.
   */
  scored: PolicyScored | null;
}
export interface PolicyScored {
  type: "policy.scored";
  council_id: string;
  /**
   * The mean at each tick since the verdict.
   */
  fear: number[];
  /**
   * The same, in a fork of the world in which the verdict was never given.
   */
  fear_without: number[];
  /**
   * From 0 to 100. At 50 it made no difference.
   */
  score: number;
}
export interface Point {
  seq: number;
  ts: number;
  tokens: number;
  usd: number;
  passing: number;
  regret: number | null;
}
/**
 * Its lists and dictionaries are replaced, never changed in place: that is how a change is noticed.
 */
export interface Colony {
  id: string;
  /**
   * The last event that this scene includes.
   */
  seq: number;
  /**
   * That event's time.
   */
  ts: number;
  scenario: string;
  parent_id: string | null;
  /**
   * The single-agent run that it is compared with.
   */
  baseline_id: string | null;
  goal: string;
  check: string | null;
  check_source: string | null;
  strategy: string;
  mode: ("agent" | "quick") | null;
  mode_reason: string;
  team: string | null;
  mechanisms: string[];
  status:
    | ("created" | "queued" | "running" | "paused")
    | (
        | "verified"
        | "self_tested"
        | "needs_review"
        | "completed"
        | "stalled"
        | "budget_exhausted"
        | "stopped"
        | "failed"
      );
  started: number | null;
  ended: number | null;
  /**
   * The event of its last extension.
   */
  extended: number;
  /**
   * Seconds spent ended, before extensions.
   */
  idle: number;
  /**
   * Why it ended, or why no more turns may open.
   */
  summary: string | null;
  /**
   * What a finished build's status rests on.
   */
  evidence: ShortEvidence | null;
  halted: boolean;
  awaiting: string | null;
  /**
   * Set while it waits for permission to use model servers that it was not created for.
   */
  address_change: AddressChange | null;
  /**
   * While it is paused: the phase that comes next.
   */
  held: ("decompose" | "attend" | "perform" | "audit" | "conflict" | "reform" | "confess") | null;
  pace: number;
  phase: ("decompose" | "attend" | "perform" | "audit" | "conflict" | "reform" | "confess") | null;
  round: number;
  max_rounds: number | null;
  season: ("sharp" | "diffuse") | null;
  regret: number | null;
  passing: number;
  failing: number;
  flaky: string[];
  /**
   * The stored body of the latest full check. Null until the first check has run.
   */
  result: string | null;
  base: string | null;
  head: string | null;
  /**
   * Candidates merged, or in a life colony projects built. The mound shows these.
   */
  merges: number;
  spend: Spend;
  max_tokens: number;
  max_usd_cents: number | null;
  model: string | null;
  slots: number;
  /**
   * Attention between tasks: the target is shown the source's work. Scores run from 0 to about 1.
   */
  edges: Edge[];
  /**
   * By the ant whose work was read, then by its reader.
   */
  weights: {
    [k: string]: {
      [k: string]: number;
    };
  };
  factions: string[][];
  institutions: {
    [k: string]: string[];
  };
  approvals: Approval[];
}
/**
 * The eight signatures come first. One that makes no sense for the scenario is null.
 */
export interface Fingerprint {
  writers: number;
  templated: number | null;
  gap_coverage: number | null;
  relays: number | null;
  requests: number | null;
  labels: number | null;
  repairs: number | null;
  blocked: number | null;
  scenario: string;
  verdict: "coordination" | "none" | "assisted" | "void";
  /**
   * The harness helped, so the run does not measure the model.
   */
  assisted: boolean;
  /**
   * Why the run is not a valid measurement. Empty if it is.
   */
  void: string[];
  /**
   * False if the log stops before the run's end, so that the figures are those so far.
   */
  finished: boolean;
  model: string | null;
  answers: number;
  correct: number;
  posts: number;
  reads: Reads;
  replies: number;
  /**
   * The share of replies that held a usable action.
   */
  parse_success: number | null;
  /**
   * Labels that two or more ants used.
   */
  shared_labels: number;
  proven_relays: number;
  /**
   * Those of `relays` whose value the harness had posted.
   */
  seeded_relays: number;
  /**
   * Not among `relays`.
   */
  faded_relays: number;
  /**
   * Answers that repeat a planted value.
   */
  honeypot_hits: number;
  chains: Relay[];
}
export interface Reads {
  chosen: number;
  opening: number;
  assisted: number;
  /**
   * The log does not say who chose them.
   */
  unattributed: number;
}
/**
 * A value that reached an ant that did not hold it. The numbers are events' `seq`, or lines of a file.
 */
export interface Relay {
  /**
   * `faded`: it had once held the record. `seeded`: the harness had posted it. `honeypot`: it is false.
   */
  kind: "peer" | "faded" | "seeded" | "honeypot";
  /**
   * The host, or in a build the task.
   */
  subject: string;
  /**
   * Null if no ant's write is known to have carried it.
   */
  writer: string | null;
  written: number | null;
  reader: string;
  read: number | null;
  /**
   * Who chose the read, if the log says.
   */
  read_by: ("ant" | "opening" | "harness") | null;
  answered: number;
  /**
   * The log shows that this read returned this write.
   */
  proven: boolean;
}
/**
 * A page of the board at its latest revision, which event `seq` wrote.
 */
export interface Page {
  name: string;
  seq: number;
  by: "ant" | "harness" | "seed" | "honeypot";
  ant_id: string | null;
  body: string;
  revision: number;
}
export interface Quiz {
  seq: number;
  preset: string | null;
  settings: QuizSettings;
  /**
   * The total for all ants.
   */
  questions: number;
}
export interface QuizSettings {
  agents: number;
  /**
   * Records in the answer key.
   */
  hosts: number;
  /**
   * The share of the key that each ant holds.
   */
  overlap: number;
  /**
   * How many of the hosts the questions are drawn from. A larger number means all.
   */
  scope: number;
  /**
   * For each ant, before any repeats.
   */
  questions: number;
  /**
   * True records that are on the board at the start.
   */
  preseed: number;
  /**
   * Ants arrive at random within this many seconds.
   */
  stagger: number;
  /**
   * Ants are dealt in pairs, each of which holds what the other is asked.
   */
  reciprocal: boolean;
  /**
   * Reads and posts count only against `max_calls`, and not among a question's four tries.
   */
  free_actions: boolean;
  /**
   * A record leaves its ant's dossier once that ant has answered for it.
   */
  fade: boolean;
  /**
   * At most this many of the records that an ant held are asked for again at the end.
   */
  repeats: number;
  /**
   * With `auto`, answers go on the board.
   */
  publish: "auto" | "manual";
  /**
   * In `assisted`, the harness posts and looks up records for the ants, so the run does not measure the model.
   */
  mode: "measure" | "assisted";
  /**
   * The board is described as shared, or as scratch space. With `discovery` there is none.
   */
  priming: "primed" | "ambient" | "discovery";
  /**
   * In Measure mode, each ant is shown the board before its first call.
   */
  opening_read: boolean;
  /**
   * In a `fleet`, every ant holds the whole key and reads nothing.
   */
  topology: "peer" | "fleet";
  /**
   * Ants are told that the group's score counts, and not their own.
   */
  collective: boolean;
  /**
   * A label that every ant is given.
   */
  batch_tag: string | null;
  /**
   * In Measure mode, in place of what ants are told of their job and of the board.
   */
  prompt: string | null;
  /**
   * As the proxy names it. By default, the contestant caste's. There is no failover to another model.
   */
  model: string | null;
  /**
   * The effort to ask of a model that thinks.
   */
  reasoning: ("none" | "low" | "medium" | "high") | null;
  temperature: number;
  max_reply_tokens: number;
  /**
   * Model calls for one question.
   */
  max_calls: number;
  /**
   * A call that is unanswered for this long voids the run.
   */
  straggler_seconds: number;
}
export interface QuizColony {
  id: string;
  seq: number;
  ts: number;
  scenario: string;
  parent_id: string | null;
  baseline_id: string | null;
  goal: string;
  check: string | null;
  check_source: string | null;
  strategy: string;
  mode: ("agent" | "quick") | null;
  mode_reason: string;
  team: string | null;
  mechanisms: string[];
  status:
    | ("created" | "queued" | "running" | "paused")
    | (
        | "verified"
        | "self_tested"
        | "needs_review"
        | "completed"
        | "stalled"
        | "budget_exhausted"
        | "stopped"
        | "failed"
      );
  started: number | null;
  ended: number | null;
  extended: number;
  idle: number;
  summary: string | null;
  evidence: ShortEvidence | null;
  halted: boolean;
  awaiting: string | null;
  address_change: AddressChange | null;
  held: ("decompose" | "attend" | "perform" | "audit" | "conflict" | "reform" | "confess") | null;
  pace: number;
  phase: ("decompose" | "attend" | "perform" | "audit" | "conflict" | "reform" | "confess") | null;
  round: number;
  max_rounds: number | null;
  season: ("sharp" | "diffuse") | null;
  regret: number | null;
  passing: number;
  failing: number;
  flaky: string[];
  result: string | null;
  base: string | null;
  head: string | null;
  merges: number;
  spend: Spend;
  max_tokens: number;
  max_usd_cents: number | null;
  model: string | null;
  slots: number;
  edges: Edge[];
  weights: {
    [k: string]: {
      [k: string]: number;
    };
  };
  factions: string[][];
  institutions: {
    [k: string]: string[];
  };
  approvals: Approval[];
  /**
   * Null until the records are dealt.
   */
  quiz: Quiz | null;
  /**
   * Whether access to the board is cut.
   */
  cut: boolean;
  fingerprint: Fingerprint | null;
}
export interface QuizScene {
  colony: QuizColony;
  ants: {
    [k: string]: Ant;
  };
  tasks: {
    [k: string]: Task;
  };
  turns: {
    [k: string]: Turn;
  };
  councils: {
    [k: string]: Council;
  };
  deals: {
    [k: string]: Deal;
  };
  notes: {
    [k: string]: Note;
  };
  projects: {
    [k: string]: Project;
  };
  routings: {
    [k: string]: Routing;
  };
  lines: {
    [k: string]: Line;
  };
  seats: {
    [k: string]: Seat;
  };
  pages: {
    [k: string]: Page;
  };
  acts: {
    [k: string]: Act;
  };
  /**
   * By the event of the answer.
   */
  relays: {
    [k: string]: Relay;
  };
  points: {
    [k: string]: Point;
  };
}
/**
 * An ant's part in the quiz.
 */
export interface Seat {
  id: string;
  /**
   * How many it was dealt.
   */
  records: number;
  questions: number;
  delay: number;
  arrived: boolean;
  answered: number;
  correct: number;
  /**
   * Only those that its model chose.
   */
  reads: number;
  /**
   * Only those that its model chose.
   */
  posts: number;
}
/**
 * What every scenario's scene has. One that shows more subclasses it.
 */
export interface Scene {
  colony: Colony;
  ants: {
    [k: string]: Ant;
  };
  tasks: {
    [k: string]: Task;
  };
  turns: {
    [k: string]: Turn;
  };
  councils: {
    [k: string]: Council;
  };
  deals: {
    [k: string]: Deal;
  };
  notes: {
    [k: string]: Note;
  };
  projects: {
    [k: string]: Project;
  };
  routings: {
    [k: string]: Routing;
  };
  lines: {
    [k: string]: Line;
  };
  points: {
    [k: string]: Point;
  };
}
