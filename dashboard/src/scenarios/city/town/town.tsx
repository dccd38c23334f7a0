import { ColourLegend } from "../../../farm/Legend";
import type { FarmSpec } from "../../../farm/spec";
import type { SceneStore } from "../../../scene/store";
import type { CityScene } from "../../../scene/types";
import { FEAR_LEVELS } from "../palette";
import { Town3D } from "./town3d";

const SIGNS = {
  Ants: "Citizens, coloured by their fear. Each stands before the place where it is, and walks when the log moves it.",
  Bubbles: "The last three things said within the hour. A green edge reassures or agrees, a red one alarms or argues.",
  Barriers: "The place is closed.",
  Stones: "Five hang over the seat of a council that is sitting. One turns purple at each speech.",
  Light: "It follows the town's clock. After dark, windows are lit where somebody is.",
  Scenery: "Streets, trees, ponds and hats mean nothing.",
};

export const TOWN: FarmSpec = {
  name: "The town",
  build: async (store, renderer) => new Town3D(store as SceneStore<CityScene>, renderer),
  Legend: () => <ColourLegend swatches={FEAR_LEVELS} signs={SIGNS} />,
};
