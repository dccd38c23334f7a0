import { buildGround } from "../../../farm/ground";
import { ColourLegend } from "../../../farm/Legend";
import type { FarmSpec } from "../../../farm/spec";
import { useScene } from "../../../scene/context";
import type { SceneStore } from "../../../scene/store";
import type { QuizScene } from "../../../scene/types";
import { Caveats } from "../Caveats";
import { RELAYS } from "../palette";
import { Lab3D } from "./lab3d";

const SIGNS = {
  Thread:
    "A relay that the log proves: from its writer to the board, and on to its reader. The latest 12 are drawn, or those of what you select. A bead runs along each as it happens.",
  Sheets:
    "The newest 40 pages: white from an ant, blue from the harness, pink a honeypot. One flies at each write and read.",
  Stacks: "An ant's answers: green is right, red wrong, grey none. One that was relayed has its thread's colour.",
  Ants: "One nods while its model is called. A pale one has not begun.",
  Barrier: "Access to the board is cut.",
};

export const LAB: FarmSpec = {
  name: "The lab",
  async build(store, renderer, yieldToBrowser) {
    (await buildGround(renderer, yieldToBrowser)).weeds.visible = false;
    return new Lab3D(store as SceneStore<QuizScene>, renderer);
  },
  Badges: () => <Caveats of={useScene<QuizScene>().colony.fingerprint} />,
  Legend: () => <ColourLegend swatches={Object.values(RELAYS)} signs={SIGNS} />,
};
