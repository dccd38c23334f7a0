/** Playback: chooses whether the live scene or an earlier one is displayed, and handles seeking and replay. */

import { sleep } from "./feed";
import type { Source } from "./source";
import { SceneStore } from "./store";
import type { Scene, Snapshot } from "./types";

const REDRAW_MS = 150;
const PAGE = 500;
const LONGEST_WAIT_MS = 2000;

export class Player<Of extends Scene = Scene> {
  readonly store: SceneStore<Of>;
  /** The live scene, which keeps updating while `store` holds an earlier one. */
  readonly present: SceneStore<Of>;
  /** The event that the user has rewound to, which `store` may not have reached yet. Null when live. */
  cursor: number | null = null;
  playing = false;
  speed = 4;
  connected = true;
  error: Error | null = null;
  version = 0;

  #watchers = new Set<() => void>();
  #redraw: number | undefined;
  /** Incremented by each user action, so that a seek or a replay can tell that it was superseded. */
  #move = 0;
  #seeking = false;

  constructor(
    readonly source: Source,
    snapshot: Snapshot,
    signal: AbortSignal,
  ) {
    this.store = new SceneStore(snapshot);
    this.present = new SceneStore(snapshot);
    signal.addEventListener("abort", () => this.#move++);
    source.follow(
      {
        seq: () => this.last,
        onFrame: (frame) => {
          this.present.apply(frame);
          if (this.cursor === null) this.store.apply(frame);
          this.#changedSoon();
        },
        onConnection: (up) => {
          this.connected = up;
          this.#changedSoon();
        },
      },
      signal,
    );
  }

  get last(): number {
    return this.present.scene.colony.seq;
  }

  subscribe = (watcher: () => void): (() => void) => {
    this.#watchers.add(watcher);
    return () => void this.#watchers.delete(watcher);
  };

  toPresent(): void {
    this.cursor = null;
    this.pause();
    this.store.replace(this.present.snapshot());
    this.#changed();
  }

  seek(seq: number): void {
    if (seq >= this.last) return this.toPresent();
    this.cursor = Math.max(1, seq);
    this.pause();
  }

  pause(): void {
    this.#move++;
    this.playing = false;
    this.error = null;
    this.#changed();
    void this.#catchUp();
  }

  setSpeed(speed: number): void {
    this.speed = speed;
    this.#changed();
  }

  /** From the cursor, or from the start, until it meets the present. */
  async play(): Promise<void> {
    const move = ++this.#move;
    this.playing = true;
    this.cursor ??= 1;
    this.#changed();
    try {
      await this.#replay(() => move === this.#move);
    } catch (error) {
      this.#fail(error);
    }
  }

  async #replay(wanted: () => boolean): Promise<void> {
    if (this.store.scene.colony.seq !== this.cursor) {
      const snapshot = await this.source.scene(this.cursor!);
      if (wanted()) this.store.replace(snapshot);
    }
    let owed = 0;
    while (wanted() && this.cursor! < this.last) {
      for (const frame of await this.source.frames(this.cursor!, PAGE)) {
        const gap = (frame.colony.ts ?? 0) - this.store.scene.colony.ts;
        owed += Math.min(LONGEST_WAIT_MS, Math.max(0, gap * 1000)) / this.speed;
        if (owed > 15) {
          await sleep(owed);
          owed = 0;
        }
        if (!wanted()) return;
        this.store.apply(frame);
        this.cursor = frame.seq;
        this.#changedSoon();
      }
    }
    if (wanted()) this.toPresent();
  }

  /** One request at a time, however fast the user scrubs. */
  async #catchUp(): Promise<void> {
    if (this.#seeking) return;
    this.#seeking = true;
    const isResting = () => this.cursor !== null && !this.playing;
    try {
      while (isResting() && this.cursor !== this.store.scene.colony.seq) {
        const snapshot = await this.source.scene(this.cursor!);
        if (isResting()) this.store.replace(snapshot);
        this.#changed();
      }
    } catch (error) {
      this.#fail(error);
    }
    this.#seeking = false;
  }

  #fail(error: unknown): void {
    this.playing = false;
    this.error = error as Error;
    this.#changed();
  }

  /** The panels are redrawn a few times a second, however many events arrive. */
  #changedSoon(): void {
    this.#redraw ??= setTimeout(() => this.#changed(), REDRAW_MS);
  }

  #changed(): void {
    clearTimeout(this.#redraw);
    this.#redraw = undefined;
    this.version++;
    for (const watcher of this.#watchers) watcher();
  }
}
