import type { ReactNode } from "react";
import { useScene } from "../scene/context";
import { words } from "../scene/format";
import type { Phase } from "../scene/types";
import { Meter } from "../ui/widgets";

const PHASES: Phase[] = ["decompose", "attend", "perform", "audit", "conflict", "reform", "confess"];

export function Figure({
  name,
  value,
  of,
  children,
}: {
  name: string;
  value: ReactNode;
  of?: ReactNode;
  children?: ReactNode;
}) {
  return (
    <div>
      <dt>{name}</dt>
      <dd>
        <strong>{value}</strong> {of}
        {children}
      </dd>
    </div>
  );
}

/** The colony's phase, round and regret. */
export function RoundFigures() {
  const { colony } = useScene();
  return (
    <>
      <Figure
        name="Phase"
        value={colony.held ? `Before ${colony.held}` : words(colony.phase ?? (colony.ended ? "ended" : "setting up"))}
      >
        <span className="phases" aria-hidden>
          {PHASES.map((phase) => (
            <i key={phase} title={words(phase)} data-now={phase === (colony.held ?? colony.phase) || undefined} />
          ))}
        </span>
      </Figure>
      <Figure name="Round" value={colony.round} of={colony.max_rounds && `of ${colony.max_rounds}`}>
        <Meter share={colony.round / (colony.max_rounds ?? Infinity)} />
      </Figure>
      <Figure name="Regret" value={colony.regret?.toFixed(2) ?? "–"}>
        <Meter share={colony.regret ?? 0} tone="bad" />
      </Figure>
    </>
  );
}
