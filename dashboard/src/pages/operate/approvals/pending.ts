import type { PendingApproval } from "../../../api/generated/kernel";
import { type Paged, path } from "../../../api/http";
import { useGet } from "../../../api/queries";

const POLL_MS = 3000;

/** The oldest `limit` pending approvals. */
export const usePending = (limit: number) =>
  useGet<Paged<PendingApproval>>(path`/approvals/pending?limit=${limit}`, { every: POLL_MS });
