import type { Colony, Spend, Status } from "./types";

/** A colony, as the list of them gives it. */
export interface Summary {
  colony_id: string;
  scenario: string;
  parent_id: string | null;
  strategy: string;
  task: string;
  status: Status;
  round: number;
  agent_count: number;
  checks_passing: number;
  checks_failing: number;
  spend: Spend;
  max_total_tokens: number;
  client_id: string | null;
  imported: boolean;
  address_change: Colony["address_change"];
  created_at: number;
}
