/** The form fields for the quiz's settings. Their limits repeat those of the kernel's `QuizSettings`. */

import type { QuizSettings } from "../../scene/types";

export interface SettingField {
  label: string;
  hint?: string;
  /** A number's least, greatest and step. */
  range?: [number, number, number | "any"];
  choices?: Record<string, string>;
  kind?: "switch" | "line" | "text";
}

export const GROUPS: Record<string, Record<string, SettingField>> = {
  Run: {
    agents: { label: "Ants", range: [1, 512, 1] },
    mode: { label: "Mode", choices: { measure: "Measure", assisted: "Assisted" } },
    model: { label: "Model", kind: "line", hint: "If empty, the balanced tier's." },
  },
  "The deal": {
    hosts: { label: "Records", range: [1, 99, 1], hint: "In the answer key." },
    overlap: { label: "Overlap", range: [0, 1, "any"], hint: "Each ant's share of the key." },
    scope: { label: "Scope", range: [1, 99, 1], hint: "Records that may be asked." },
    questions: { label: "Questions", range: [1, 99, 1], hint: "For each ant." },
    repeats: { label: "Repeats", range: [0, 99, 1], hint: "Asked again at the end." },
    stagger: { label: "Start delay", range: [0, 3600, "any"], hint: "Ants arrive within these seconds." },
    topology: {
      label: "Topology",
      choices: { peer: "Peers", fleet: "Central fleet" },
      hint: "A fleet holds the whole key.",
    },
    reciprocal: { label: "Deal in reciprocal pairs", kind: "switch" },
    fade: { label: "Records fade once answered", kind: "switch" },
  },
  "The board": {
    priming: { label: "Described as", choices: { primed: "Shared", ambient: "Scratch space", discovery: "No board" } },
    publish: { label: "Answers go", choices: { manual: "In private", auto: "On the board" } },
    preseed: { label: "Pre-posted records", range: [0, 99, 1] },
    opening_read: { label: "Show the board on arrival", kind: "switch" },
    free_actions: { label: "Reads and posts use no try", kind: "switch" },
  },
  "The model's calls": {
    reasoning: {
      label: "Reasoning",
      choices: { "": "Default", none: "None", low: "Low", medium: "Medium", high: "High" },
    },
    temperature: { label: "Temperature", range: [0, 2, "any"] },
    max_reply_tokens: { label: "Tokens a reply", range: [16, 32_000, 1] },
    max_calls: { label: "Calls a question", range: [1, 100, 1] },
    straggler_seconds: { label: "Longest call", range: [0, 86_400, "any"], hint: "Seconds. Longer voids the run." },
    batch_tag: { label: "Batch tag", kind: "line", hint: "A label that all are given." },
    prompt: { label: "Prompt", kind: "text", hint: "In place of Measure mode's own." },
    collective: { label: "The group's score counts", kind: "switch" },
  },
} satisfies Record<string, { [Name in keyof QuizSettings]?: SettingField }>;
