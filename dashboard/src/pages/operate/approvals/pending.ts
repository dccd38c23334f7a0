import { path } from "../../../api/http";
import { useGet } from "../../../api/queries";

export interface Pending {
  request_id: string;
  colony_id: string;
  agent_id: string | null;
  task_id: string;
  action: string;
  tool: string;
  arguments: Record<string, unknown>;
  summary: string;
  diff: string | null;
  requested_at: number;
  expires_at: number;
}

const POLL_MS = 3000;

/** The oldest `limit` pending approvals. */
export const usePending = (limit: number) =>
  useGet<{ items: Pending[]; total: number }>(path`/approvals/pending?limit=${limit}`, { every: POLL_MS });
