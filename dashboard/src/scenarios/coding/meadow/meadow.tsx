import { CloudSun, Sun } from "lucide-react";
import { buildGround } from "../../../farm/ground";
import type { FarmSpec } from "../../../farm/spec";
import { useScene } from "../../../scene/context";
import { words } from "../../../scene/format";
import { Badge } from "../../../ui/widgets";
import { Meadow3D } from "./meadow3d";
import { MeadowLegend } from "./MeadowLegend";
import { Minimap } from "./Minimap";

export const MEADOW: FarmSpec<Meadow3D> = {
  name: "The meadow",
  async build(store, renderer, yieldToBrowser) {
    const { land, weeds } = await buildGround(renderer, yieldToBrowser);
    return new Meadow3D(store, renderer, land, weeds);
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
