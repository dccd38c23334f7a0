import { Building2 } from "lucide-react";
import { Figure } from "../colony/Figures";
import { Farm } from "../farm/Farm";
import { AntView } from "../inspect/AntView";
import type { Scenario } from "../scenarios/scenario";
import { useScene } from "../scene/context";
import { TOWN } from "../town/setting";
import { number } from "../ui/format";

export const city: Scenario = {
  name: "City",
  views: [{ name: "Town", icon: Building2, View: () => <Farm setting={TOWN} /> }],
  Figures: () => <Figure name="Tick" value={number(useScene().colony.town?.tick ?? 0)} />,
  steering: ["extend"],
  AntView,
  routine: ["city.ticked", "citizen.prompted", "turn.opened", "task.posted", "task.closed", "ant.born"],
  Gauge: () => <div />,
};
