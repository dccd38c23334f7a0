/** The small parts that a city's panels share. */

import { Building2 } from "lucide-react";
import type { ComponentType } from "react";
import type { Debate } from "../../api/city";
import { Ref } from "../../panels/inspect/Ref";
import { useScene } from "../../scene/context";
import { percent } from "../../scene/format";
import type { Tone } from "../../scene/types";
import { Badge, Empty } from "../../ui/parts";
import { fearLook } from "./looks";
import { type City, useCity } from "./moment";

export const NEUTRAL = 50;

/** A rewind can reach the events before the founding, when there is no world. */
export function founded<Props extends object>(View: ComponentType<Props>): ComponentType<Props> {
  return (props) =>
    useScene().colony.town ? <View {...props} /> : <Empty icon={Building2} title="The city is not founded yet" />;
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
    <i style={{ background: fearLook(fear).colour }} />
    {fearLook(fear).name} <span className="muted">{percent(fear)}</span>
  </span>
);

export const toneOf = (score: number): Tone => (score > NEUTRAL ? "good" : score < NEUTRAL ? "bad" : "plain");
const EFFECTS: Partial<Record<Tone, string>> = { good: "Helped", bad: "Did harm", plain: "No difference" };

export const Score = ({ of }: { of: number }) => (
  <Badge tone={toneOf(of)}>
    {EFFECTS[toneOf(of)]}: {of.toFixed(1)}
  </Badge>
);

export function Standing({ of: { status, scored } }: { of: Debate }) {
  if (scored) return <Score of={scored.score} />;
  if (status === "open") return <Badge tone="live">Sitting</Badge>;
  return status === "adjourned" ? <Badge>No verdict</Badge> : <Badge tone="warn">Not yet scored</Badge>;
}

/** Its record may have been let go. */
export const crisisOf = (debate: Debate, { crises }: City): string =>
  crises.get(debate.crisis_id)?.began.name ?? debate.crisis_id;
