import { Handle, type Node, type NodeProps, Position } from "@xyflow/react";
import { Swords } from "lucide-react";
import { memo, useState } from "react";
import { Flow } from "../../panels/views/Flow";
import { useSelect } from "../../scene/context";
import { count, number } from "../../scene/format";
import { ShowMore } from "../../ui/ShowMore";
import { Card } from "../../ui/widgets";
import { fearLevel } from "./palette";
import { factionColour, type Tie, TIES, tiesIn, tiesOf } from "./ties";
import { type City, useCity } from "./useCity";
import { Person } from "./widgets";

const MOST_DRAWN = 24;
const SIZE = 34;
/** On narrow screens, the ring of citizens is taller than it is wide. */
const NARROW = "(width < 700px)";

export function Relations() {
  const city = useCity();
  const { colony, world } = city;
  const [around, focus] = useState("");
  const ties = tiesIn(city);
  const rivals = ties.filter(({ kind }) => kind === "rivals");
  const everyone = Object.keys(world.citizens);
  const wanted = around ? [around, ...ends(tiesOf(around, city))] : [...ends(ties), ...everyone];
  const ids = seated([...new Set(wanted)].slice(0, MOST_DRAWN), city);
  return (
    <div className="stack relations">
      <div className="row spread">
        <select aria-label="Whose ties" value={around} onChange={(event) => focus(event.target.value)}>
          <option value="">
            {everyone.length > MOST_DRAWN
              ? `The ${MOST_DRAWN} with the strongest ties, of ${number(everyone.length)}`
              : "Everyone"}
          </option>
          {everyone.map((id) => (
            <option key={id} value={id}>
              {world.citizens[id]!.name}
            </option>
          ))}
        </select>
        <ul className="row key" aria-label="Key">
          {Object.values(TIES).map(({ name, colour, width, dashes }) => (
            <li key={name}>
              <svg width={26} height={8} aria-hidden>
                <path d="M0 4H26" stroke={colour} strokeWidth={width} strokeDasharray={dashes} />
              </svg>{" "}
              {name}
            </li>
          ))}
          <li>Ring: faction. Fill: fear.</li>
        </ul>
      </div>
      <TieGraph
        key={ids.length}
        ids={ids}
        ties={ties.filter((tie) => ids.includes(tie.one) && ids.includes(tie.other))}
      />
      <div className="columns">
        <Card title="Factions">
          {!colony.factions.length && <p className="muted">None. Citizens who keep agreeing become allies.</p>}
          <ShowMore of={colony.factions} step={6}>
            {(shown) => shown.map((members, place) => <Faction key={members[0]} place={place} />)}
          </ShowMore>
        </Card>
        <Card title="Rivalries">
          {!rivals.length && <p className="muted">None. Citizens who keep arguing become rivals.</p>}
          <ShowMore of={rivals} step={8}>
            {(shown) =>
              shown.map(({ one, other }) => (
                <div className="row" key={`${one} ${other}`}>
                  <Person id={one} /> <Swords aria-label="against" /> <Person id={other} />
                </div>
              ))
            }
          </ShowMore>
        </Card>
      </div>
    </div>
  );
}

export function Faction({ place }: { place: number }) {
  const members = useCity().colony.factions[place]!;
  return (
    <div className="row faction" style={{ borderColor: factionColour(place) }}>
      <span className="muted">{count(members.length, "member")}</span>
      <ShowMore of={members} step={12}>
        {(shown) => shown.map((id) => <Person key={id} id={id} />)}
      </ShowMore>
    </div>
  );
}

const ends = (ties: Tie[]) => ties.flatMap(({ one, other }) => [one, other]);
export const factionOf = (id: string, { colony }: City) => colony.factions.findIndex((all) => all.includes(id));

/** Groups citizens by faction, and otherwise keeps the world's order, so that the layout is stable. */
function seated(ids: string[], city: City): string[] {
  const inOrder = Object.keys(city.world.citizens).filter((id) => ids.includes(id));
  return inOrder.sort((one, other) => factionOf(other, city) - factionOf(one, city));
}

const TieGraph = memo(
  function TieGraph({ ids, ties }: { ids: string[]; ties: Tie[] }) {
    const select = useSelect();
    const reach = Math.max(10, ids.length);
    const [wide, high] = matchMedia(NARROW).matches
      ? [70 + reach * 5, 20 + reach * 17]
      : [170 + reach * 11, 90 + reach * 6];
    const nodes = ids.map((id, place) => {
      const angle = (2 * Math.PI * (place + 0.5)) / ids.length;
      const position = { x: -Math.cos(angle) * wide, y: -Math.sin(angle) * high };
      return { id, type: "citizen", position, data: { above: position.y < 0 }, width: SIZE, height: SIZE };
    });
    const edges = ties.toReversed().map(({ one, other, kind }) => ({
      id: `${one} ${other}`,
      source: one,
      target: other,
      type: "straight",
      className: kind,
      style: { stroke: TIES[kind].colour, strokeWidth: TIES[kind].width, strokeDasharray: TIES[kind].dashes },
    }));
    return (
      <Flow
        nodes={nodes}
        edges={edges}
        nodeTypes={NODES}
        fitViewOptions={{ maxZoom: 1.2, padding: { x: "56px", y: "36px" } }}
        onNodeClick={(_, { id }) => select({ kind: "ant", id })}
      />
    );
  },
  (before, after) => JSON.stringify(before) === JSON.stringify(after),
);

function CitizenNode({ id, data }: NodeProps<Node<{ above: boolean }>>) {
  const city = useCity();
  const faction = factionOf(id, city);
  const fear = city.town.fear[Object.keys(city.world.citizens).indexOf(id)]!;
  const outlineColor = faction < 0 ? "transparent" : factionColour(faction);
  return (
    <div className="face" style={{ background: fearLevel(fear).colour, outlineColor }}>
      <Handle type="target" position={Position.Top} />
      <Handle type="source" position={Position.Top} />
      <span className={`clip ${data.above ? "above" : ""}`}>{city.world.citizens[id]!.name}</span>
    </div>
  );
}

const NODES = { citizen: CitizenNode };
