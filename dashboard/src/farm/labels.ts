/** A fixed pool of HTML labels over the canvas. A label that would overlap an earlier one is hidden. */

import type { Selection } from "../scene/types";
import type { Spot } from "./layout";
import type { Viewport } from "./viewport";

export const LABELS = 16;
const [HEIGHT, LETTER, PADDING] = [20, 5.8, 28];

export interface Label {
  /** The anchor, which the label follows if it moves. */
  over: Spot;
  height: number;
  text: string;
  classes: string;
  /** In pixels. Longer text is cut short. */
  widest: number;
  selects?: Selection;
}

export class Labels {
  #slots;

  constructor(private readonly layer: HTMLElement) {
    this.#slots = Array.from({ length: LABELS }, () => {
      const element = layer.appendChild(Object.assign(document.createElement("span"), { hidden: true }));
      return { element, label: undefined as Label | undefined, shown: false, x: 0, y: 0, half: 0 };
    });
  }

  /** The most important first. */
  write(labels: Label[]): void {
    this.#slots.forEach((slot, number) => {
      const [was, label] = [slot.label, (slot.label = labels[number])];
      if (!label || (label.text === was?.text && label.classes === was.classes && label.widest === was.widest)) return;
      slot.element.textContent = label.text;
      slot.element.className = `farm-label ${label.classes}`;
      slot.element.style.maxWidth = `${label.widest}px`;
      // Estimated, since measuring would force a layout in the middle of a frame.
      slot.half = Math.min(label.widest, label.text.length * LETTER + PADDING) / 2;
    });
  }

  place(viewport: Viewport): void {
    for (const slot of this.#slots) {
      const { label, element } = slot;
      let shown = false;
      if (label) {
        const point = viewport.project(label.over.x, label.height, label.over.z);
        const x = Math.round(Math.max(slot.half, Math.min(viewport.width - slot.half, point.x)));
        const y = Math.round(Math.max(HEIGHT + 2, Math.min(viewport.height - 2, point.y)));
        shown = viewport.sees(label.over, 0);
        for (const other of this.#slots) {
          if (other === slot) break;
          if (other.shown && Math.abs(other.x - x) < other.half + slot.half && Math.abs(other.y - y) < HEIGHT)
            shown = false;
        }
        if (x !== slot.x || y !== slot.y) element.style.translate = `calc(${x}px - 50%) ${y - HEIGHT}px`;
        slot.x = x;
        slot.y = y;
      }
      if (shown !== slot.shown) element.hidden = !(slot.shown = shown);
    }
  }

  at(x: number, y: number): Selection | undefined {
    return this.#slots.find(
      (slot) => slot.shown && Math.abs(slot.x - x) < slot.half && y < slot.y && y > slot.y - HEIGHT,
    )?.label?.selects;
  }

  dispose(): void {
    this.layer.replaceChildren();
  }
}
