import { Turns } from "../../panels/inspect/TurnView";
import { percent, words } from "../../scene/format";
import type { Ant } from "../../scene/types";
import { ShowMore } from "../../ui/ShowMore";
import { Badge, Facts } from "../../ui/widgets";
import { fearLevel } from "./palette";
import { Faction, factionOf } from "./Relations";
import { TIES, tiesOf } from "./ties";
import { timeOfDay, when } from "./time";
import { type City, useCity } from "./useCity";
import { Mood, Person } from "./widgets";

const MEMORIES = 16;
const signed = new Intl.NumberFormat("en", { signDisplay: "exceptZero", minimumFractionDigits: 2 }).format;

export function CitizenView({ ant: { id } }: { ant: Ant }) {
  const city = useCity();
  const { colony, world, town } = city;
  const index = Object.keys(world.citizens).indexOf(id);
  const turns = <Turns turns={[...city.turns.values()].filter((turn) => turn.ant_id === id)} over={false} />;
  if (index < 0) return turns;
  const { name, occupation, backstory, home, routine } = world.citizens[id]!;
  const due = Object.keys(routine).findLast((time) => time <= timeOfDay(town.hour));
  const [ties, memories, faction] = [tiesOf(id, city), memoriesOf(id, city), factionOf(id, city)];
  const past = [...city.fears.values()].filter(({ tick }) => tick < town.tick);
  return (
    <>
      <div className="portrait">
        <strong>{name}</strong> <span className="muted">{words(occupation)}</span>
        <p className="prose">{backstory}</p>
      </div>
      <Facts
        of={{
          Fear: <Mood fear={town.fear[index]!} />,
          "Now at": world.places[colony.whereabouts[index]!]!.name,
          Home: world.places[home]!.name,
        }}
      />
      {past[0] && (
        <Sparkline since={past[0].tick} fear={[...past.map(({ fear }) => fear[index]!), town.fear[index]!]} />
      )}
      <h3>Routine</h3>
      <ol className="routine">
        {Object.entries(routine).map(([time, place]) => (
          <li key={time} aria-current={time === due}>
            <span className="mono">{time}</span> {world.places[place]!.name}{" "}
            {town.closed.includes(place) && <Badge tone="bad">Closed</Badge>}
          </li>
        ))}
        {!Object.keys(routine).length && <li>At home all day.</li>}
      </ol>
      <h3>Faction</h3>
      {faction < 0 ? <p className="muted">None.</p> : <Faction place={faction} />}
      <h3>Relationships</h3>
      {!ties.length && <p className="muted">None yet. They come from talk.</p>}
      <ShowMore of={ties} step={6}>
        {(shown) =>
          shown.map(({ other, kind, likes, liked }) => (
            <div key={other} className="row tie">
              <Person id={other} /> {TIES[kind].name}
              <small className="muted">
                likes {signed(likes)}, is liked {signed(liked)}
              </small>
            </div>
          ))
        }
      </ShowMore>
      <h3>Memories</h3>
      <ol className="stack tight memories" aria-label="Memories">
        {memories.map(({ seq, tick, lead, text }) => (
          <li key={seq}>
            <small className="muted">
              {when(tick)} · {lead}
            </small>
            <p className="prose">{text}</p>
          </li>
        ))}
        {!memories.length && <li className="muted">None yet.</li>}
      </ol>
      {turns}
    </>
  );
}

/** What the citizen said, heard and thought, plus public news. Newest first. */
function memoriesOf(id: string, { world, remarks, crises, debates }: City) {
  const name = (key: string) => world.citizens[key]!.name;
  const found = [];
  for (const { seq, tick, text, ant_id, listener } of remarks.values()) {
    if (ant_id === id) found.push({ seq, tick, text, lead: listener ? `Said to ${name(listener)}` : "Thought" });
    if (listener === id) found.push({ seq, tick, text, lead: `Heard from ${name(ant_id)}` });
  }
  for (const { seq, tick, began, resolved_seq, resolved_tick } of crises.values()) {
    found.push({ seq, tick, lead: "A crisis began", text: began.description });
    if (resolved_seq) found.push({ seq: resolved_seq, tick: resolved_tick!, lead: "A crisis ended", text: began.name });
  }
  for (const { policy, institution, ended_seq, enacted_tick } of debates.values()) {
    const lead = `${world.institutions[institution]!.name} decided`;
    if (policy) found.push({ seq: ended_seq!, tick: enacted_tick!, lead, text: world.policies[policy]!.meaning });
  }
  return found.sort((one, other) => other.seq - one.seq).slice(0, MEMORIES);
}

function Sparkline({ since, fear }: { since: number; fear: number[] }) {
  const line = fear.map((value, place) => `${place / (fear.length - 1)},${1 - value}`).join(" ");
  const said = `Fear since ${when(since)}: from ${percent(fear[0])} to ${percent(fear.at(-1))}`;
  return (
    <figure className="sparkline">
      <svg viewBox="0 0 1 1" preserveAspectRatio="none" style={{ color: fearLevel(fear.at(-1)!).colour }} aria-hidden>
        <polygon points={`0,1 ${line} 1,1`} />
        <polyline points={line} />
      </svg>
      <figcaption className="muted">{said}</figcaption>
    </figure>
  );
}
