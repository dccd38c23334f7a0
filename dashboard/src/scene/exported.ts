/** Exports a run as one HTML file, holding this page's script and styles and the kernel's recorded responses. */

import { get, readFrom, request } from "../api/http";
import { queries } from "../api/queries";
import type { Player } from "./player";
import { type Entry, routes, type Source } from "./source";
import { SceneStore } from "./store";
import type { Frame, Snapshot, Turn } from "./types";

const MAX_EVENTS = 100_000;
const MAX_TURNS = 2000;
const MAX_HEADS = 100;
const MAX_CHARACTERS = 200_000_000;
const MAX_CAUSES = 30;
const PAGE = 5000;
const EDITIONS = 8;

interface Recording {
  first: Snapshot;
  /** From the second event on. */
  frames: Frame[];
  entries: Entry[];
  answers: [string, unknown][];
}

/** The events at which an export has the chronicle, from the first to the last. */
export const editions = (last: number): number[] =>
  Array.from({ length: EDITIONS }, (_, place) => 1 + Math.round(((last - 1) * place) / (EDITIONS - 1)));

export async function exportRun({ source, last, present }: Player): Promise<Blob> {
  if (last > MAX_EVENTS) throw new Error(`An export holds at most ${MAX_EVENTS.toLocaleString("en")} events.`);
  const run: Recording = { first: await source.scene(1), frames: [], entries: [], answers: [] };
  for (let after = 0; after < last; after += PAGE) {
    const limit = Math.min(PAGE, last - after);
    run.frames.push(...(await source.frames(after, limit)).filter((frame) => frame.seq > 1));
    run.entries.push(...(await get<Entry[]>(routes.events(source.id, after, limit))));
  }
  delete (run.entries[0]!.event.payload.request as { toolchain?: unknown }).toolchain; // the paths of the user's machine
  const { base, baseline_id } = present.scene.colony;
  const wanted = [...details(source.id, base, run.frames), ...(baseline_id ? [routes.scene(baseline_id)] : [])];
  wanted.push(...editions(last).map((at) => routes.chronicle(source.id, at)));
  let size = 0;
  const read = async () => {
    while (wanted.length && size < MAX_CHARACTERS) {
      const route = wanted.pop()!;
      const answer = await queries.fetchQuery({ queryKey: [route], queryFn: () => get(route), gcTime: 0 }); // retried
      size += JSON.stringify(answer).length;
      run.answers.push([route, answer]);
    }
  };
  await Promise.all([read(), read(), read(), read()]);
  return page(run);
}

/** Prompts, transcripts, checks and diffs, the most wanted last. */
function details(id: string, base: string | null, frames: Frame[]): Set<string> {
  const turns = new Map<string, Turn>();
  for (const turn of frames.flatMap((frame) => Object.values(frame.turns ?? {}))) if (turn) turns.set(turn.id, turn);
  const found = new Set<string>();
  for (const turn of [...turns.values()].slice(-MAX_TURNS)) {
    for (const name of [turn.spec, turn.result]) if (name) found.add(routes.body(id, name));
    found.add(routes.transcript(id, turn.id, turn.seq - 1));
    if (turn.base && turn.commit) found.add(routes.diff(id, turn.base, turn.commit));
  }
  for (const { colony } of frames.filter((frame) => frame.colony.head || frame.colony.result).slice(-MAX_HEADS)) {
    if (base && colony.head) found.add(routes.diff(id, base, colony.head));
    if (colony.result) found.add(routes.body(id, colony.result));
  }
  return found;
}

/** Everything goes in as base64, so no text of the run's is ever read as markup. */
async function page(run: Recording): Promise<Blob> {
  const own = async (url: string) => base64(await (await request(url)).blob());
  const packed = new Blob([JSON.stringify(run)]).stream().pipeThrough(new CompressionStream("gzip"));
  const policy =
    "default-src 'none'; script-src data:; style-src data: 'unsafe-inline'; img-src data:; font-src data:; connect-src data:";
  const lines = [
    `<!doctype html><html lang="en"><meta charset="utf-8"><meta name="color-scheme" content="dark">`,
    `<meta name="viewport" content="width=device-width, initial-scale=1">`,
    `<meta http-equiv="Content-Security-Policy" content="${policy}">`,
    `<link rel="stylesheet" href="data:text/css;charset=utf-8;base64,${await own("/farm.css")}">`,
    `<div id="root"></div>`,
    `<script id="run" type="text/plain">${await base64(await new Response(packed).blob())}</script>`,
    `<script type="module" src="data:text/javascript;base64,${await own("/farm.js")}"></script>`,
  ];
  return new Blob([lines.join("\n")], { type: "text/html" });
}

function base64(blob: Blob): Promise<string> {
  const reader = new FileReader();
  reader.readAsDataURL(blob);
  return new Promise((resolve, reject) => {
    reader.onload = () => resolve(String(reader.result).split(",").pop()!);
    reader.onerror = () => reject(reader.error);
  });
}

/** Null unless this page is an exported run. */
export async function openExport(): Promise<Source | null> {
  const packed = document.getElementById("run")?.textContent;
  if (!packed) return null;
  const bytes = (await fetch(`data:;base64,${packed}`)).body!.pipeThrough(new DecompressionStream("gzip"));
  const { first, frames, entries, answers }: Recording = await new Response(bytes).json();
  readFrom(new Map(answers));
  return {
    id: first.colony.id,
    async scene(at = Infinity) {
      const store = new SceneStore(first);
      for (const frame of frames.slice(0, at - 1)) store.apply(frame);
      return store.snapshot();
    },
    frames: async (after, limit) => frames.slice(after - 1, after - 1 + limit),
    async causes(seq) {
      const chain: Entry[] = [];
      for (
        let entry = entries[seq - 1];
        entry && chain.length < MAX_CAUSES;
        entry = entries[(entry.event.cause ?? 0) - 1]
      ) {
        chain.push(entry);
      }
      return chain;
    },
    follow() {},
  };
}
