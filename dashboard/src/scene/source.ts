/** Where a colony's scenes come from: the kernel, or an exported file. */

import type { Event } from "../api/generated/kernel";
import { get, path } from "../api/http";
import { follow, type Subscriber } from "./feed";
import type { Frame, Line, Snapshot } from "./types";

export interface Entry {
  event: Event;
  line: Line;
}

export interface Source {
  id: string;
  scene(at?: number): Promise<Snapshot>;
  frames(after: number, limit: number): Promise<Frame[]>;
  /** The event, then its cause, and so on for up to 30. */
  causes(seq: number): Promise<Entry[]>;
  follow(subscriber: Subscriber, signal: AbortSignal): void;
}

export const routes = {
  scene: (id: string) => path`/colonies/${id}/_farm/scene`,
  events: (id: string, after: number, limit: number) =>
    path`/colonies/${id}/_farm/events?after=${after}&limit=${limit}`,
  chronicle: (id: string, at: number) => path`/colonies/${id}/chronicle?seq=${at}`,
  body: (id: string, name: string) => path`/colonies/${id}/bodies/${name}`,
  transcript: (id: string, turn: string, after: number) =>
    path`/colonies/${id}/turns/${turn}/transcript?after=${after}`,
  diff: (id: string, base: string, commit: string) =>
    path`/colonies/${id}/workspace/diff?base=${base}&commit=${commit}`,
};

export const liveSource = (id: string): Source => ({
  id,
  scene: (at) => get(routes.scene(id) + (at ? `?at=${at}` : "")),
  frames: (after, limit) => get(path`/colonies/${id}/_farm/frames?after=${after}&limit=${limit}`),
  causes: (seq) => get(path`/colonies/${id}/_farm/causes?of=${seq}`),
  follow: (subscriber, signal) => void follow(path`/api/v1/colonies/${id}/_farm/feed`, subscriber, signal),
});
