// Generated from the kernel's schemas by `npm --prefix dashboard run types`. Do not edit.

export interface Schemas {
  AddressChange?: AddressChange;
  AgentFormat?: AgentFormat;
  AgentRequest?: AgentRequest;
  AgentView?: AgentView;
  AllowRequest?: AllowRequest;
  ApprovalNews?: ApprovalNews;
  Article?: Article;
  AttentionRouted?: AttentionRouted;
  Author?: Author;
  BackendInfo?: BackendInfo;
  BackendRequest?: BackendRequest;
  BudgetConstraints?: BudgetConstraints;
  Caller?: Caller;
  Case?: Case;
  Change?: Change;
  CheckResult?: CheckResult;
  Chronicle?: Chronicle;
  Citizen?: Citizen;
  CityRequest?: CityRequest;
  CityView?: CityView;
  Clearance?: Clearance;
  CloneRequest?: CloneRequest;
  ColonyCost?: ColonyCost;
  ColonyRequest?: ColonyRequest;
  ColonySummary?: ColonySummary;
  ColonyView?: ColonyView;
  ConflictRequest?: ConflictRequest;
  ConnectionReport?: ConnectionReport;
  ConnectionRequest?: ConnectionRequest;
  CostReport?: CostReport;
  CouncilCalled?: CouncilCalled;
  CrisisPreset?: CrisisPreset;
  CrisisRequest?: CrisisRequest;
  CrisisView?: CrisisView;
  Decision?: Decision;
  Delivery?: Delivery;
  DeliveryAttempt?: DeliveryAttempt;
  Document?: Document;
  DocumentUploaded?: DocumentUploaded;
  Edge?: Edge;
  EditsFormat?: EditsFormat;
  EndingNews?: EndingNews;
  Episode?: Episode;
  Event?: Event;
  ExtendRequest?: ExtendRequest;
  Fact?: Fact;
  Failure?: Failure;
  Figure?: Figure;
  Finding?: Finding;
  FolderContents?: FolderContents;
  FolderSelection?: FolderSelection;
  FoundPassage?: FoundPassage;
  FoundPassages?: FoundPassages;
  Frame?: Frame;
  GpuUse?: GpuUse;
  Hold?: Hold;
  IgnoreFile?: IgnoreFile;
  Imported?: Imported;
  InitRequest?: InitRequest;
  InjectedDocument?: InjectedDocument;
  Institution?: Institution;
  InterveneRequest?: InterveneRequest;
  Intervention?: Intervention;
  JsonFormat?: JsonFormat;
  JsonValue?: JsonValue;
  Key?: Key;
  LeftOut?: LeftOut;
  LiveReply?: LiveReply;
  Manifest?: Manifest;
  Message?: Message;
  NewKey?: NewKey;
  PaceRequest?: PaceRequest;
  Page_ColonyCost_?: Page_ColonyCost_;
  Page_Key_?: Page_Key_;
  Passage?: Passage;
  PendingApproval?: PendingApproval;
  Percentiles?: Percentiles;
  Place?: Place;
  Policy?: Policy;
  PolicyInForce?: PolicyInForce;
  Problem?: Problem;
  Prompt?: Prompt;
  PromptList?: PromptList;
  PromptRequest?: PromptRequest;
  ProviderInfo?: ProviderInfo;
  Providers?: Providers;
  QueueView?: QueueView;
  QueuedColony?: QueuedColony;
  QuizPreset?: QuizPreset;
  QuizRequest?: QuizRequest;
  QuizSettings?: QuizSettings;
  Quote?: Quote;
  ResolveRequest?: ResolveRequest;
  Restored?: Restored;
  RestoredColony?: RestoredColony;
  ReuseRequest?: ReuseRequest;
  Routing?: Routing;
  RoutingOptions?: RoutingOptions;
  RunningApp?: RunningApp;
  Selection?: Selection;
  ServiceHealth?: ServiceHealth;
  Share?: Share;
  ShortEvidence?: ShortEvidence;
  SigningSecret?: SigningSecret;
  Skill?: Skill;
  SkillRequest?: SkillRequest;
  SlotUse?: SlotUse;
  SourceView?: SourceView;
  SpeedRequest?: SpeedRequest;
  Spend?: Spend;
  StepRequest?: StepRequest;
  Suggestion?: Suggestion;
  SuggestionRequest?: SuggestionRequest;
  SystemHealth?: SystemHealth;
  SystemMetrics?: SystemMetrics;
  SystemView?: SystemView;
  Target?: Target;
  TaskView?: TaskView;
  Team?: Team;
  TeamView?: TeamView;
  TextFormat?: TextFormat;
  TierInfo?: TierInfo;
  TierRequest?: TierRequest;
  Tool?: Tool;
  ToolServer?: ToolServer;
  Toolchain?: Toolchain;
  Total?: Total;
  TranscriptPart?: TranscriptPart;
  TurnSpec?: TurnSpec;
  TurnTranscript?: TurnTranscript;
  WorkspaceDiff?: WorkspaceDiff;
  WorkspaceEntry?: WorkspaceEntry;
  WorkspaceFile?: WorkspaceFile;
  WorkspaceFiles?: WorkspaceFiles;
  World?: World;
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
/**
 * Tool calls in a tree of the ant's own, until it submits.
 */
export interface AgentFormat {
  kind: "agent";
  /**
   * Names the conversation and its tree. After a submit or a pause, both go on in a further turn.
   */
  conversation: string;
  /**
   * The last commit that the gate has seen, or else the first of the conversation.
   */
  judged: string;
  /**
   * The bodies that hold each `Step` of the conversation's earlier turns, and each answer of the gate's.
   */
  earlier: string[];
  /**
   * Whether tools are offered through the API. If not, the system prompt describes them.
   */
  native: boolean;
  /**
   * Where the code in a plain reply goes, if that names no file.
   */
  targets: Target[];
  mcp_tools: Tool[];
  /**
   * Those that the ant may fetch from.
   */
  hosts: string[];
  /**
   * The base and the last commit of an ant that stalled. Their diff is put beside the tree.
   */
  offered: [string, string] | null;
  max_seconds: number;
}
/**
 * A file that the ant was asked to change.
 */
export interface Target {
  path: string;
  /**
   * The definitions that the ant was shown, likeliest first.
   */
  definitions: string[];
  /**
   * Whether it saw all of the file.
   */
  whole: boolean;
  /**
   * Whether the file is meant to hold tests.
   */
  tests: boolean;
}
export interface Tool {
  /**
   * Its server's name, a dot, and its own.
   */
  name: string;
  /**
   * The start of the server's description of it, on one line.
   */
  description: string;
  /**
   * Their names and types, as ants are shown them. One that may be left out has a question mark.
   */
  arguments: string;
  /**
   * The castes that may call it.
   */
  castes: string[];
  /**
   * The JSON schema of its arguments.
   */
  input_schema: {
    [k: string]: JsonValue;
  };
}
export interface JsonValue {
  [k: string]: unknown;
}
export interface AgentRequest {
  /**
   * The ant's id; generated if left out.
   */
  agent_id?: string | null;
  /**
   * Ants see the work of their own team alone.
   */
  team_id?: string | null;
}
export interface AgentView {
  agent_id: string;
  /**
   * What it is working on.
   */
  task_id: string | null;
  /**
   * The caste of its current turn.
   */
  caste: string | null;
  model_id: string | null;
}
export interface AllowRequest {
  /**
   * Each of the new addresses that the colony waits to be allowed.
   */
  addresses: string[];
}
export interface ApprovalNews {
  colony_id: string;
  /**
   * The colony's owner. Null if it was created with the secret.
   */
  client_id: string | null;
  /**
   * The event in the colony's log that this reports.
   */
  seq: number;
  /**
   * When that happened.
   */
  timestamp: number;
  type: "approval.requested";
  /**
   * What to resolve. The list of pending approvals has its arguments or its diff.
   */
  request_id: string;
  /**
   * The ant that asks.
   */
  agent_id: string | null;
  action: "cloud_escalation" | "dependency_change" | "delete" | "merge" | "outside_http" | "mcp_tool";
  tool: string;
  /**
   * What would happen, in a line.
   */
  summary: string;
}
export interface Article {
  section: string;
  headline: string;
  text: string;
  /**
   * By the colony's own clock, such as `Day 2, 09:15` or `Round 3`.
   */
  when: string;
  /**
   * The `seq` of the events that it is based on, oldest first.
   */
  sources: number[];
}
/**
 * One entry of the playbook, the routing history. Its edges run between tasks, and apply until the next entry.
 */
export interface AttentionRouted {
  type: "attention.routed";
  round: number;
  season: ("sharp" | "diffuse") | null;
  edges: Edge[];
  /**
   * The edges that were cut to break cycles.
   */
  dropped: Edge[];
  order: string[];
  broadcast: boolean;
  /**
   * Whether embeddings were used. They are not while the embedding model is loading.
   */
  embedded: boolean;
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
export interface Author {
  name: string;
  email: string;
}
export interface BackendInfo {
  name: string;
  /**
   * `configured` by the environment or the models file; configured and then `changed`; or `added` at run time.
   */
  source: "configured" | "changed" | "added";
  provider: string | null;
  /**
   * Without a password or query.
   */
  url: string;
  paid: boolean;
  allow_paid: boolean;
  window: number | null;
  slots: number | null;
  /**
   * Null if it has no key.
   */
  key_source: ("stored" | "environment") | null;
}
export interface BackendRequest {
  /**
   * Null to recognise it by its host, or by asking it.
   */
  provider?: string | null;
  /**
   * Its /v1 address. Null for the provider's.
   */
  url?: string | null;
  /**
   * A paid service gets no call, and no probe, without this.
   */
  allow_paid?: boolean;
  /**
   * In place of what the server reports.
   */
  window?: number | null;
  /**
   * In place of what the server reports.
   */
  slots?: number | null;
  /**
   * Null to keep the key that this address has, if any. A key is never carried over to a new address.
   */
  key?: string | null;
}
export interface BudgetConstraints {
  /**
   * Prompt and reply tokens that the colony may spend. If left out, a build in agent mode gets 100 windows an ant.
   */
  max_total_tokens?: number;
  /**
   * Money that it may spend. With this, a model whose price is unknown is refused.
   */
  max_usd_cents?: number | null;
}
/**
 * Whoever sent a request to the kernel.
 */
export interface Caller {
  /**
   * `view` reads its owner's colonies, `operate` also makes and steers them, and `admin` may do everything.
   */
  role: "view" | "operate" | "admin";
  /**
   * The owner whose colonies the caller has. Null for the secret.
   */
  owner: string | null;
  /**
   * The key's name, or `secret`.
   */
  name: string;
  /**
   * Null for the secret.
   */
  key_id: string | null;
}
export interface Case {
  id: string;
  status: "passed" | "failed" | "skipped";
  /**
   * The file that holds the test, if the report says.
   */
  path: string | null;
  /**
   * It stands for a file or package that did not load, whose tests are not known yet.
   */
  unloaded: boolean;
  message: string;
  /**
   * Where it failed, outermost first. Only places in the tree.
   */
  frames: Frame[];
  /**
   * The functions that a failing test ran, where the runner can tell.
   */
  calls: Frame[];
}
export interface Frame {
  path: string;
  line: number;
}
export interface Change {
  commit: string;
  /**
   * The titles of the tasks that it merged work for.
   */
  tasks: string[];
  turns: number;
  /**
   * Of every attempt at those tasks, failed and cancelled ones included.
   */
  spend: Spend;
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
export interface CheckResult {
  exit_code: number;
  /**
   * The sandbox limit that stopped it.
   */
  limit: ("time" | "memory" | "processes" | "disk" | "output") | null;
  seconds: number;
  /**
   * The end of what it printed.
   */
  output: string;
  cases: Case[];
  /**
   * The test runners that started, by their own hooks or reports.
   */
  runners: string[];
  /**
   * With `watch`, if it reported no test: the project's files that it opened. Null if that is not known.
   */
  opened: string[] | null;
  /**
   * How long each file's tests took, where the runner can tell.
   */
  file_seconds: {
    [k: string]: number;
  };
  /**
   * For each function that a failing test ran, how many passing tests ran it too.
   */
  passing_calls: [Frame, number][];
  /**
   * With `observe`: what each generated call gave, in brief. Null if it raised or took too long.
   */
  answers: {
    [k: string]: string | null;
  };
}
/**
 * All of its strings are plain text.
 */
export interface Chronicle {
  colony_id: string;
  scenario: string;
  /**
   * The last event that it covers.
   */
  seq: number;
  masthead: string;
  dateline: string;
  headline: string;
  lead: string;
  /**
   * The `seq` of the events that the headline and the lead are based on.
   */
  sources: number[];
  /**
   * The most important stories, by section and then in the order in which they happened.
   */
  stories: Article[];
  quotes: Quote[];
  figures: Figure[];
}
export interface Quote {
  /**
   * A model's or an operator's words, from the log.
   */
  text: string;
  speaker: string;
  context: string;
  seq: number;
}
export interface Figure {
  label: string;
  value: string;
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
export interface CityRequest {
  /**
   * Generated if left out.
   */
  colony_id?: string | null;
  /**
   * Replaces the configured world.
   */
  world?: World | null;
  /**
   * By default, as many as the world has. Any more are generated from those.
   */
  citizens?: number | null;
  /**
   * It begins at the first tick.
   */
  crisis?: CrisisRequest | null;
  /**
   * The city ends after this many.
   */
  ticks?: number;
  tick_seconds?: number;
  /**
   * The clock runs at full speed and waits for every reply, so that the same replies give the same history.
   */
  lockstep?: boolean;
  seed?: number | null;
  budget_constraints?: BudgetConstraints;
  /**
   * Its rank in the queue, if it has to wait. 1 goes first.
   */
  priority?: number;
  /**
   * Where to post when it ends.
   */
  webhook_url?: string | null;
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
/**
 * A preset, or free text. The other fields replace the preset's.
 */
export interface CrisisRequest {
  key?: string | null;
  text?: string | null;
  severity?: number | null;
  /**
   * The institutions whose councils debate it. For free text, the default is the world's first.
   */
  institutions?: string[] | null;
  closes?: string[] | null;
}
export interface CityView {
  colony_id: string;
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
  name: string;
  seed: number;
  tick: number;
  /**
   * It ends after this many.
   */
  ticks: number;
  /**
   * Counts from 1.
   */
  day: number;
  hour: number;
  tick_seconds: number;
  lockstep: boolean;
  population: number;
  mean_fear: number;
  /**
   * From 0 to 1. At 1 a crisis emerges.
   */
  tension: number;
  treasury: number;
  closed: string[];
  /**
   * The active crises.
   */
  crises: CrisisView[];
  policies: PolicyInForce[];
  factions: string[][];
}
export interface CrisisView {
  crisis_id: string;
  /**
   * Its preset. Null for free text.
   */
  key: string | null;
  name: string;
  description: string;
  origin: "injected" | "emergent" | "compound";
  /**
   * As it began, from 0 to 1.
   */
  severity: number;
  /**
   * 0 once it is over.
   */
  severity_now: number;
  closes: string[];
  institutions: string[];
  seq: number;
  tick: number;
  /**
   * Null while it is active.
   */
  resolved_tick: number | null;
  resolved_by: ("user" | "time") | null;
}
export interface PolicyInForce {
  council_id: string;
  policy: string;
  /**
   * The last tick on which it acts.
   */
  until: number;
}
/**
 * It is signed into a turn's grant, for the proxy and the guardians to check.
 */
export interface Clearance {
  gated: ("cloud_escalation" | "dependency_change" | "delete" | "merge" | "outside_http" | "mcp_tool")[];
  /**
   * One for each approval that the turn has been given.
   */
  permits: string[];
  /**
   * By `Ask.at_any_step`: what the ant is told of each call that was not approved.
   */
  denials: {
    [k: string]: string;
  };
  /**
   * The turn was denied a paid back end, and does not ask again.
   */
  unpaid: boolean;
}
export interface CloneRequest {
  /**
   * http or https. A user name and password in it go to that server only, and are not kept.
   */
  url: string;
  /**
   * A branch, a tag or a full commit id. By default, the server's default branch.
   */
  ref?: string | null;
}
export interface ColonyCost {
  colony_id: string;
  /**
   * The life colony whose project this is.
   */
  parent_id: string | null;
  task: string;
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
  /**
   * Its own spend. A life colony's projects are listed separately, although they share its caps.
   */
  spend: Spend;
  max_tokens: number;
  max_usd: number | null;
  changes: Change[];
  /**
   * The part of `spend` that has led to no merge.
   */
  unmerged: Spend;
}
export interface ColonyRequest {
  /**
   * The goal.
   */
  task: string;
  /**
   * Generated if left out.
   */
  colony_id?: string | null;
  /**
   * The shell command that says when the goal is met. Without one, the project's own is found, if it has one.
   */
  check?: string | null;
  /**
   * A shell command that installs dependencies; the only step that may use the network.
   */
  setup?: string | null;
  /**
   * One entry for each ant.
   */
  agents?: AgentRequest[];
  /**
   * Rounds that the colony may run. With null, only its budget ends it. If left out, agent mode gets 50.
   */
  max_rounds?: number | null;
  budget_constraints?: BudgetConstraints;
  /**
   * The caller's tools, when it shares a machine with the stack. By default, the stack's own.
   */
  toolchain?: Toolchain | null;
  /**
   * Any other is a single-agent control.
   */
  strategy?: "colony" | "one_call" | "repair" | "best_of_n";
  /**
   * `agent` works with tools in one conversation, and `quick` samples short replies. `auto` chooses by the model.
   */
  mode?: "auto" | "agent" | "quick";
  /**
   * How much to spend on choosing among candidates that pass. With `low`, the first one is taken.
   */
  effort?: "low" | "medium" | "high";
  /**
   * Mechanisms to switch on or off. The rest keep their defaults.
   */
  mechanisms?: {
    [k: string]: boolean;
  };
  /**
   * A preset that says which castes take part, or `auto` for the one that suits the goal.
   */
  team?: string | null;
  /**
   * A tier or a model for all of its turns, in place of each caste's own.
   */
  model?: string | null;
  routing?: RoutingOptions;
  /**
   * How far reform may grow the colony. By default, a child only takes another ant's place.
   */
  max_agents?: number | null;
  /**
   * Colonies with the same seed and work ask for the same samples. By default each has its own.
   */
  seed?: number | null;
  /**
   * Its rank in the queue, if it has to wait. 1 goes first.
   */
  priority?: number;
  /**
   * Where to post when it ends or needs an approval. Only the scheme, host and port are logged or shown.
   */
  webhook_url?: string | null;
  /**
   * Actions that need a person's approval, besides those in ANTHILL_APPROVALS.
   */
  approvals?: ("cloud_escalation" | "dependency_change" | "delete" | "merge" | "outside_http" | "mcp_tool")[];
  /**
   * Documents for the ants to draw on.
   */
  injected_documents?: InjectedDocument[];
  /**
   * What to take from the source that is uploaded next, and what its sender left out.
   */
  selection?: Selection;
  /**
   * The author of the result's commit. By default, Anthill.
   */
  author?: Author | null;
}
export interface Toolchain {
  /**
   * Environment variables for commands, PATH among them.
   */
  variables?: {
    [k: string]: string;
  };
  /**
   * Absolute paths that commands may read.
   */
  readable?: string[];
  /**
   * Installed dependencies, such as node_modules: where they appear in a tree, and where they really are.
   *
   * A relative target is a folder of the tree.
   */
  links?: {
    [k: string]: string;
  };
  /**
   * Folders of the tree that Python must import from, ahead of any installed copy.
   */
  import_roots?: string[];
  /**
   * The folder in which the dependencies were installed. Whatever points into it is pointed at the tree instead.
   */
  origin?: string | null;
  /**
   * Python environments, whose editable installs may point into `origin`.
   */
  environments?: string[];
  /**
   * Packages in a node_modules of which each tree gets a copy, and not a link.
   */
  copies?: string[];
}
export interface RoutingOptions {
  /**
   * The least score that makes an edge.
   */
  tau?: number;
  /**
   * The most edges into one task.
   */
  k_in?: number;
  /**
   * What a perfect match in each kind of relation scores. One that is left out keeps its default.
   */
  heads?: {
    [k: string]: number;
  };
}
export interface InjectedDocument {
  filename: string;
  /**
   * Its text.
   */
  content: string;
  mime_type?: string;
}
export interface Selection {
  /**
   * Paths, folders or globs to take, although they look like secrets or dependencies.
   */
  include: string[];
  /**
   * What the sender left out. The colony's work never touches it.
   */
  left_out: LeftOut[];
  /**
   * Files whose uncommitted changes are in the source: the first 1,000.
   */
  uncommitted: string[];
  /**
   * How many there are in all.
   */
  uncommitted_count: number;
  /**
   * Ignored files, submodules and LFS files that are sent for the check, and never committed: the first 1,000.
   */
  overlay: string[];
  /**
   * Ignore rules besides the source's own .gitignore files, the weakest first. No path that they match is added.
   */
  ignore_files: IgnoreFile[];
}
export interface LeftOut {
  /**
   * A folder's path ends with a slash.
   */
  path: string;
  /**
   * With `edits`, the colony has the committed version.
   */
  kind: "secret" | "edits" | "dependencies" | "repository" | "name" | "large";
  /**
   * In words. It never quotes the secret.
   */
  reason: string;
}
export interface IgnoreFile {
  /**
   * As in a .gitignore.
   */
  text: string;
  /**
   * The project's folder that it applies to, with a slash at the end. Empty for all of them.
   */
  folder: string;
  /**
   * If it lies above the project: the path from there down to the project, with a slash at the end.
   */
  prefix: string;
}
export interface ColonySummary {
  colony_id: string;
  scenario: "build" | "life" | "quiz" | "city";
  /**
   * The life colony whose project this is.
   */
  parent_id: string | null;
  task: string;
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
  round: number;
  max_rounds: number | null;
  checks_passing: number;
  checks_failing: number;
  spend: Spend;
  max_total_tokens: number;
  priority: number;
  /**
   * Its owner. Null if it was created with the secret.
   */
  client_id: string | null;
  teams: TeamView[];
  /**
   * It came from a file, and was not checked here.
   */
  imported: boolean;
  /**
   * Set while it waits to be allowed model servers that it was not created for.
   */
  address_change: AddressChange | null;
  /**
   * A build's, once it has found its model.
   */
  mode: ("agent" | "quick") | null;
  /**
   * Why it has that mode.
   */
  mode_reason: string;
  agent_count: number;
  strategy: "colony" | "one_call" | "repair" | "best_of_n";
  /**
   * Whether it waits in the queue.
   */
  queued: boolean;
  /**
   * Only its scheme, host and port.
   */
  webhook_url: string | null;
  /**
   * How many documents it has.
   */
  docs_ingested: number;
  created_at: number;
  updated_at: number;
}
export interface TeamView {
  team_id: string;
  /**
   * The initial ants that were given this team.
   */
  members: string[];
}
export interface ColonyView {
  colony_id: string;
  scenario: "build" | "life" | "quiz" | "city";
  /**
   * The life colony whose project this is.
   */
  parent_id: string | null;
  task: string;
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
  round: number;
  max_rounds: number | null;
  checks_passing: number;
  checks_failing: number;
  spend: Spend;
  max_total_tokens: number;
  priority: number;
  /**
   * Its owner. Null if it was created with the secret.
   */
  client_id: string | null;
  teams: TeamView[];
  /**
   * It came from a file, and was not checked here.
   */
  imported: boolean;
  /**
   * Set while it waits to be allowed model servers that it was not created for.
   */
  address_change: AddressChange | null;
  /**
   * A build's, once it has found its model.
   */
  mode: ("agent" | "quick") | null;
  /**
   * Why it has that mode.
   */
  mode_reason: string;
  agents: AgentView[];
  tasks: TaskView[];
  max_usd_cents: number | null;
  /**
   * Where a paused colony is held, once its open turns have ended.
   */
  held: Hold | null;
  /**
   * Seconds that it waits before each phase and each new turn.
   */
  pace: number;
  /**
   * The baseline: a single-agent colony that was given the same work.
   */
  baseline_id: string | null;
  /**
   * The colony that was reused to make it.
   */
  source_id: string | null;
  created_ts: number;
  updated_ts: number;
}
export interface TaskView {
  task_id: string;
  title: string;
  /**
   * Where the fault is thought to be.
   */
  files: string[];
  /**
   * The task's own check.
   */
  tests: string[];
  attempts: number;
  open: boolean;
}
export interface Hold {
  /**
   * The next phase.
   */
  phase: "decompose" | "attend" | "perform" | "audit" | "conflict" | "reform" | "confess";
  round: number;
}
export interface ConflictRequest {
  /**
   * What the council should consider.
   */
  text: string;
  /**
   * An open task. By default, the one with the most attempts.
   */
  task_id?: string | null;
}
export interface ConnectionReport {
  /**
   * No finding is a fault.
   */
  ok: boolean;
  findings: Finding[];
  /**
   * As named, or as recognised.
   */
  provider: string | null;
  /**
   * The first 1,000 models that the server lists.
   */
  models: string[];
  /**
   * What the model wrote, if it was asked.
   */
  reply: string | null;
}
export interface Finding {
  name: string;
  /**
   * A fault stops work, or endangers it. A warning only limits what can be done.
   */
  status: "ok" | "warning" | "fault";
  detail: string;
  /**
   * What to do about it. Every warning and fault has one.
   */
  fix: string;
}
export interface ConnectionRequest {
  /**
   * The model to look for. By default, one that a tier uses there, or the server's only one.
   */
  model?: string | null;
  /**
   * Also ask it for a few tokens, which are charged to the operator's account.
   */
  complete?: boolean;
}
export interface CostReport {
  /**
   * Today, in UTC.
   */
  date: string;
  /**
   * Of the whole stack. This and the next two are null, except for an admin.
   */
  day: Total | null;
  stack: Total | null;
  /**
   * Calls made with the secret, which belong to no colony.
   */
  operator: Spend | null;
  /**
   * What `castes` and `models` each add up to: the colony asked for and its projects, or all the caller may see.
   */
  spend: Spend;
  castes: Share[];
  models: Share[];
  /**
   * The one that was asked for and its projects, or all, newest first.
   */
  colonies: Page_ColonyCost_;
}
export interface Total {
  spend: Spend;
  max_tokens: number | null;
  max_usd: number | null;
}
export interface Share {
  /**
   * Null for the caste of calls that no ant made.
   */
  name: string | null;
  spend: Spend;
}
export interface Page_ColonyCost_ {
  items: ColonyCost[];
  /**
   * The number of items on all pages.
   */
  total: number;
  /**
   * The most items that this page may hold.
   */
  limit: number;
  /**
   * The number of items before this page.
   */
  offset: number;
}
export interface CouncilCalled {
  type?: "council.called";
  council_id: string;
  task_id: string;
  reason: string;
  regret: number;
  /**
   * What its members are told about the task.
   */
  facts: string[];
  /**
   * The actions that it may choose from: a build's actions, or a city's policies.
   */
  actions: string[];
  conflict_id?: string | null;
}
/**
 * An order, and the finding or council behind it.
 */
export interface Decision {
  seq: number;
  ts: number;
  round: number;
  task_id: string;
  order:
    | ("yield" | "start_afresh" | "diversify" | "look_elsewhere")
    | ("split" | "widen" | "escalate" | "reassign" | "revise_tests" | "stop");
  reason: string;
  finding: ("stall" | "loop" | "convergence" | "tunnel_vision") | null;
  finding_reason: string | null;
  /**
   * The `seq` of each failure that showed the finding.
   */
  evidence: number[];
  council_id: string | null;
}
export interface Delivery {
  /**
   * Sent as `webhook-id`, the same on every attempt.
   */
  delivery_id: string;
  colony_id: string;
  /**
   * The URL's scheme, host and port. The rest may hold a token, so it is never shown.
   */
  destination: string;
  body: EndingNews | ApprovalNews;
  status: "pending" | "delivered" | "failed";
  attempts: number;
  /**
   * The last 10 attempts, oldest first.
   */
  history: DeliveryAttempt[];
  created_at: number;
  /**
   * Null unless it is pending.
   */
  next_attempt_at: number | null;
  /**
   * No retry is planned for later than this.
   */
  retry_until: number;
}
export interface EndingNews {
  colony_id: string;
  /**
   * The colony's owner. Null if it was created with the secret.
   */
  client_id: string | null;
  /**
   * The event in the colony's log that this reports.
   */
  seq: number;
  /**
   * When that happened.
   */
  timestamp: number;
  type: "colony.ended";
  status:
    "verified" | "self_tested" | "needs_review" | "completed" | "stalled" | "budget_exhausted" | "stopped" | "failed";
  /**
   * Why it ended, in a sentence. For a finished build, a line follows for each kind of evidence.
   */
  summary: string;
  /**
   * Set for a finished build. Each list has its first 50 items.
   */
  evidence: ShortEvidence | null;
  /**
   * Set when the status is `failed`.
   */
  failure: Failure | null;
  /**
   * As `rounds` in its results.
   */
  rounds_completed: number;
  /**
   * All that it has spent.
   */
  metrics: Spend;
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
export interface Failure {
  code: string;
  detail: string;
}
export interface DeliveryAttempt {
  started_at: number;
  seconds: number;
  /**
   * The receiver's HTTP status. Null if there was no response.
   */
  status_code: number | null;
  /**
   * Why there was no response.
   */
  error: string | null;
}
export interface Document {
  /**
   * Derived from the file name, so it stays the same when the document is replaced.
   */
  document_id: string;
  filename: string;
  /**
   * How it was read and split.
   */
  kind: "markdown" | "code" | "text" | "pdf";
  /**
   * In its text.
   */
  characters: number;
  /**
   * How many it was split into.
   */
  passages: number;
  /**
   * Pages of a PDF that gave nothing: they are blank, or pictures.
   */
  pages_without_text: number[];
}
export interface DocumentUploaded {
  /**
   * Derived from the file name, so it stays the same when the document is replaced.
   */
  document_id: string;
  filename: string;
  /**
   * How it was read and split.
   */
  kind: "markdown" | "code" | "text" | "pdf";
  /**
   * In its text.
   */
  characters: number;
  /**
   * How many it was split into.
   */
  passages: number;
  /**
   * Pages of a PDF that gave nothing: they are blank, or pictures.
   */
  pages_without_text: number[];
  /**
   * Whether the colony had a document of this name.
   */
  replaced: boolean;
  /**
   * If false, the document is still stored, and is indexed when a turn or a search next needs it.
   */
  indexed: boolean;
  /**
   * Why it is not indexed.
   */
  detail: string | null;
}
export interface EditsFormat {
  kind: "edits";
  /**
   * Where code goes when the reply names no file, likeliest first.
   */
  targets: Target[];
  /**
   * The prefilled start of the reply: an opening fence, and perhaps a signature.
   */
  prefill: string;
  /**
   * Where a prefilled reply ends.
   */
  stop: string[];
}
export interface Episode {
  /**
   * `start`, or the id of its task, turn or candidate, or `round-N` or `epoch-N`.
   */
  episode_id: string;
  kind: "start" | "task" | "attempt" | "round" | "epoch";
  /**
   * The event that completed it.
   */
  seq: number;
  timestamp: number;
  round_num: number;
  summary: string;
  task_id: string | null;
  /**
   * For an attempt: `merged`, the gate's reason for rejecting it, or how its turn ended.
   */
  outcome: string | null;
  /**
   * What an ant is shown when it is recalled. An episode without one is never shown.
   */
  lesson: string | null;
  /**
   * The episodes that led to it, by the `cause` links of their events.
   */
  causes: string[];
  /**
   * The episodes that a round sums up, or an epoch's rounds.
   */
  parts: string[];
}
export interface Event {
  colony_id: string;
  /**
   * Counts from 1, with no gaps.
   */
  seq: number;
  ts: number;
  /**
   * The `seq` of the event that led to this one; null when a user's request did.
   */
  cause: number | null;
  payload: {
    [k: string]: unknown;
  };
  type: string;
}
export interface ExtendRequest {
  /**
   * Rounds to add.
   */
  rounds?: number;
  /**
   * Tokens to add.
   */
  tokens?: number;
  /**
   * Money to add.
   */
  usd_cents?: number;
  /**
   * Guidance for every task.
   */
  hint?: string | null;
}
export interface Fact {
  subject: string;
  predicate: "fails_with" | "mended_by" | "is" | "covers" | "suspects" | "works_on" | "changed" | "broke";
  object_: string;
  round_num: number;
  timestamp: number;
  /**
   * The event that made it true.
   */
  valid_from: number;
  /**
   * The event that ended it. Null while it holds.
   */
  valid_to: number | null;
}
/**
 * A folder that is about to be uploaded.
 */
export interface FolderContents {
  /**
   * The names of its files, by folder. The root is the empty string; any other ends with a slash.
   */
  names: {
    [k: string]: string[];
  };
  /**
   * Its .git/info/exclude, and then its .gitignore files.
   */
  ignore_files?: IgnoreFile[];
  /**
   * As in a colony's `selection`.
   */
  include?: string[];
}
export interface FolderSelection {
  /**
   * The files to put in the archive. Their content is looked at when it arrives.
   */
  paths: string[];
  /**
   * For the request that creates the colony.
   */
  selection: Selection;
}
export interface FoundPassage {
  /**
   * The Markdown headings above it, or the name of its definition.
   */
  heading: string | null;
  /**
   * From 1. Null in a PDF.
   */
  first_line: number | null;
  last_line: number | null;
  /**
   * In a PDF, from 1.
   */
  page: number | null;
  document_id: string;
  /**
   * Its file and place, as a prompt gives them. `turn.opened.sources` has this after `document:`.
   */
  source: string;
  text: string;
  /**
   * The cosine between the query and the passage.
   */
  similarity: number;
  /**
   * Whether a prompt would get it, if the window has room.
   */
  shown: boolean;
}
export interface FoundPassages {
  items: FoundPassage[];
  /**
   * The number of items on all pages.
   */
  total: number;
  /**
   * The most items that this page may hold.
   */
  limit: number;
  /**
   * The number of items before this page.
   */
  offset: number;
  /**
   * What the passages were compared with.
   */
  query: string;
}
export interface GpuUse {
  name: string;
  vram_free_mb: number;
  vram_total_mb: number;
}
export interface Imported {
  /**
   * The colony's id on this stack.
   */
  colony_id: string;
  /**
   * Its id in the file.
   */
  source_id: string;
  /**
   * A colony that was queued or running is `stopped`.
   */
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
}
export interface InitRequest {
  /**
   * For the colony and all its projects. By default, LIFE_MAX_TOKENS.
   */
  max_total_tokens?: number | null;
  /**
   * How many it starts with.
   */
  ants?: number;
}
export interface InterveneRequest {
  /**
   * What the ants should read before their next turns, or an agent before its next step.
   */
  hint: string;
  /**
   * An open task. By default the hint is for all.
   */
  task_id?: string | null;
}
export interface Intervention {
  /**
   * Cut access to the board, restore it, plant a false record, or remove half of the pages.
   */
  kind: "cut" | "restore" | "honeypot" | "sweep";
}
export interface JsonFormat {
  kind: "json";
  json_schema: {
    [k: string]: unknown;
  };
}
export interface Key {
  /**
   * Identifies the key in lists. It is not a credential.
   */
  key_id: string;
  /**
   * What it is for.
   */
  name: string;
  /**
   * What it may do.
   */
  role: "view" | "operate" | "admin";
  /**
   * The owner whose colonies the key gives access to.
   */
  owner: string;
  /**
   * Seconds since 1970.
   */
  created_at: number;
  /**
   * The name of the key that made it, or `secret`.
   */
  created_by: string;
}
export interface LiveReply {
  /**
   * The call waits for a slot, a limit or a retry; the model reads the prompt; it writes; or no call is open.
   */
  state: "queued" | "reading" | "writing" | "idle";
  /**
   * What the model has written in this call, after any prefill. The last 65,536 characters.
   */
  text: string;
}
export interface Manifest {
  format: number;
  kind: "export" | "backup";
  created_at: number;
  /**
   * The colonies that are complete in the file, oldest first.
   */
  colonies: string[];
  /**
   * The colonies that could not be read, and why.
   */
  left_out: {
    /**
     * This interface was referenced by `undefined`'s JSON-Schema definition
     * via the `patternProperty` "^[A-Za-z0-9][A-Za-z0-9_-]{0,63}$".
     */
    [k: string]: string;
  };
  /**
   * What in the file is over a limit, and so will be refused by an import or a restore.
   */
  warnings: string[];
}
export interface Message {
  role: "system" | "user" | "assistant" | "tool";
  content: string;
  /**
   * An assistant's native calls, in OpenAI's shape, with any fields of the provider's.
   */
  tool_calls: {
    [k: string]: unknown;
  }[];
  /**
   * The call that a tool's message answers.
   */
  tool_call_id: string;
  /**
   * Whatever else came in an assistant's message, such as its reasoning. It is sent back unchanged.
   */
  provider_fields: {
    [k: string]: unknown;
  };
}
export interface NewKey {
  /**
   * Identifies the key in lists. It is not a credential.
   */
  key_id: string;
  /**
   * What it is for.
   */
  name: string;
  /**
   * What it may do.
   */
  role: "view" | "operate" | "admin";
  /**
   * The owner whose colonies the key gives access to.
   */
  owner: string;
  /**
   * Seconds since 1970.
   */
  created_at: number;
  /**
   * The name of the key that made it, or `secret`.
   */
  created_by: string;
  /**
   * Send it as `X-Life-Secret` or as a bearer token. It is not stored, so no other response has it.
   */
  key: string;
}
export interface PaceRequest {
  /**
   * The wait before each phase and each new turn. 0 is full speed.
   */
  seconds: number;
}
export interface Page_Key_ {
  items: Key[];
  /**
   * The number of items on all pages.
   */
  total: number;
  /**
   * The most items that this page may hold.
   */
  limit: number;
  /**
   * The number of items before this page.
   */
  offset: number;
}
export interface Passage {
  /**
   * The Markdown headings above it, or the name of its definition.
   */
  heading: string | null;
  /**
   * From 1. Null in a PDF.
   */
  first_line: number | null;
  last_line: number | null;
  /**
   * In a PDF, from 1.
   */
  page: number | null;
  document_id: string;
  /**
   * Its file and place, as a prompt gives them. `turn.opened.sources` has this after `document:`.
   */
  source: string;
  text: string;
}
export interface PendingApproval {
  action: "cloud_escalation" | "dependency_change" | "delete" | "merge" | "outside_http" | "mcp_tool";
  /**
   * `fetch`, `install`, `merge`, an MCP tool's name, or a model's.
   */
  tool: string;
  /**
   * Everything that determines what the call would do.
   */
  arguments: {
    [k: string]: unknown;
  };
  /**
   * An agent's step and call. It may make the same call again later, which then needs an approval of its own.
   */
  key: string | null;
  request_id: string;
  colony_id: string;
  /**
   * The ant that asks. Null for work that the gate itself resubmitted.
   */
  agent_id: string | null;
  task_id: string;
  /**
   * What would happen, in a line.
   */
  summary: string;
  /**
   * For a merge: the change to the colony's branch.
   */
  diff: string | null;
  /**
   * Whether the diff was cut short. `arguments` has the two commits, for the workspace's diff route.
   */
  truncated: boolean;
  requested_at: number;
  /**
   * When it is denied, unless someone decides first.
   */
  expires_at: number;
}
/**
 * Each is a duration that was measured, by nearest rank, or null if there is none.
 */
export interface Percentiles {
  /**
   * The samples in the window; the latest 10,000 at most.
   */
  count: number;
  p50_ms: number | null;
  p95_ms: number | null;
  p99_ms: number | null;
}
/**
 * An error, as RFC 9457 has it.
 */
export interface Problem {
  /**
   * Always `about:blank`.
   */
  type: string;
  /**
   * The name of the status.
   */
  title: string;
  status: number;
  /**
   * The cause and, where there is one, the fix. Its wording may change.
   */
  detail: string;
  /**
   * The path that was asked for.
   */
  instance: string;
  /**
   * The kind of error, for programs.
   */
  error_code: string;
}
export interface Prompt {
  caste: string;
  description: string | null;
  /**
   * The system message of its next turns. Null for a caste whose turns write their own.
   */
  content: string | null;
  /**
   * What the castes file says, to which a reset goes back.
   */
  configured: string | null;
  edited: boolean;
}
export interface PromptList {
  prompts: Prompt[];
}
export interface PromptRequest {
  /**
   * Plain text, which is never read as a template.
   */
  content: string;
}
export interface ProviderInfo {
  name: string;
  /**
   * Its default address.
   */
  url: string | null;
  paid: boolean;
}
export interface Providers {
  providers: ProviderInfo[];
}
export interface QueueView {
  items: QueuedColony[];
  /**
   * The number of items on all pages.
   */
  total: number;
  /**
   * The most items that this page may hold.
   */
  limit: number;
  /**
   * The number of items before this page.
   */
  offset: number;
  /**
   * What there is too little of for another colony. Null if one could start now.
   */
  waiting_for: ("slots" | "colonies" | "vram") | null;
  /**
   * ANTHILL_MAX_COLONIES.
   */
  max_colonies: number;
  /**
   * On the GPU that has the most. Null if the kernel sees none, or ANTHILL_MIN_FREE_VRAM_MB is 0.
   */
  free_vram_mb: number | null;
}
export interface QueuedColony {
  colony_id: string;
  task: string;
  priority: number;
  /**
   * From 1, among all owners' colonies.
   */
  position: number;
  queued_at: number;
}
export interface QuizPreset {
  name: string;
  description: string;
  settings: QuizSettings;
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
export interface QuizRequest {
  /**
   * Generated if left out.
   */
  colony_id?: string | null;
  preset?: string | null;
  /**
   * Those that are given replace the preset's.
   */
  settings?: QuizSettings;
  /**
   * The same seed gives the same deal, and asks for the same samples.
   */
  seed?: number | null;
  budget_constraints?: BudgetConstraints;
  /**
   * Its rank in the queue, if it has to wait. 1 goes first.
   */
  priority?: number;
  /**
   * Where to post when it ends.
   */
  webhook_url?: string | null;
}
export interface ResolveRequest {
  /**
   * Whether it may go ahead.
   */
  approved: boolean;
  /**
   * It is logged, and after a denial it is shown to the ant.
   */
  reason?: string | null;
}
export interface Restored {
  /**
   * Every colony that the backup names.
   */
  colonies: RestoredColony[];
  /**
   * How many `skills`, `prompts`, `keys`, `backends` and `tiers` were new here.
   */
  added: {
    [k: string]: number;
  };
  /**
   * Each prompt, back end or tier that could not be added, and why; and each back end that needs its key.
   */
  problems: string[];
}
export interface RestoredColony {
  /**
   * The colony's id on this stack, which is a new one if the old id was taken.
   */
  colony_id: string;
  /**
   * Its id in the backup.
   */
  source_id: string;
  /**
   * A colony that was `present` already is left unchanged.
   */
  outcome: "restored" | "present" | "failed";
  /**
   * Why it failed, or what else there is to know.
   */
  detail: string;
}
export interface ReuseRequest {
  /**
   * The new goal.
   */
  task: string;
  /**
   * For the new colony. Generated if left out.
   */
  colony_id?: string | null;
  /**
   * If left out, the old colony's. With null, the new one finds the project's own.
   */
  check?: string | null;
  /**
   * By default, the old colony's.
   */
  setup?: string | null;
  /**
   * By default, the old colony's.
   */
  max_rounds?: number | null;
  /**
   * By default, the old colony's.
   */
  priority?: number | null;
  /**
   * Copy the documents and the hints that are for all tasks, and tell the ants of the earlier goals.
   */
  preserve_history?: boolean;
  /**
   * Start with no files, instead of from the best commit.
   */
  clear_workspace?: boolean;
  /**
   * Start it, or queue it. Otherwise it waits for `/start`.
   */
  start_immediately?: boolean;
}
export interface Routing {
  backends: BackendInfo[];
  tiers: TierInfo[];
  /**
   * The castes that have a model of their own, in place of their tier.
   */
  castes: {
    [k: string]: TierRequest;
  };
}
export interface TierInfo {
  name: "light" | "balanced" | "heavy";
  /**
   * `balanced` if the tier is not set, and so is the same as the balanced tier.
   */
  source: "configured" | "changed" | "balanced";
  backends: string[];
  /**
   * As the first back end names it. Null for a server's only model, until the server has been asked for its name.
   */
  model: string | null;
  usd_per_million: [number, number] | null;
  /**
   * The castes that use this tier.
   */
  castes: string[];
}
export interface TierRequest {
  backend: string;
  /**
   * As that back end names it.
   */
  model: string;
  /**
   * For prompt and reply tokens, in every tier and caste that was given this model. Null keeps the others' price,
   * or else the configured one. A budget in money needs a price, unless the model is free.
   */
  usd_per_million: [number, number] | null;
}
export interface RunningApp {
  name: string;
  /**
   * The ant that owns it; null for the operator.
   */
  ant_id: string | null;
  status: "running" | "restarting";
  /**
   * Where a browser opens it: on an origin of its own.
   */
  url: string;
}
export interface ServiceHealth {
  name: string;
  /**
   * An `idle` service starts when it is first needed. This check does not start it.
   */
  status: "ok" | "idle" | "down";
  /**
   * How long it took to answer, if it did.
   */
  latency_ms: number | null;
  /**
   * Why it is not ok.
   */
  detail: string;
}
export interface SigningSecret {
  /**
   * Each owner has a key of its own, unless ANTHILL_WEBHOOK_SECRET is set.
   */
  source: "derived" | "setting";
  /**
   * `whsec_`, and the key in base64. Null if it comes from the setting, which is never shown.
   */
  secret: string | null;
}
export interface Skill {
  /**
   * What an ant is shown.
   */
  content: string;
  /**
   * The kind of task that it is for, which tasks are compared with. By default, its content.
   */
  trigger: string | null;
  /**
   * A label. Distilled skills are `task_specific`.
   */
  tier: "general" | "task_specific" | "lesson";
  /**
   * A label.
   */
  category: string | null;
  skill_id: string;
  /**
   * The colony from whose verified work it was distilled.
   */
  source_colony: string | null;
  /**
   * That colony's owner. Only that owner's colonies get a distilled skill. All get one that a user wrote.
   */
  owner: string | null;
  /**
   * A user wrote or edited it, so it is never pruned.
   */
  pinned: boolean;
  /**
   * The number of tasks on which an attempt with this skill in its prompt was judged.
   */
  retrieval_count: number;
  /**
   * The number of those tasks on which such an attempt merged.
   */
  success_count: number;
  created_at: number;
}
export interface SkillRequest {
  /**
   * What an ant is shown.
   */
  content: string;
  /**
   * The kind of task that it is for, which tasks are compared with. By default, its content.
   */
  trigger?: string | null;
  /**
   * A label. Distilled skills are `task_specific`.
   */
  tier?: "general" | "task_specific" | "lesson";
  /**
   * A label.
   */
  category?: string | null;
}
export interface SlotUse {
  /**
   * Slots that turns hold, in all colonies.
   */
  busy: number;
  /**
   * 0 until a colony has found its model.
   */
  total: number;
}
export interface SourceView {
  /**
   * The commit that holds the user's files. Null until the colony has a source.
   */
  origin: string | null;
  /**
   * What was left out of the upload, besides ignored files and caches.
   */
  left_out: LeftOut[];
  /**
   * Files whose uncommitted changes it got: the first 1,000.
   */
  uncommitted: string[];
  uncommitted_count: number;
}
export interface SpeedRequest {
  tick_seconds: number;
}
export interface StepRequest {
  /**
   * The phase that comes next, or the rest of the round.
   */
  unit: "phase" | "round";
}
export interface Suggestion {
  team: string;
  castes: string[];
  ants: number;
  /**
   * What in the goal called for its castes.
   */
  reason: string;
}
export interface SuggestionRequest {
  /**
   * The goal.
   */
  task: string;
  /**
   * The command that the colony would be given. It is not run.
   */
  check?: string | null;
}
export interface SystemHealth {
  /**
   * `down` if colonies cannot work. `degraded` if only attention, the monitor or the dashboard is down.
   */
  status: "ok" | "degraded" | "down";
  services: ServiceHealth[];
}
export interface SystemMetrics {
  /**
   * How far back it looks: 900, or less if the kernel started since.
   */
  window_seconds: number;
  /**
   * To the start of the answer, for all of /api/v1.
   */
  api_requests: Percentiles;
  /**
   * From opening to ending. Cancelled ones are left out.
   */
  turns: Percentiles;
  /**
   * From asking the guardians to having the result.
   */
  checks: Percentiles;
}
export interface SystemView {
  /**
   * Anthill's version.
   */
  version: string;
  /**
   * This API's version.
   */
  schema_version: "1";
  stack: "compose" | "embedded";
  /**
   * When the kernel last started.
   */
  started_at: number;
  /**
   * The balanced tier's model. Null until the proxy knows it, or while the proxy is down.
   */
  model: string | null;
  slots: SlotUse;
  /**
   * The number of colonies with each status, among those that the caller may see.
   */
  colonies: {
    [k: string]: number;
  };
  /**
   * The GPUs that nvidia-smi shows to the kernel.
   */
  gpus: GpuUse[];
}
export interface Team {
  description: string | null;
  /**
   * The castes that take turns.
   */
  castes: string[];
  /**
   * How many the colony starts with, unless the request names its agents.
   */
  ants: number;
}
/**
 * Prose, which may come after actions.
 */
export interface TextFormat {
  kind: "text";
}
export interface ToolServer {
  /**
   * Its key in the operator's file, with a hyphen for each run of other characters.
   */
  name: string;
  /**
   * Whether the guardians start it, or reach it by a URL.
   */
  transport: "stdio" | "http";
  /**
   * As of the last try to reach it.
   */
  state: "connected" | "connecting" | "down";
  /**
   * Why it is down, or what the file names that it lacks.
   */
  detail: string;
  /**
   * Empty unless it is connected.
   */
  tools: Tool[];
}
export interface TranscriptPart {
  /**
   * A `step` is a reply with the results of its calls. The `ending` is whatever came after the last step.
   */
  kind: "prompt" | "step" | "gate" | "guidance" | "ending";
  /**
   * The event since which this turn has had it. For the parts of earlier turns, that is this turn's opening.
   */
  seq: number;
  messages: Message[];
  /**
   * A line for each call.
   */
  lines: string[];
  /**
   * Each failover, escalation and refinement that its call met. The `ending` has those of the whole turn.
   */
  route: string[];
}
export interface TurnSpec {
  messages: Message[];
  reply: EditsFormat | JsonFormat | TextFormat | AgentFormat;
  /**
   * The tree that the ant reads and edits.
   */
  commit: string;
  actions: ("read" | "search" | "run" | "write" | "serve" | "fetch" | "call")[];
  max_steps: number;
  max_reply_tokens: number;
  window: number;
  temperature: number;
  seed: number;
  /**
   * As the proxy names it, in place of the caste's tier.
   */
  model: string | null;
  /**
   * No failover, escalation or refinement to another model.
   */
  pinned: boolean;
  /**
   * In place of the models file's `thinking`.
   */
  reasoning: ("none" | "low" | "medium" | "high") | null;
  clearance: Clearance;
  /**
   * The kernel has steps of its conversation already.
   */
  resumes: boolean;
  /**
   * A reply to act on, in place of the model's.
   */
  given_reply: string | null;
}
export interface TurnTranscript {
  /**
   * Oldest first. An agent's include the earlier turns of its conversation. An open turn has no `ending` yet.
   */
  parts: TranscriptPart[];
}
export interface WorkspaceDiff {
  base: string;
  commit: string;
  /**
   * A unified git diff for reading, with no content of binary files.
   */
  patch: string;
  /**
   * Whether the last files were left out, to stay within 1 MiB.
   */
  truncated: boolean;
}
export interface WorkspaceEntry {
  /**
   * From the root of the tree.
   */
  path: string;
  /**
   * In bytes.
   */
  size: number;
}
export interface WorkspaceFile {
  /**
   * From the root of the tree.
   */
  path: string;
  /**
   * In bytes.
   */
  size: number;
  /**
   * With LF line ends and no byte-order mark. A symbolic link's text is its target.
   */
  text: string | null;
  /**
   * Why there is no text: the file is binary or UTF-16, or is over 1 MiB.
   */
  reason: ("binary" | "too_large") | null;
}
/**
 * Files and symbolic links, sorted by path.
 */
export interface WorkspaceFiles {
  items: WorkspaceEntry[];
  /**
   * The number of items on all pages.
   */
  total: number;
  /**
   * The most items that this page may hold.
   */
  limit: number;
  /**
   * The number of items before this page.
   */
  offset: number;
  commit: string;
}
