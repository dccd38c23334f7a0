/** Runs the farm in a canvas: builds it, draws it when something has changed, and answers the pointer. */

import type { Stage } from "../scene/stage";
import type { Selection } from "../scene/types";
import { Labels } from "./labels";
import { Lens } from "./lens";
import { Painter } from "./painter";
import type { Diorama, Setting } from "./setting";
import { STIR } from "./walker";

/** All in milliseconds. */
const [FRAME, SLOW_FRAME, GENERATION, RELABEL, VIEW_SETTLES] = [30, 70, 1200, 200, 350];
/** Pixels that a press may travel and still be a click. */
const SLIP = 6;

export interface Host {
  canvas: HTMLCanvasElement;
  labels: HTMLElement;
  onSelect: (selection: Selection | null) => void;
}

/** Null without WebGL. */
export async function openShow<Drawn extends Diorama>(
  setting: Setting<Drawn>,
  stage: Stage,
  host: Host,
  signal: AbortSignal,
): Promise<Show<Drawn> | null> {
  const breathe = () => new Promise((resume) => setTimeout(resume)).then(() => signal.throwIfAborted());
  for (let frame = 0; frame < 3; frame++) await new Promise(requestAnimationFrame); // the panels reach the screen first
  await breathe();
  const gl = host.canvas.getContext("webgl2", { antialias: true, powerPreference: "low-power" });
  if (!gl) return null;
  const painter = new Painter(gl);
  signal.addEventListener("abort", () => painter.dispose());
  await breathe();
  return new Show(stage, host, painter, await setting.build(stage, painter, breathe), signal);
}

export class Show<Drawn extends Diorama> {
  readonly lens: Lens;
  version = 0;
  #labels: Labels;
  #calm = matchMedia("(prefers-reduced-motion: reduce)");
  #selected: Selection | null = null;
  #hovered: Selection | null = null;
  #request = 0;
  #inSight = false;
  #dirty = true;
  #jump = true;
  #unlabelled = true;
  #stir = STIR.still;
  #slowView = false;
  #revision = 0;
  #last = { frame: 0, label: 0, view: -Infinity };

  constructor(
    stage: Stage,
    private readonly host: Host,
    private readonly painter: Painter,
    readonly diorama: Drawn,
    private readonly signal: AbortSignal,
  ) {
    this.#labels = new Labels(host.labels);

    this.diorama.apply(null);
    this.lens = new Lens(host.canvas, () => {
      if (this.version) this.#last.view = performance.now();
      painter.invalidate("view");
      this.#touch();
    });
    const unlisten = stage.listen((frame) => {
      this.diorama.apply(frame);
      this.#jump ||= !frame || !this.#watched;
      // The diorama's revision covers the sites and the nest, which leaves the ants that are named.
      if (this.#selected || this.#hovered) this.#touch();
      else this.#wake();
    });
    const generations = setInterval(() => {
      if (this.#watched && !this.#calm.matches && this.diorama.drift?.()) this.#wake();
    }, GENERATION);
    const size = new ResizeObserver(() => {
      if (host.canvas.clientWidth) this.lens.resize(host.canvas.clientWidth, host.canvas.clientHeight);
      this.#touch();
    });
    const sight = new IntersectionObserver((entries) => {
      this.#inSight = entries.at(-1)!.isIntersecting;
      this.#touch();
    });
    for (const observer of [size, sight]) observer.observe(host.canvas);
    document.addEventListener("visibilitychange", this.#touch, { signal });
    this.#calm.addEventListener("change", this.#touch, { signal });
    this.#followPointer();
    signal.addEventListener("abort", () => {
      unlisten();
      clearInterval(generations);
      cancelAnimationFrame(this.#request);
      for (const observer of [size, sight]) observer.disconnect();
      for (const part of [this.lens, this.#labels]) part.dispose();
    });
  }

  select(selection: Selection | null): void {
    this.#selected = selection;
    this.#touch();
  }

  get #watched(): boolean {
    return this.#inSight && !document.hidden && !this.signal.aborted;
  }

  #touch = (): void => {
    this.#unlabelled = true;
    this.#wake();
  };

  #wake(): void {
    this.#dirty = true;
    if (this.#watched) this.#request ||= requestAnimationFrame(this.#tick);
  }

  /** A slow machine rests in proportion to how long it drew, and longest when ants are only at work. */
  get #rest(): number {
    const overrun = this.painter.cost - FRAME / 2;
    const [least, share] = this.#dirty || this.#stir === STIR.moving ? [FRAME, 2] : [2 * FRAME, 6];
    return Math.min(1000, Math.max(least, share * overrun));
  }

  #tick = (): void => {
    const now = performance.now();
    const steering = now - this.#last.view < VIEW_SETTLES;
    const changed = this.#dirty || this.#stir !== STIR.still;
    const busy = this.painter.busy(now);
    const wanted = changed || this.#unlabelled || (this.#slowView && !steering);
    this.#request = this.#watched && (wanted || busy || steering) ? requestAnimationFrame(this.#tick) : 0;
    if (!this.#request || !wanted || busy || (!steering && now - this.#last.frame < this.#rest)) return;
    this.#slowView = steering && (this.#slowView || this.painter.cost > SLOW_FRAME);
    this.#draw(now);
    Object.assign(this.host.canvas.dataset, { frames: this.version, drawCalls: this.painter.drawCalls }); // for benchmarks
  };

  #draw(now: number): void {
    const { diorama, lens, painter } = this;
    const calm = this.#calm.matches;
    const seconds = this.#stir === STIR.still ? FRAME / 1000 : (now - this.#last.frame) / 1000;
    this.#stir = diorama.advance(calm || this.#jump ? null : seconds);
    if (this.#jump && !calm) this.#stir = STIR.working;
    this.#unlabelled ||= this.#revision !== diorama.revision;
    if (this.#unlabelled && (this.#stir === STIR.still || this.#jump || now - this.#last.label > RELABEL)) {
      this.#labels.write(diorama.mark(this.#selected, this.#hovered, lens));
      this.#unlabelled = false;
      this.#revision = diorama.revision;
      this.#last.label = now;
    }
    this.#dirty = this.#jump = false;
    this.#last.frame = now;
    this.version++;
    diorama.pose(lens, calm ? 0 : now / 1000);
    this.#labels.place(lens);
    const density = this.#slowView ? 0.6 : Math.min(2, devicePixelRatio);
    painter.resize(Math.ceil(lens.width * density), Math.ceil(lens.height * density));
    painter.paint(lens.camera);
  }

  #followPointer(): void {
    const [{ canvas, onSelect }, options] = [this.host, { signal: this.signal }];
    const under = ({ offsetX: x, offsetY: y }: MouseEvent) =>
      this.diorama.pick(this.lens, x, y) ?? this.#labels.at(x, y) ?? null;
    const hover = (selection: Selection | null) => {
      if (selection?.id === this.#hovered?.id) return;
      this.#hovered = selection;
      canvas.classList.toggle("pointing", selection !== null);
      this.#touch();
    };
    let press: PointerEvent | null = null;
    canvas.addEventListener(
      "pointerdown",
      (event) => (press = event.isPrimary && !event.button ? event : null),
      options,
    );
    canvas.addEventListener("pointermove", (event) => event.buttons || hover(under(event)), options);
    canvas.addEventListener("pointerleave", () => hover(null), options);
    canvas.addEventListener(
      "pointerup",
      (event) => press && Math.hypot(event.x - press.x, event.y - press.y) < SLIP && onSelect(under(event)),
      options,
    );
  }
}
