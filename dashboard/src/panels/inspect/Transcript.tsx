/** What was said in a turn, live: a quick turn's replies in full, and an agent's conversation as a row a step. */

import { useQuery } from "@tanstack/react-query";
import { ChevronRight, LoaderCircle } from "lucide-react";
import { memo, useEffect, useState } from "react";
import type { LiveReply, TranscriptPart, TurnTranscript } from "../../api/generated/kernel";
import { get, isExport, path } from "../../api/http";
import { queries, useGet } from "../../api/queries";
import { usePlayer, useScene } from "../../scene/context";
import { count } from "../../scene/format";
import { routes } from "../../scene/source";
import type { Turn } from "../../scene/types";
import { Verbatim } from "../../ui/Code";
import { Button, Loaded } from "../../ui/widgets";
import { blocksOf, Messages } from "./Messages";

const ROWS_AT_FIRST = 12;
const ROUTE_SHOWN = 5;
const CALLS = {
  queued: "Waiting for a model slot, or for room in a limit",
  reading: "The model is reading the prompt",
  writing: "The model is writing",
  idle: "Between model calls",
};
const TITLES = { prompt: "First prompt", gate: "The gate's answer", guidance: "Guidance", ending: "Last reply" };

/** Each read asks only for what is new, so a long conversation is sent once. */
function useParts(turn: Turn) {
  const { id } = useScene().colony;
  const queryKey = ["transcript", id, turn.id, turn.opened];
  const query = useQuery({
    queryKey,
    async queryFn({ signal }) {
      const had = queries.getQueryData<TranscriptPart[]>(queryKey) ?? [];
      const route = routes.transcript(id, turn.id, had.at(-1)?.seq ?? turn.seq - 1);
      return [...had, ...(await get<TurnTranscript>(route, signal)).parts];
    },
    staleTime: "static",
    structuralSharing: false,
  });
  const { data, isFetching, isError, refetch } = query;
  const last = data?.at(-1);
  const isBehind = last !== undefined && last.kind !== "ending" && last.seq < turn.told;
  useEffect(() => {
    if (!isBehind || isFetching) return;
    const timer = setTimeout(refetch, isError ? 2000 : 50);
    return () => clearTimeout(timer);
  }, [isBehind, isFetching, isError, refetch]);
  return query;
}

export function Transcript({ turn }: { turn: Turn }) {
  const isLive = usePlayer().cursor === null && !isExport();
  return (
    <Loaded query={useParts(turn)}>
      {(all) => {
        const parts = all.filter(({ seq }) => seq <= turn.told); // during a rewind, the rest is still to come
        const last = parts.at(-1);
        const said = parts.slice(1).flatMap(({ messages }) => messages);
        return (
          <div className="stack tight">
            {turn.conversation ? <Steps key={turn.id} parts={parts} /> : <Messages of={said} />}
            {last?.kind === "ending" && <Route of={last.route.slice(-ROUTE_SHOWN)} />}
            {turn.outcome ? (
              last?.kind === "ending" && !said.length && <p className="muted">It ended before the model had replied.</p>
            ) : isLive ? (
              <Draft turn={turn} />
            ) : (
              <p className="muted">At this moment, the reply was still to come.</p>
            )}
          </div>
        );
      }}
    </Loaded>
  );
}

const searchable = new WeakMap<TranscriptPart, string>();

function textOf(part: TranscriptPart): string {
  if (!searchable.has(part))
    searchable.set(part, [...part.lines, ...blocksOf(part.messages).map(({ text }) => text)].join("\n").toLowerCase());
  return searchable.get(part)!;
}

function Steps({ parts }: { parts: TranscriptPart[] }) {
  let steps = 0;
  const rows = parts
    .filter(({ messages }) => messages.length)
    .map((part, place) => ({ part, place, step: part.kind === "step" ? ++steps : 0 }));
  // Set once, so that a row does not vanish under its reader as steps arrive.
  const [folded, setFolded] = useState(rows.length - ROWS_AT_FIRST);
  const [searched, setSearched] = useState("");
  const needle = searched.trim().toLowerCase();
  const from = folded < rows.length ? Math.max(0, folded) : 0;
  const shown = needle ? rows.filter(({ part }) => textOf(part).includes(needle)) : rows.slice(from);
  return (
    <>
      <div className="row spread">
        <span className="muted">{needle ? `Found in ${count(shown.length, "row")}` : count(steps, "step")}</span>
        <input
          type="search"
          aria-label="Search the transcript"
          placeholder="Search"
          value={searched}
          onChange={(event) => setSearched(event.target.value)}
        />
      </div>
      {!needle && from > 0 && (
        <Button kind="quiet" onClick={() => setFolded(0)}>
          Show from the start
        </Button>
      )}
      <ol className="steps" aria-label="Steps">
        {shown.map(({ part, place, step }) => (
          <Row key={place} part={part} step={step} />
        ))}
      </ol>
    </>
  );
}

/** Its messages are drawn only while it is open, since a conversation may hold megabytes. */
const Row = memo(function Row({ part, step }: { part: TranscriptPart; step: number }) {
  const { kind, lines, messages, route } = part;
  const [isOpen, setOpen] = useState(kind === "ending");
  const firstLine = messages[0]!.content.trim().split("\n", 1)[0]!.slice(0, 200);
  return (
    <li className={kind}>
      <details open={isOpen} onToggle={(event) => setOpen(event.currentTarget.open)}>
        <summary>
          <small>{step || ""}</small>
          <span>
            {kind !== "step" && <strong>{TITLES[kind]}</strong>}
            {kind === "step" && lines.map((line, place) => <code key={place}>{line}</code>)}
            {kind === "step" && !lines.length && <span className="muted">{firstLine || "An empty reply"}</span>}
            {(kind === "gate" || kind === "guidance") && <span>{lines.join(" ") || firstLine}</span>}
          </span>
          <ChevronRight />
        </summary>
        {isOpen && (
          <div className="stack tight">
            <Messages of={messages} />
            {kind === "step" && <Route of={route} />}
          </div>
        )}
      </details>
    </li>
  );
});

/** Failovers, escalations and the like, as the proxy worded them. */
function Route({ of }: { of: string[] }) {
  return of.map((hop, place) => (
    <small key={place} className="muted">
      {hop}
    </small>
  ));
}

function Draft({ turn }: { turn: Turn }) {
  const route = path`/colonies/${useScene().colony.id}/turns/${turn.id}/reply`;
  return (
    <Loaded query={useGet<LiveReply>(route, { every: 300 })}>
      {({ state, text }) => (
        <div className="stack tight draft">
          <p className="row muted">
            <LoaderCircle className="spin" /> {CALLS[state]}
          </p>
          {text && <Verbatim label="The reply so far" text={text} />}
        </div>
      )}
    </Loaded>
  );
}
