import {
  BadgeCheck,
  CircleDot,
  DoorOpen,
  Eye,
  Flag,
  type LucideIcon,
  Pickaxe,
  SearchX,
  TriangleAlert,
  Users,
  X,
} from "lucide-react";
import { memo, useState } from "react";
import { usePlayer, useSelect } from "../scene/context";
import { clock, words } from "../scene/format";
import type { Line, Tone, Topic } from "../scene/types";
import { ShowMore } from "../ui/ShowMore";
import { Button, Empty } from "../ui/widgets";

const TOPICS: Record<Topic, LucideIcon> = {
  colony: Flag,
  tasks: CircleDot,
  turns: Pickaxe,
  gate: DoorOpen,
  society: Users,
};
const TONES: Partial<Record<Tone, LucideIcon>> = { good: BadgeCheck, bad: X, warn: TriangleAlert, review: Eye };
const ROUTINE = new Set([
  "round.started",
  "round.audited",
  "tasks.allotted",
  "attention.routed",
  "weights.updated",
  "turn.ended",
]);

const FILTERS: Record<string, (line: Line, routine: string[]) => boolean> = {
  highlights: (line, routine) => !routine.includes(line.type) && (line.tone !== "plain" || !ROUTINE.has(line.type)),
  everything: () => true,
  problems: (line) => line.tone === "bad" || line.tone === "warn",
  ...Object.fromEntries(Object.keys(TOPICS).map((topic) => [topic, (line: Line) => line.topic === topic])),
};

export function Activity({ routine = [] }: { routine?: string[] }) {
  const player = usePlayer();
  const { lines, colony } = player.store.scene;
  const [filter, setFilter] = useState("highlights");
  const [searched, setSearched] = useState("");
  const all = [...lines.values()];
  const needle = searched.trim().toLowerCase();
  const found = all
    .filter((line) => FILTERS[filter]!(line, routine))
    .filter(
      (line) => !needle || `${line.text} ${line.ant_id ?? ""} ${line.task_id ?? ""}`.toLowerCase().includes(needle),
    )
    .reverse();
  const oldest = all[0]?.seq ?? 1;
  return (
    <section className="activity" aria-label="Activity">
      <header>
        <h2>Activity</h2>
        <input
          type="search"
          aria-label="Search the activity"
          placeholder="Search"
          value={searched}
          onChange={(event) => setSearched(event.target.value)}
        />
        <select aria-label="Filter the activity" value={filter} onChange={(event) => setFilter(event.target.value)}>
          {Object.keys(FILTERS).map((name) => (
            <option key={name} value={name}>
              {words(name)}
            </option>
          ))}
        </select>
      </header>
      <div className="body">
        <ShowMore of={found} step={60}>
          {(shown) => (
            <ol className="lines">
              {shown.map((line) => (
                <LineRow key={line.seq} line={line} start={colony.started} />
              ))}
            </ol>
          )}
        </ShowMore>
        {!found.length && (
          <Empty icon={SearchX} title="No event matches">
            Try another filter, or other words.
          </Empty>
        )}
        {oldest > 1 && (
          <Button kind="quiet" onClick={() => player.seek(oldest - 1)}>
            Rewind to earlier events
          </Button>
        )}
      </div>
    </section>
  );
}

export const LineRow = memo(function LineRow({ line, start }: { line: Line; start: number | null }) {
  const select = useSelect();
  const who = [line.ant_id, line.task_id].filter((name) => name && !line.text.includes(name)).join(" on ");
  const Icon = TONES[line.tone] ?? TOPICS[line.topic];
  return (
    <li className={line.tone} data-seq={line.seq}>
      <button type="button" onClick={() => select({ kind: "event", id: String(line.seq) })}>
        <Icon />
        <span>
          {line.text}
          {who && <em> {who}</em>}
        </span>
        <small>{clock(line.ts - (start ?? line.ts))}</small>
      </button>
    </li>
  );
});
