import { HATS } from "../../../farm/antShape";
import { Signs } from "../../../farm/Legend";
import { words } from "../../../scene/format";
import { casteColour } from "../../../ui/castes";

const SITES = {
  open: "Red shards: open task",
  passed: "Amber gem: candidate passed",
  solved: "Green flag: solved",
  advanced: "Sprout: partly solved",
  closed: "Cairn: replanned or dropped",
  council: "Stone ring: a council sits",
  building: "Scaffold, cottage: a project",
};

const SIGNS = {
  Parcel: "A candidate on its way to the gate. It turns amber when its tests pass, and breaks if it is rejected.",
  Mound:
    "Each merge raises it and adds a golden block. Its flag is green for verified, blue for self tested, and violet for needs review.",
  Arrows: "Attention, pointing to the task that listens. Larger is stronger.",
  Yard: "Idle ants rest here. The newborn are white and small, the stopped are pale, the dead lie on their backs.",
  Season: "Green and clear when attention is sharp, golden and hazy when it is diffuse.",
  Scenery: "The clover is Conway's Life, seeded by merges. It means nothing, nor do the trees, pond and tunnels.",
  Keys: "Arrows pan, + and − zoom, 0 goes back to the start.",
};

export function MeadowLegend() {
  return (
    <div className="farm-legend farm-pane" role="group" aria-label="Legend" tabIndex={0}>
      <ul>
        {Object.entries(SITES).map(([shape, meaning]) => (
          <li key={shape} className={`farm-${shape}`}>
            {meaning}
          </li>
        ))}
      </ul>
      <ul>
        {Object.entries(HATS).map(([caste, { name }]) => (
          <li key={caste}>
            <i style={{ background: casteColour(caste) }} />
            {words(caste)}: {name}
          </li>
        ))}
      </ul>
      <Signs signs={SIGNS} />
    </div>
  );
}
