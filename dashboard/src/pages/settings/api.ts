/** What the settings routes give, as anthill/backends.py and the kernel's castes/prompts.py define it. */

import { useQuery } from "@tanstack/react-query";
import { path, send } from "../../api/http";
import { queries } from "../../api/queries";

export interface Provider {
  name: string;
  url: string | null;
  paid: boolean;
}

export interface Backend {
  name: string;
  source: "configured" | "changed" | "added";
  provider: string | null;
  url: string;
  paid: boolean;
  allow_paid: boolean;
  window: number | null;
  slots: number | null;
  key_source: "stored" | "environment" | null;
}

export interface Tier {
  name: "light" | "balanced" | "heavy";
  source: "configured" | "changed" | "balanced";
  backends: [string, ...string[]];
  model: string | null;
  usd_per_million: [number, number] | null;
  castes: string[];
}

export interface CasteModel {
  backend: string;
  model: string;
  usd_per_million: [number, number] | null;
}

export interface Routing {
  backends: Backend[];
  tiers: Tier[];
  /** Those that have a model of their own, in place of their tier. */
  castes: Record<string, CasteModel>;
}

export interface Finding {
  name: string;
  status: "ok" | "warning" | "fault";
  detail: string;
  fix: string;
}

export interface Report {
  ok: boolean;
  findings: Finding[];
  provider: string | null;
  models: string[];
  reply: string | null;
}

export interface Prompt {
  caste: string;
  description: string | null;
  content: string | null;
  configured: string | null;
  edited: boolean;
}

export const isOff = (backend: Backend): boolean => backend.paid && !backend.allow_paid;

export const test = (name: string, request: { model?: string; complete?: boolean } = {}) =>
  send<Report>("POST", path`/backends/${name}/test`, request);

/** Asks a back end what it serves, which costs nothing. Every change of settings asks again. */
export function useConnection(backend: Backend | undefined) {
  return useQuery({
    queryKey: ["connection", backend?.name, backend?.url, backend && isOff(backend)],
    queryFn: () => test(backend!.name),
    enabled: backend !== undefined && !isOff(backend),
    refetchOnWindowFocus: false,
    staleTime: 10_000,
  });
}

/** Resolves only once the removed back ends are off the page, or the refetch that follows would test them again. */
export async function removeBackends(route: string): Promise<void> {
  queries.setQueryData(["/routing"], await send<Routing>("DELETE", route));
  await queries.refetchQueries({ queryKey: ["/routing"] });
}

const TITLES = new Map([
  ["vllm", "vLLM"],
  ["ollama", "Ollama"],
  ["lmstudio", "LM Studio"],
  ["openai", "OpenAI"],
  ["openrouter", "OpenRouter"],
  ["dashscope", "DashScope"],
  ["gemini", "Gemini"],
  ["anthropic", "Anthropic"],
  ["generic", "OpenAI-compatible"],
]);

export const providerTitle = (name: string): string => TITLES.get(name) ?? name;
