import type { Frame, Scene, Snapshot, TableName } from "./types";

/** The kernel sends every table of the colony's scenario, empty or not. */
const tablesOf = (scene: Scene | Snapshot) => Object.keys(scene).filter((name) => name !== "colony") as TableName[];

/** Called after each frame is applied, or with null when the whole scene was replaced, as by a rewind. */
export type Listener = (frame: Frame | null) => void;

/** Holds a scene and applies frames to it. Tables change in place, and a changed record is a new object. */
export class SceneStore<Of extends Scene = Scene> {
  scene: Of;
  #listeners = new Set<Listener>();

  constructor(snapshot: Snapshot) {
    this.scene = sceneOf(snapshot);
  }

  listen(listener: Listener): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  replace(snapshot: Snapshot): void {
    this.scene = sceneOf(snapshot);
    for (const listener of this.#listeners) listener(null);
  }

  apply(frame: Frame): void {
    this.scene.colony = { ...this.scene.colony, ...frame.colony };
    for (const name of tablesOf(this.scene)) {
      const table: Map<string, unknown> = this.scene[name];
      for (const [key, record] of Object.entries(frame[name] ?? {})) {
        if (record === null) table.delete(key);
        else table.set(key, record);
      }
    }
    for (const listener of this.#listeners) listener(frame);
  }

  snapshot(): Snapshot {
    const tables = tablesOf(this.scene).map((name) => [name, [...this.scene[name]]]);
    return { colony: this.scene.colony, ...Object.fromEntries(tables) };
  }
}

function sceneOf<Of extends Scene>(snapshot: Snapshot): Of {
  const tables = tablesOf(snapshot).map((name) => [name, new Map<string, unknown>(snapshot[name])]);
  return { colony: snapshot.colony, ...Object.fromEntries(tables) };
}
