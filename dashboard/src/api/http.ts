/** The kernel's API, through the dashboard's server. In an exported run, reads come from the file. */

import type { Page_Key_, Problem } from "./generated/kernel";
import { session, setSession } from "./session";

export class ApiError extends Error {
  constructor(
    message: string,
    readonly status: number,
    readonly code?: string,
  ) {
    super(message);
  }
}

let recorded: Map<string, unknown> | null = null;

export function readFrom(answers: Map<string, unknown>): void {
  recorded = answers;
}

export const isExport = (): boolean => recorded !== null;

/** A path in which every `${value}` stays one segment or one query value: path`/colonies/${id}`. */
export function path(parts: TemplateStringsArray, ...values: (string | number)[]): string {
  return String.raw(parts, ...values.map(encodeURIComponent));
}

export async function request(url: string, init: RequestInit = {}): Promise<Response> {
  const sent = session();
  const headers = { Authorization: `Bearer ${sent}`, ...init.headers };
  const response = await fetch(url, { ...init, headers }).catch((error: Error) => {
    if (error.name === "AbortError") throw error;
    throw new ApiError("Anthill is not answering. Start it with `anthill up` or `docker compose up`.", 0, "DOWN");
  });
  if (response.ok) return response;
  const problem: Partial<Problem> = await response.json().catch(() => ({}));
  if (problem.error_code === "SESSION_ENDED" && sent === session()) setSession(null, problem.detail);
  throw new ApiError(problem.detail ?? `Anthill answered ${response.status}.`, response.status, problem.error_code);
}

/** `route` lies under /api/v1. */
export async function get<T>(route: string, signal?: AbortSignal): Promise<T> {
  if (recorded === null) return (await request(`/api/v1${route}`, { signal })).json();
  if (!recorded.has(route)) throw new ApiError("This was not included in the exported file.", 404, "NOT_EXPORTED");
  return recorded.get(route) as T;
}

/** One page of any list. OpenAPI has no generics, so the other fields are taken from one instance. */
export type Paged<Item> = Omit<Page_Key_, "items"> & { items: Item[] };

/** A request built from a form. The compiler checks its field names, and the kernel checks its values. */
export type Fields<Request> = { [Name in keyof Request]: unknown };

export async function send<T = void>(method: "POST" | "PUT" | "DELETE", route: string, body?: unknown): Promise<T> {
  const json = { body: JSON.stringify(body), headers: { "Content-Type": "application/json" } };
  const response = await request(`/api/v1${route}`, { method, ...(body instanceof Blob ? { body } : json) });
  return response.status === 204 ? (undefined as T) : response.json();
}

export function save(file: Blob, name: string): void {
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(file), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

export async function download(route: string, name: string): Promise<void> {
  save(await (await request(`/api/v1${route}`)).blob(), name);
}
