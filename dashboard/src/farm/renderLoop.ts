/** The farm's render loop: builds the 3D scene, draws it when something has changed, and handles the pointer. */

import type { SceneStore } from "../scene/store";
import type { Selection } from "../scene/types";
import { Labels } from "./labels";
import { Renderer } from "./renderer";
import type { FarmSpec, Scene3D } from "./spec";
import { Viewport } from "./viewport";
import { MOTION } from "./walker";

/** All in milliseconds. */
const [FRAME, SLOW_FRAME, GENERATION, RELABEL, VIEW_SETTLES] = [30, 70, 1200, 200, 350];
/** Pixels that a press may travel and still be a click. */
const CLICK_TOLERANCE = 6;

export interface Host {
  canvas: HTMLCanvasElement;
  labels: HTMLElement;
  onSelect: (selection: Selection | null) => void;
}

/** Null without WebGL. */
export async function startRenderLoop<Drawn extends Scene3D>(
  spec: FarmSpec<Drawn>,
  store: SceneStore,
  host: Host,
  signal: AbortSignal,
): Promise<RenderLoop<Drawn> | null> {
  const yieldToBrowser = () => new Promise((resume) => setTimeout(resume)).then(() => signal.throwIfAborted());
  for (let frame = 0; frame < 3; frame++) await new Promise(requestAnimationFrame); // the panels reach the screen first
  await yieldToBrowser();
  const gl = host.canvas.getContext("webgl2", { antialias: true, powerPreference: "low-power" });
  if (!gl) return null;
  const renderer = new Renderer(gl);
  signal.addEventListener("abort", () => renderer.dispose());
  await yieldToBrowser();
  return new RenderLoop(store, host, renderer, await spec.build(store, renderer, yieldToBrowser), signal);
}

export class RenderLoop<Drawn extends Scene3D> {
  readonly viewport: Viewport;
  version = 0;
  #labels: Labels;
  #reducedMotion = matchMedia("(prefers-reduced-motion: reduce)");
  #selected: Selection | null = null;
  #hovered: Selection | null = null;
  #request = 0;
  #inSight = false;
  #dirty = true;
  #jump = true;
  #unlabelled = true;
  #motion = MOTION.still;
  #slowView = false;
  #revision = 0;
  #last = { frame: 0, label: 0, view: -Infinity };

  constructor(
    store: SceneStore,
    private readonly host: Host,
    private readonly renderer: Renderer,
    readonly scene3d: Drawn,
    private readonly signal: AbortSignal,
  ) {
    this.#labels = new Labels(host.labels);

    this.scene3d.apply(null);
    this.viewport = new Viewport(host.canvas, () => {
      if (this.version) this.#last.view = performance.now();
      renderer.invalidate("view");
      this.#touch();
    });
    const unlisten = store.listen((frame) => {
      this.scene3d.apply(frame);
      this.#jump ||= !frame || !this.#watched;
      // The 3D scene's revision covers sites and the nest, but not the label of a selected or hovered ant.
      if (this.#selected || this.#hovered) this.#touch();
      else this.#wake();
    });
    const generations = setInterval(() => {
      if (this.#watched && !this.#reducedMotion.matches && this.scene3d.stepScenery?.()) this.#wake();
    }, GENERATION);
    const size = new ResizeObserver(() => {
      if (host.canvas.clientWidth) this.viewport.resize(host.canvas.clientWidth, host.canvas.clientHeight);
      this.#touch();
    });
    const sight = new IntersectionObserver((entries) => {
      this.#inSight = entries.at(-1)!.isIntersecting;
      this.#touch();
    });
    for (const observer of [size, sight]) observer.observe(host.canvas);
    document.addEventListener("visibilitychange", this.#touch, { signal });
    this.#reducedMotion.addEventListener("change", this.#touch, { signal });
    this.#followPointer();
    signal.addEventListener("abort", () => {
      unlisten();
      clearInterval(generations);
      cancelAnimationFrame(this.#request);
      for (const observer of [size, sight]) observer.disconnect();
      for (const part of [this.viewport, this.#labels]) part.dispose();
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

  /** The pause between frames. It grows with the last frame's cost, and is longest when no ant is walking. */
  get #rest(): number {
    const overrun = this.renderer.cost - FRAME / 2;
    const [least, share] = this.#dirty || this.#motion === MOTION.moving ? [FRAME, 2] : [2 * FRAME, 6];
    return Math.min(1000, Math.max(least, share * overrun));
  }

  #tick = (): void => {
    const now = performance.now();
    const steering = now - this.#last.view < VIEW_SETTLES;
    const changed = this.#dirty || this.#motion !== MOTION.still;
    const busy = this.renderer.busy(now);
    const wanted = changed || this.#unlabelled || (this.#slowView && !steering);
    this.#request = this.#watched && (wanted || busy || steering) ? requestAnimationFrame(this.#tick) : 0;
    if (!this.#request || !wanted || busy || (!steering && now - this.#last.frame < this.#rest)) return;
    this.#slowView = steering && (this.#slowView || this.renderer.cost > SLOW_FRAME);
    this.#draw(now);
    Object.assign(this.host.canvas.dataset, { frames: this.version, drawCalls: this.renderer.drawCalls }); // for benchmarks
  };

  #draw(now: number): void {
    const { scene3d, viewport, renderer } = this;
    const reducedMotion = this.#reducedMotion.matches;
    const seconds = this.#motion === MOTION.still ? FRAME / 1000 : (now - this.#last.frame) / 1000;
    this.#motion = scene3d.advance(reducedMotion || this.#jump ? null : seconds);
    if (this.#jump && !reducedMotion) this.#motion = MOTION.working;
    this.#unlabelled ||= this.#revision !== scene3d.revision;
    if (this.#unlabelled && (this.#motion === MOTION.still || this.#jump || now - this.#last.label > RELABEL)) {
      this.#labels.write(scene3d.mark(this.#selected, this.#hovered, viewport));
      this.#unlabelled = false;
      this.#revision = scene3d.revision;
      this.#last.label = now;
    }
    this.#dirty = this.#jump = false;
    this.#last.frame = now;
    this.version++;
    scene3d.pose(viewport, reducedMotion ? 0 : now / 1000);
    this.#labels.place(viewport);
    const density = this.#slowView ? 0.6 : Math.min(2, devicePixelRatio);
    renderer.resize(Math.ceil(viewport.width * density), Math.ceil(viewport.height * density));
    renderer.render(viewport.camera);
  }

  #followPointer(): void {
    const [{ canvas, onSelect }, options] = [this.host, { signal: this.signal }];
    const under = ({ offsetX: x, offsetY: y }: MouseEvent) =>
      this.scene3d.pick(this.viewport, x, y) ?? this.#labels.at(x, y) ?? null;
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
      (event) => press && Math.hypot(event.x - press.x, event.y - press.y) < CLICK_TOLERANCE && onSelect(under(event)),
      options,
    );
  }
}
