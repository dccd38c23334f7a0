/** What a scenario gives the farm to draw. The farm supplies the light, the view, the labels and the pointer. */

import type { ComponentType } from "react";
import type { Stage } from "../scene/stage";
import type { Frame, Selection } from "../scene/types";
import type { Label } from "./labels";
import type { Lens } from "./lens";
import type { Painter } from "./painter";

export interface Diorama {
  /** It rises when the labels go out of date. */
  readonly revision: number;
  /** After each frame, or with null when the whole scene was replaced. */
  apply(frame: Frame | null): void;
  /** Gives the greatest `STIR`. With `seconds` null, everything takes its place at once. */
  advance(seconds: number | null): number;
  /** Just before each drawing. */
  pose(lens: Lens, seconds: number): void;
  /** Marks the selection, and says what to name, the most important first. */
  mark(selected: Selection | null, hovered: Selection | null, lens: Lens): Label[];
  /** What is nearest to a point on the screen, if anything is near. */
  pick(lens: Lens, x: number, y: number): Selection | null;
  /** Moves the scenery on, about once a second. Whether anything changed. */
  drift?(): boolean;
}

export interface MinimapSource<Drawn extends Diorama> {
  readonly diorama: Drawn;
  readonly lens: Lens;
  /** Counts the frames that showed something new. */
  readonly version: number;
}

export interface Setting<Drawn extends Diorama = Diorama> {
  /** For a screen reader, such as "The meadow". */
  name: string;
  /** It awaits `breathe` between slices of work, so that the panels keep answering. */
  build(stage: Stage, painter: Painter, breathe: () => Promise<void>): Promise<Drawn>;
  Legend: ComponentType;
  /** Beside the legend's button. */
  Badges?: ComponentType;
  Minimap?: ComponentType<{ show: MinimapSource<Drawn> }>;
}
