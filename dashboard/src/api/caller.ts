/** The current session's role. The kernel enforces it; the page only uses it to hide what would be refused. */

import { isExport } from "./http";
import { useGet } from "./queries";

export const ROLES = ["view", "operate", "admin"] as const;
export type Role = (typeof ROLES)[number];

interface Caller {
  role: Role;
  owner: string | null;
  name: string;
  /** Null if the secret logged in. */
  key_id: string | null;
}

/** Until the kernel has answered, and in an exported run, `role` is undefined and `may` is false. */
export function useCaller(every?: number): Partial<Caller> & { may: (role: Role) => boolean } {
  const { data } = useGet<Caller>(isExport() ? null : "/keys/self", { every });
  return { ...data, may: (role) => data !== undefined && ROLES.indexOf(data.role) >= ROLES.indexOf(role) };
}
