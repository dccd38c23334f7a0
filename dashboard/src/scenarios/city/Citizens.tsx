import { useState } from "react";
import { Plot } from "../../panels/views/Plot";
import { count, number, percent, words } from "../../scene/format";
import { ShowMore } from "../../ui/ShowMore";
import { Card } from "../../ui/widgets";
import { FEAR_LEVELS, fearLevel } from "./palette";
import { when } from "./time";
import { useCity } from "./useCity";
import { Mood, Person } from "./widgets";

const BINS = 20;

export function Citizens() {
  const { readings, town } = useCity();
  const over = (field: "mean_fear" | "tension") => [...readings.values()].map((at) => ({ x: at.tick, y: at[field] }));
  return (
    <div className="stack">
      <div className="columns charts">
        <Card title="Fear now" aside={<span className="muted">{count(town.fear.length, "citizen")}</span>}>
          <Histogram fear={town.fear} />
        </Card>
        <Card title="Fear over time">
          <Plot
            label="Mean fear and tension over time"
            series={[
              { name: "Mean fear", colour: "#f58a35", points: over("mean_fear") },
              { name: "Tension", colour: "#b493f5", dashed: true, points: over("tension") },
            ]}
            x={when}
            y={percent}
            top={1}
          />
        </Card>
      </div>
      <CitizenList />
    </div>
  );
}

function Histogram({ fear }: { fear: number[] }) {
  const bins = Array<number>(BINS).fill(0);
  for (const value of fear) bins[Math.min(BINS - 1, Math.floor(value * BINS))]!++;
  const most = Math.max(...bins);
  return (
    <figure className="histogram">
      <div aria-hidden>
        {bins.map((amount, bin) => (
          <span
            key={bin}
            title={`${percent(bin / BINS)} to ${percent((bin + 1) / BINS)}: ${count(amount, "citizen")}`}
            data-amount={amount || undefined}
            style={{ height: `${(100 * amount) / most}%`, background: fearLevel(bin / BINS).colour }}
          />
        ))}
      </div>
      <dl>
        {FEAR_LEVELS.map((level) => (
          <div key={level.name} style={{ borderColor: level.colour }}>
            <dt className="muted">{level.name}</dt>
            <dd>{number(fear.filter((value) => fearLevel(value) === level).length)}</dd>
          </div>
        ))}
      </dl>
    </figure>
  );
}

function CitizenList() {
  const { colony, world, town } = useCity();
  const [searched, setSearched] = useState("");
  const found = Object.entries(world.citizens)
    .map(([id, { name, occupation }], index) => {
      const place = world.places[colony.whereabouts[index]!]!.name;
      return { id, name, work: words(occupation), place, fear: town.fear[index]! };
    })
    .filter(({ name, work, place }) =>
      `${name} ${work} ${place}`.toLowerCase().includes(searched.trim().toLowerCase()),
    );
  const search = (
    <input
      type="search"
      aria-label="Search the citizens"
      placeholder="Name, occupation or place"
      value={searched}
      onChange={(event) => setSearched(event.target.value)}
    />
  );
  return (
    <Card title="Citizens" aside={search}>
      <ShowMore of={found}>
        {(shown) => (
          <ul className="roll">
            {shown.map(({ id, work, place, fear }) => (
              <li key={id}>
                <Person id={id} />
                <Mood fear={fear} />
                <small className="muted clip">
                  {work}, at {place}
                </small>
              </li>
            ))}
          </ul>
        )}
      </ShowMore>
      {!found.length && <p className="muted">Nobody matches.</p>}
    </Card>
  );
}
