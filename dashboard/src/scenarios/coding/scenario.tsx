/** The scenarios in which ants write code: build and life. */

import { BookText, Bug, ChartLine, FolderGit2, Scale, SquareKanban, Trees, Users, Waypoints } from "lucide-react";
import type { ColonySummary } from "../../api/generated/kernel";
import { Farm } from "../../farm/Farm";
import { Documents } from "../../panels/documents/Documents";
import { Figure, RoundFigures } from "../../panels/Figures";
import { AntView } from "../../panels/inspect/AntView";
import type { Scenario, View } from "../../panels/scenario";
import { Ants } from "../../panels/views/Ants";
import { Baseline } from "../../panels/views/Baseline";
import { Board } from "../../panels/views/Board";
import { Charts } from "../../panels/views/Charts";
import { Society } from "../../panels/views/Society";
import { Topology } from "../../panels/views/Topology";
import { Workspace } from "../../panels/views/Workspace";
import { useScene } from "../../scene/context";
import { number } from "../../scene/format";
import { Meter } from "../../ui/widgets";
import { BuildForm } from "./BuildForm";
import { LifeForm } from "./LifeForm";
import { MEADOW } from "./meadow/meadow";

const FIRST: View[] = [
  { name: "Farm", icon: Trees, View: () => <Farm spec={MEADOW} /> },
  { name: "Board", icon: SquareKanban, View: Board },
  { name: "Ants", icon: Bug, View: Ants },
];
const CHARTS: View = { name: "Charts", icon: ChartLine, View: Charts };

export const build: Scenario = {
  name: "Build",
  start: {
    lead: "It works on a copy, and gives back a branch, with the evidence that the goal is met.",
    Form: BuildForm,
  },
  views: [
    ...FIRST,
    { name: "Topology", icon: Waypoints, View: Topology },
    { name: "Society", icon: Users, View: Society },
    CHARTS,
    { name: "Baseline", icon: Scale, View: Baseline },
    { name: "Workspace", icon: FolderGit2, View: Workspace },
    { name: "Documents", icon: BookText, View: Documents, needsServer: true },
  ],
  evidenceView: "Workspace",
  Figures: BuildFigures,
  steering: ["pace", "guidance", "conflict", "extend", "revive", "reuse"],
  AntView,
  Gauge,
};

export const life: Scenario = {
  name: "Life",
  start: {
    lead: "Its ants think up small apps, build them and serve them, until the budget is spent or you stop it.",
    Form: LifeForm,
    needs: "admin",
  },
  views: [...FIRST, CHARTS],
  Figures: LifeFigures,
  steering: ["pace", "guidance", "extend"],
  AntView,
  Gauge,
};

function BuildFigures() {
  const { result, passing, failing } = useScene().colony;
  return (
    <>
      <RoundFigures />
      <Figure
        name="Checks passing"
        value={result ? number(passing) : "–"}
        of={result && `of ${number(passing + failing)}`}
      >
        <Meter share={passing / (passing + failing)} tone="good" />
      </Figure>
    </>
  );
}

function LifeFigures() {
  return (
    <>
      <RoundFigures />
      <Figure name="Projects built" value={useScene().colony.merges} />
    </>
  );
}

function Gauge({ colony }: { colony: ColonySummary }) {
  const checks = colony.checks_passing + colony.checks_failing;
  return (
    <div>
      {checks ? `${colony.checks_passing} of ${checks} checks` : "No checks"}
      <Meter share={colony.checks_passing / checks} tone="good" />
    </div>
  );
}
