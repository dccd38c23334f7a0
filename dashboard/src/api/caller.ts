/** The current session's role. The kernel enforces it; the page only uses it to hide what would be refused. */

import type { Caller } from "./generated/kernel";
import { isExport } from "./http";
import { useGet } from "./queries";

export type Role = Caller["role"];
/** From the least to the most privileged. */
export const ROLES: Role[] = ["view", "operate", "admin"];

/** Until the kernel has answered, and in an exported run, `role` is undefined and `may` is false. */
export function useCaller(every?: number): Partial<Caller> & { may: (role: Role) => boolean } {
  const { data } = useGet<Caller>(isExport() ? null : "/keys/self", { every });
  return { ...data, may: (role) => data !== undefined && ROLES.indexOf(data.role) >= ROLES.indexOf(role) };
}
