/** The interface that each scenario implements for the dashboard. */

import type { LucideIcon } from "lucide-react";
import type { ComponentType } from "react";
import type { Role } from "../api/caller";
import type { ColonySummary } from "../api/generated/kernel";
import type { Ant } from "../scene/types";

export interface View {
  name: string;
  icon: LucideIcon;
  View: ComponentType;
  /** An exported run leaves it out. */
  needsServer?: boolean;
}

export interface Scenario {
  name: string;
  /** Its tab under "New colony", which is hidden from roles below `needs`. */
  start?: { lead: string; Form: ComponentType<{ onStarted: (colonyId: string) => void }>; needs?: Role };
  /** The tabs of a colony's page, before the chronicle. The first is a `Farm` with the scenario's own `FarmSpec`. */
  views: View[];
  /** The name of the view that has a result's evidence. */
  evidenceView?: string;
  /** In the header, before tokens and money. */
  Figures: ComponentType;
  /** Beside the colony's state. */
  Badges?: ComponentType;
  /** The shared controls that make sense for it. `revive` is to extend one that has ended. */
  steering: ("pace" | "guidance" | "conflict" | "extend" | "revive" | "reuse")[];
  /** Controls of its own, while it runs or is paused. */
  Controls?: ComponentType;
  AntView: ComponentType<{ ant: Ant }>;
  /** In the inspector, above an event's causes. */
  EventPart?: ComponentType<{ seq: number }>;
  /** Types of event that the activity's highlights leave out, besides the usual ones. */
  routine?: string[];
  /** On its card in the list of colonies, beside the tokens. */
  Gauge: ComponentType<{ colony: ColonySummary }>;
}
