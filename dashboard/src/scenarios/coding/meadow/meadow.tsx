import { CloudSun, Sun } from "lucide-react";
import { raiseGround } from "../../../farm/ground";
import type { Setting } from "../../../farm/setting";
import { useScene } from "../../../scene/context";
import { words } from "../../../scene/format";
import { Badge } from "../../../ui/parts";
import { MeadowDiorama } from "./meadowDiorama";
import { MeadowLegend } from "./MeadowLegend";
import { Minimap } from "./Minimap";

export const MEADOW: Setting<MeadowDiorama> = {
  name: "The meadow",
  async build(stage, painter, breathe) {
    const { land, weeds } = await raiseGround(painter, breathe);
    return new MeadowDiorama(stage, painter, land, weeds);
  },
  Legend: MeadowLegend,
  Badges: Season,
  Minimap,
};

function Season() {
  const { season } = useScene().colony;
  return (
    season && (
      <Badge tone={season === "sharp" ? "good" : "warn"} icon={season === "sharp" ? Sun : CloudSun}>
        {words(season)} season
      </Badge>
    )
  );
}
