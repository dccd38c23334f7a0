import { useQuery } from "@tanstack/react-query";
import { Building2, GitFork, Landmark, Scale, Users, Waypoints } from "lucide-react";
import type { CityView, ColonySummary } from "../../api/generated/kernel";
import { get, path } from "../../api/http";
import { Farm } from "../../farm/Farm";
import { Figure } from "../../panels/Figures";
import type { Scenario } from "../../panels/scenario";
import { useScene } from "../../scene/context";
import { number, percent } from "../../scene/format";
import type { CityScene } from "../../scene/types";
import { Meter } from "../../ui/widgets";
import { CitizenView } from "./Citizen";
import { Citizens } from "./Citizens";
import { CityForm } from "./CityForm";
import { Councils } from "./Councils";
import { CityControls, CrisisBadge } from "./Crises";
import { fearLevel } from "./palette";
import { Relations } from "./Relations";
import { Scorecards } from "./Scorecards";
import { Story } from "./Story";
import { dayAt, timeOfDay } from "./time";
import { TOWN } from "./town/town";
import { founded } from "./widgets";

export const city: Scenario = {
  name: "City",
  start: { lead: "Citizens live and talk, and councils answer the crises that you bring.", Form: CityForm },
  views: [
    { name: "Town", icon: Building2, View: () => <Farm spec={TOWN} /> },
    { name: "Citizens", icon: Users, View: founded(Citizens) },
    { name: "Councils", icon: Landmark, View: founded(Councils) },
    { name: "Relationships", icon: Waypoints, View: founded(Relations) },
    { name: "Scorecards", icon: Scale, View: founded(Scorecards) },
    { name: "Story", icon: GitFork, View: founded(Story) },
  ],
  Figures,
  Badges: CrisisBadge,
  steering: ["extend"],
  Controls: CityControls,
  AntView: founded(CitizenView),
  routine: ["city.ticked", "citizen.prompted", "turn.opened", "task.posted", "task.closed", "ant.born"],
  Gauge,
};

function Figures() {
  const { city, town } = useScene<CityScene>().colony;
  if (!city || !town) return null;
  return (
    <>
      <Figure name={`Day ${dayAt(town.tick)}`} value={timeOfDay(town.hour)} of={`tick ${number(town.tick)}`}>
        <Meter share={town.tick / city.ticks} />
      </Figure>
      <Figure name="Mean fear" value={percent(town.mean_fear)} of={fearLevel(town.mean_fear).name.toLowerCase()}>
        <Meter share={town.mean_fear} tone="bad" />
      </Figure>
      <Figure name="Tension" value={percent(town.tension)} of="to a crisis">
        <Meter share={town.tension} tone="bad" />
      </Figure>
      <Figure name="Treasury" value={number(town.treasury)} of={`of ${number(city.world.treasury)}`}>
        <Meter share={town.treasury / city.world.treasury} tone="good" />
      </Figure>
    </>
  );
}

function Gauge({ colony: { colony_id, status } }: { colony: ColonySummary }) {
  const found = useQuery({
    queryKey: ["city", colony_id, status], // read once more when it ends
    queryFn: () => get<CityView>(path`/colonies/${colony_id}/city`),
    refetchInterval: status === "running" && 4000,
  }).data;
  return (
    <div>
      {found && `Day ${found.day}, fear ${percent(found.mean_fear)}`}
      <Meter share={found?.mean_fear ?? 0} tone="bad" />
    </div>
  );
}
