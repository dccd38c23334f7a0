/** The scene's types, derived from the kernel's records. The kernel folds the log; the page only applies its changes. */

import type * as records from "../api/generated/scene";

export type * from "../api/generated/scene";

export type Status = records.Colony["status"];
export type Phase = NonNullable<records.Colony["phase"]>;
export type Topic = records.Line["topic"];
export type Tone = records.Line["tone"];

type Table<Sent> = Exclude<keyof Sent, "colony">;

/** A colony just after one event. Each table is bounded: its oldest finished records are dropped. */
export type Scene<Sent extends records.Scene = records.Scene> = Pick<Sent, "colony"> & {
  [Name in Table<Sent>]: Map<string, Sent[Name][keyof Sent[Name]]>;
};
export type CityScene = Scene<records.CityScene>;
export type QuizScene = Scene<records.QuizScene>;

export type TableName = Table<Scene>;
type RecordIn<Records> = Records extends Map<string, infer One> ? One : never;

export type Snapshot = Pick<Scene, "colony"> & { [Name in TableName]: [string, RecordIn<Scene[Name]>][] };

/** What one event changed. A record that is null was dropped. */
export type Frame<Of extends Scene = Scene> = { seq: number; colony: Partial<Of["colony"]> } & {
  [Name in Table<Of>]?: Record<string, RecordIn<Of[Name]> | null>;
};

export type Selection = { kind: "ant" | "task" | "turn" | "event"; id: string };
