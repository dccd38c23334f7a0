/** Streams a colony's frames, and reconnects until aborted. Each connection resumes after the last event received. */

import { EventSourceParserStream } from "eventsource-parser/stream";
import { request } from "../api/http";
import { session } from "../api/session";
import type { Frame } from "./types";

export interface Subscriber {
  /** The last event received. */
  seq(): number;
  onFrame(frame: Frame): void;
  onConnection(up: boolean): void;
}

const RETRY_MS = 700;

export const sleep = (ms: number) => new Promise((wake) => setTimeout(wake, ms));

export async function follow(url: string, subscriber: Subscriber, signal: AbortSignal): Promise<void> {
  let socketsWork = false;
  while (!signal.aborted) {
    // A socket comes first, since a browser allows only six event streams to a host. Some proxies refuse it.
    const opened = await bySocket(url, subscriber, signal);
    socketsWork ||= opened;
    if (!opened) await byStream(url, subscriber, signal, socketsWork).catch(() => {}); // the next line reports the failure
    if (!signal.aborted) subscriber.onConnection(false);
    await sleep(RETRY_MS);
  }
}

/** Resolves when it closes, with whether it ever opened. */
function bySocket(url: string, subscriber: Subscriber, signal: AbortSignal): Promise<boolean> {
  const address = `${location.origin.replace("http", "ws")}${url}?after=${subscriber.seq()}`;
  const socket = new WebSocket(address, ["anthill", session() ?? "none"]);
  const close = () => socket.close();
  let opened = false;
  signal.addEventListener("abort", close);
  socket.onopen = () => subscriber.onConnection((opened = true));
  socket.onmessage = (message) => subscriber.onFrame(JSON.parse(message.data));
  return new Promise((resolve) => {
    socket.onclose = () => {
      signal.removeEventListener("abort", close);
      resolve(opened);
    };
  });
}

/** If sockets work, this only probes the route, since a refused socket does not reveal that the session has ended. */
async function byStream(url: string, subscriber: Subscriber, signal: AbortSignal, socketsWork: boolean): Promise<void> {
  const response = await request(url, { headers: { "Last-Event-ID": String(subscriber.seq()) }, signal });
  if (socketsWork) return response.body!.cancel();
  subscriber.onConnection(true);
  await response
    .body!.pipeThrough(new TextDecoderStream())
    .pipeThrough(new EventSourceParserStream())
    .pipeTo(new WritableStream({ write: (message) => subscriber.onFrame(JSON.parse(message.data)) }));
}
