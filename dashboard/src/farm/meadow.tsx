import { CloudSun, Sun } from "lucide-react";
import { useScene } from "../scene/context";
import { words } from "../ui/format";
import { Badge } from "../ui/parts";
import { raiseGround } from "./ground";
import { Legend } from "./Legend";
import { MeadowDiorama } from "./meadowDiorama";
import { Minimap } from "./Minimap";
import type { Setting } from "./setting";

export const MEADOW: Setting<MeadowDiorama> = {
  name: "The meadow",
  async build(stage, painter, breathe) {
    const { land, weeds } = await raiseGround(painter, breathe);
    return new MeadowDiorama(stage, painter, land, weeds);
  },
  Legend,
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
