/** The token that the dashboard's server gave this browser. It is neither the stack's secret nor a key. */

import { useSyncExternalStore } from "react";

const KEY = "anthill.session";

export const session = (): string | null => localStorage.getItem(KEY);

let cause: string | undefined;

export function setSession(token: string | null, why?: string): void {
  cause = why;
  if (token === null) localStorage.removeItem(KEY);
  else localStorage.setItem(KEY, token);
  dispatchEvent(new Event("storage")); // the browser notifies other tabs itself
}

function onChange(notify: () => void): () => void {
  addEventListener("storage", notify);
  return () => removeEventListener("storage", notify);
}

export const useSession = (): string | null => useSyncExternalStore(onChange, session);

/** Why the last session ended, for the login page. */
export const useWhyEnded = (): string | undefined => useSyncExternalStore(onChange, () => cause);
