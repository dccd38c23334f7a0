import { Key } from "../../../farm/Legend";
import type { Setting } from "../../../farm/setting";
import { FEARS } from "../looks";
import { TownDiorama } from "./townDiorama";

const SIGNS = {
  Ants: "Citizens, coloured by their fear. Each stands before the place where it is, and walks when the log moves it.",
  Bubbles: "The last three things said within the hour. A green edge reassures or agrees, a red one alarms or argues.",
  Barriers: "The place is closed.",
  Stones: "Five hang over the seat of a council that is sitting. One turns purple at each speech.",
  Light: "It follows the town's clock. After dark, windows are lit where somebody is.",
  Scenery: "Streets, trees, ponds and hats mean nothing.",
};

export const TOWN: Setting = {
  name: "The town",
  build: async (stage, painter) => new TownDiorama(stage, painter),
  Legend: () => <Key looks={FEARS} signs={SIGNS} />,
};
