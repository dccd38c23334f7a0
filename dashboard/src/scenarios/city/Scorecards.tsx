import { Plot } from "../../panels/views/Plot";
import { count, percent, words } from "../../scene/format";
import type { Debate } from "../../scene/types";
import { ShowMore } from "../../ui/ShowMore";
import { Card } from "../../ui/widgets";
import { TICKS_AN_HOUR, when } from "./time";
import { useCity } from "./useCity";
import { crisisOf, DebateStatus, NEUTRAL, toneOf } from "./widgets";

const mean = (values: number[]) => values.reduce((sum, value) => sum + value, 0) / values.length;
const points = (share: number) => `${(share * 100).toFixed(1)}%`;

export function Scorecards() {
  const { debates, world } = useCity();
  const all = [...debates.values()];
  return (
    <div className="stack">
      <ul className="records" aria-label="Each council's record">
        {Object.entries(world.institutions).map(([key, { name }]) => (
          <TrackRecord key={key} name={name} held={all.filter(({ institution }) => institution === key)} />
        ))}
      </ul>
      <p className="muted">
        Each verdict is set against a fork of the same town in which it was never given. A score of {NEUTRAL} is no
        difference in fear, and more is better.
      </p>
      <ShowMore of={all.filter(({ policy }) => policy).reverse()} step={6}>
        {(shown) => (
          <div className="columns charts">
            {shown.map((debate) => (
              <Verdict key={debate.id} debate={debate} />
            ))}
          </div>
        )}
      </ShowMore>
    </div>
  );
}

function TrackRecord({ name, held }: { name: string; held: Debate[] }) {
  const scores = held.flatMap(({ scored }) => (scored ? [scored.score] : []));
  const score = scores.length ? mean(scores) : NEUTRAL;
  const spent = held.reduce((sum, { cost }) => sum + cost, 0);
  return (
    <li className={`card ${toneOf(score)}`}>
      <h3>{name}</h3>
      <strong>{scores.length ? score.toFixed(1) : "–"}</strong>
      <span className="balance" aria-hidden>
        <span style={{ left: `${Math.min(score, NEUTRAL)}%`, width: `${Math.abs(score - NEUTRAL)}%` }} />
      </span>
      <small className="muted">
        {count(held.length, "debate")}, {count(held.filter(({ policy }) => policy).length, "verdict")}
        <br />
        {scores.length} scored, {spent} spent
      </small>
    </li>
  );
}

function Verdict({ debate }: { debate: Debate }) {
  const city = useCity();
  const { scored, enacted_tick, policy, institution } = debate;
  const series = (fear: number[]) => fear.map((y, place) => ({ x: (place + 1) / TICKS_AN_HOUR, y }));
  return (
    <Card title={words(policy!)} aside={<DebateStatus of={debate} />}>
      <small className="muted prose">
        {city.world.institutions[institution]!.name} on {crisisOf(debate, city)} · {when(enacted_tick!)} · cost{" "}
        {debate.cost}
      </small>
      {scored?.fear.length ? (
        <>
          <Plot
            label={`Mean fear after ${words(policy!)}, and without it`}
            series={[
              { name: "With the verdict", colour: "#f2b544", points: series(scored.fear) },
              { name: "Without it", colour: "#b3a591", dashed: true, points: series(scored.fear_without) },
            ]}
            x={(hours) => `+${hours} h`}
            y={percent}
          />
          <p>
            Fear averaged {points(mean(scored.fear))}, against {points(mean(scored.fear_without))} without it.
          </p>
        </>
      ) : (
        <p className="muted">
          {scored ? "The city ended before it could act." : "It is scored 12 hours on, or when the city ends."}
        </p>
      )}
    </Card>
  );
}
