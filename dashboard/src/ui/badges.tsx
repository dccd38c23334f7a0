/** Status badges. Each state has its own label and icon, besides its colour. */

import {
  BadgeCheck,
  Check,
  ChevronsRight,
  CircleDashed,
  CircleDot,
  CircleOff,
  DoorOpen,
  Eye,
  FlaskConical,
  Gauge,
  Hourglass,
  ListOrdered,
  type LucideIcon,
  MessageSquare,
  Moon,
  Package,
  Pause,
  Pickaxe,
  Play,
  Split,
  Square,
  TriangleAlert,
  X,
} from "lucide-react";
import { words } from "../scene/format";
import type { Ant, Project, Status, Task, Tone, Turn } from "../scene/types";
import { Badge } from "./widgets";

type State = Status | (Ant | Task | Turn)["state"] | Project["status"];

export const STYLES: Record<State, [Tone | "live", LucideIcon]> = {
  created: ["plain", CircleDashed],
  queued: ["warn", ListOrdered],
  running: ["live", Play],
  paused: ["warn", Pause],
  verified: ["good", BadgeCheck],
  self_tested: ["good", FlaskConical],
  needs_review: ["review", Eye],
  completed: ["plain", Check],
  stalled: ["warn", Hourglass],
  budget_exhausted: ["warn", Gauge],
  stopped: ["plain", Square],
  failed: ["bad", TriangleAlert],
  idle: ["plain", Moon],
  working: ["live", Pickaxe],
  carrying: ["warn", Package],
  dead: ["plain", CircleOff],
  open: ["bad", CircleDot],
  solved: ["good", Check],
  advanced: ["good", ChevronsRight],
  replanned: ["plain", Split],
  dropped: ["plain", CircleOff],
  at_gate: ["warn", DoorOpen],
  passed: ["warn", Check],
  merged: ["good", BadgeCheck],
  rejected: ["bad", X],
  answered: ["plain", MessageSquare],
  cancelled: ["plain", CircleOff],
  building: ["live", Pickaxe],
  served: ["good", BadgeCheck],
  unserved: ["plain", Check],
};

export function StateBadge({ state }: { state: State }) {
  const [tone, icon] = STYLES[state];
  return (
    <Badge tone={tone} icon={icon}>
      {words(state)}
    </Badge>
  );
}
