/** Requests and labels that the settings cards share. */

import { useQuery } from "@tanstack/react-query";
import type { BackendInfo, ConnectionReport, ConnectionRequest, Routing } from "../../api/generated/kernel";
import { path, send } from "../../api/http";
import { queries } from "../../api/queries";

export const isOff = (backend: BackendInfo): boolean => backend.paid && !backend.allow_paid;

export const test = (name: string, request: ConnectionRequest = {}) =>
  send<ConnectionReport>("POST", path`/backends/${name}/test`, request);

/** Asks a back end what it serves, which costs nothing. Every change of settings asks again. */
export function useConnection(backend: BackendInfo | undefined) {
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
