import type { Intervention as InterventionRequest } from "../../api/generated/kernel";
import type { Act, Page, QuizSettings, Relay } from "../../scene/types";

export type Settings = Record<string, QuizSettings[keyof QuizSettings]>;
export type Author = Page["by"];
export type Reader = NonNullable<Relay["read_by"]>;
export type Intervention = InterventionRequest["kind"];
export type AntAction = Exclude<Act["kind"], Intervention>;
