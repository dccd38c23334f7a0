/** Small components shared by the city's panels. */

import { Building2 } from "lucide-react";
import type { ComponentType } from "react";
import { Ref } from "../../panels/inspect/Ref";
import { useScene } from "../../scene/context";
import { percent } from "../../scene/format";
import type { CityScene, Debate, Tone } from "../../scene/types";
import { Badge, Empty } from "../../ui/widgets";
import { fearLevel } from "./palette";
import { type City, useCity } from "./useCity";

export const NEUTRAL = 50;

/** A rewind can reach the events before the founding, when there is no world. */
export function founded<Props extends object>(View: ComponentType<Props>): ComponentType<Props> {
  return (props) =>
    useScene<CityScene>().colony.town ? (
      <View {...props} />
    ) : (
      <Empty icon={Building2} title="The city is not founded yet" />
    );
}

export const Person = ({ id }: { id: string }) => (
  <span className="person">
    <Ref kind="ant" id={id}>
      {useCity().world.citizens[id]!.name}
    </Ref>
  </span>
);

export const Mood = ({ fear }: { fear: number }) => (
  <span className="mood">
    <i style={{ background: fearLevel(fear).colour }} />
    {fearLevel(fear).name} <span className="muted">{percent(fear)}</span>
  </span>
);

export const toneOf = (score: number): Tone => (score > NEUTRAL ? "good" : score < NEUTRAL ? "bad" : "plain");
const EFFECTS: Partial<Record<Tone, string>> = { good: "Helped", bad: "Did harm", plain: "No difference" };

export const Score = ({ of }: { of: number }) => (
  <Badge tone={toneOf(of)}>
    {EFFECTS[toneOf(of)]}: {of.toFixed(1)}
  </Badge>
);

export function DebateStatus({ of: { status, scored } }: { of: Debate }) {
  if (scored) return <Score of={scored.score} />;
  if (status === "open") return <Badge tone="live">Sitting</Badge>;
  return status === "adjourned" ? <Badge>No verdict</Badge> : <Badge tone="warn">Not yet scored</Badge>;
}

/** The crisis's name, or its id if the scene no longer keeps its record. */
export const crisisOf = (debate: Debate, { crises }: City): string =>
  crises.get(debate.crisis_id)?.began.name ?? debate.crisis_id;
