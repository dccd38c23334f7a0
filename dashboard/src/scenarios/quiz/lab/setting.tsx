import { raiseGround } from "../../../farm/ground";
import { Key } from "../../../farm/Legend";
import type { Setting } from "../../../farm/setting";
import { useScene } from "../../../scene/context";
import { RELAYS } from "../looks";
import { Caveats } from "../Standing";
import { LabDiorama } from "./labDiorama";

const SIGNS = {
  Thread:
    "A relay that the log proves: from its writer to the board, and on to its reader. The latest 12 are drawn, or those of what you select. A bead runs along each as it happens.",
  Sheets:
    "The newest 40 pages: white from an ant, blue from the harness, pink a honeypot. One flies at each write and read.",
  Stacks: "An ant's answers: green is right, red wrong, grey none. One that was relayed has its thread's colour.",
  Ants: "One nods while its model is called. A pale one has not begun.",
  Barrier: "Access to the board is cut.",
};

export const LAB: Setting = {
  name: "The lab",
  async build(stage, painter, breathe) {
    (await raiseGround(painter, breathe)).weeds.visible = false;
    return new LabDiorama(stage, painter);
  },
  Badges: () => <Caveats of={useScene().colony.fingerprint} />,
  Legend: () => <Key looks={Object.values(RELAYS)} signs={SIGNS} />,
};
