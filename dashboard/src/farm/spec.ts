/** What a scenario gives the farm to draw. The farm supplies lighting, camera, labels and pointer handling. */

import type { ComponentType } from "react";
import type { SceneStore } from "../scene/store";
import type { Frame, Selection } from "../scene/types";
import type { Label } from "./labels";
import type { Renderer } from "./renderer";
import type { Viewport } from "./viewport";

export interface Scene3D {
  /** Incremented when the labels go out of date. */
  readonly revision: number;
  /** After each frame, or with null when the whole scene was replaced. */
  apply(frame: Frame | null): void;
  /** Animates, and returns the highest `MOTION`. With `seconds` null, everything jumps to its final position. */
  advance(seconds: number | null): number;
  /** Just before each drawing. */
  pose(viewport: Viewport, seconds: number): void;
  /** Highlights the selection, and returns the labels, the most important first. */
  mark(selected: Selection | null, hovered: Selection | null, viewport: Viewport): Label[];
  /** What is nearest to a point on the screen, if anything is near. */
  pick(viewport: Viewport, x: number, y: number): Selection | null;
  /** Animates the scenery, about once a second. Returns whether anything changed. */
  stepScenery?(): boolean;
}

export interface MinimapSource<Drawn extends Scene3D> {
  readonly scene3d: Drawn;
  readonly viewport: Viewport;
  /** Counts the frames that showed something new. */
  readonly version: number;
}

export interface FarmSpec<Drawn extends Scene3D = Scene3D> {
  /** For a screen reader, such as "The meadow". */
  name: string;
  /** It awaits `yieldToBrowser` between slices of work, so that the page stays responsive. */
  build(store: SceneStore, renderer: Renderer, yieldToBrowser: () => Promise<void>): Promise<Drawn>;
  Legend: ComponentType;
  /** Beside the legend's button. */
  Badges?: ComponentType;
  Minimap?: ComponentType<{ loop: MinimapSource<Drawn> }>;
}
