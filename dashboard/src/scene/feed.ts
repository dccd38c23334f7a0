/** Follows a colony for as long as it is watched. Every connection starts after the last event that arrived. */

import { EventSourceParserStream } from "eventsource-parser/stream";
import { request } from "../api/http";
import { session } from "../api/session";
import type { Frame } from "./types";

export interface Viewer {
  /** The last event that it has. */
  seq(): number;
  onFrame(frame: Frame): void;
  onLink(up: boolean): void;
}

const RETRY_MS = 700;

export const sleep = (ms: number) => new Promise((wake) => setTimeout(wake, ms));

export async function follow(url: string, viewer: Viewer, signal: AbortSignal): Promise<void> {
  let socketsWork = false;
  while (!signal.aborted) {
    // A socket comes first, since a browser allows only six event streams to a host. Some proxies refuse it.
    const opened = await bySocket(url, viewer, signal);
    socketsWork ||= opened;
    if (!opened) await byStream(url, viewer, signal, socketsWork).catch(() => {}); // the viewer is told, just below
    if (!signal.aborted) viewer.onLink(false);
    await sleep(RETRY_MS);
  }
}

/** Resolves when it closes, with whether it ever opened. */
function bySocket(url: string, viewer: Viewer, signal: AbortSignal): Promise<boolean> {
  const address = `${location.origin.replace("http", "ws")}${url}?after=${viewer.seq()}`;
  const socket = new WebSocket(address, ["anthill", session() ?? "none"]);
  const close = () => socket.close();
  let opened = false;
  signal.addEventListener("abort", close);
  socket.onopen = () => viewer.onLink((opened = true));
  socket.onmessage = (message) => viewer.onFrame(JSON.parse(message.data));
  return new Promise((resolve) => {
    socket.onclose = () => {
      signal.removeEventListener("abort", close);
      resolve(opened);
    };
  });
}

/** Where sockets work, it only asks, since a refused socket does not say that the session has ended. */
async function byStream(url: string, viewer: Viewer, signal: AbortSignal, socketsWork: boolean): Promise<void> {
  const response = await request(url, { headers: { "Last-Event-ID": String(viewer.seq()) }, signal });
  if (socketsWork) return response.body!.cancel();
  viewer.onLink(true);
  await response
    .body!.pipeThrough(new TextDecoderStream())
    .pipeThrough(new EventSourceParserStream())
    .pipeTo(new WritableStream({ write: (message) => viewer.onFrame(JSON.parse(message.data)) }));
}
