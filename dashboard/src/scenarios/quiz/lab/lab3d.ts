/** The lab's 3D objects: the board, the ants and the relays between them, kept in sync with the scene. */

import { Color, Mesh, MeshBasicMaterial, RingGeometry, Vector3 } from "three";
import { AntMesh } from "../../../farm/antMesh";
import { type Label, LABELS } from "../../../farm/labels";
import { antSize } from "../../../farm/layout";
import type { Renderer } from "../../../farm/renderer";
import type { Scene3D } from "../../../farm/spec";
import type { Viewport } from "../../../farm/viewport";
import { MOTION, Walker } from "../../../farm/walker";
import { count } from "../../../scene/format";
import type { SceneStore } from "../../../scene/store";
import type { Act, Frame, QuizScene, Relay, Selection } from "../../../scene/types";
import { casteColour } from "../../../ui/castes";
import { ANT_ACTIONS, AUTHORS, isAnswer, isAntAction, RELAYS } from "../palette";
import { Flights } from "./flights";
import { arc, BOARD, LEDGE, pagePlace, PAGES_SHOWN, seatPlaces } from "./layout";
import { barrier, bead, cube, noticeBoard, sheet, TintedInstances } from "./shapes";

const [THREADS, BEADS_A_LEG, MOST_ANSWERS, STACK] = [12, 30, 4000, 6];
const HIT_RADIUS = 14;
const PALE = new Color(0xe9e4da);

export class Lab3D implements Scene3D {
  revision = 0;
  #walkers = new Map<string, Walker>();
  #size = 1;
  #stale = true;
  #ants = new AntMesh();
  #flights = new Flights();
  #board: Mesh;
  #barrier: Mesh;
  #pages = new TintedInstances(sheet(), new MeshBasicMaterial({ vertexColors: true }), PAGES_SHOWN);
  #answers: TintedInstances;
  #threads = new TintedInstances(cube(), new MeshBasicMaterial(), 2 * THREADS * BEADS_A_LEG);
  #ring = new Mesh(new RingGeometry(5.7, 6.5, 40).rotateX(-Math.PI / 2), new MeshBasicMaterial());

  constructor(
    private readonly store: SceneStore<QuizScene>,
    private readonly renderer: Renderer,
  ) {
    this.#board = Object.assign(new Mesh(noticeBoard(), renderer.material), { castShadow: true });
    this.#barrier = new Mesh(barrier(), renderer.material);
    this.#answers = new TintedInstances(bead(), renderer.material.clone(), MOST_ANSWERS);
    for (const thing of [this.#board, this.#barrier]) thing.rotateY(BOARD.facing).position.set(BOARD.x, 0, BOARD.z);
    renderer.still.add(this.#board);
    renderer.moving.add(
      this.#barrier,
      this.#pages,
      this.#answers,
      this.#ants,
      this.#threads,
      this.#flights,
      this.#ring,
    );
    renderer.invalidate("shapes");
  }

  apply(frame: Frame<QuizScene> | null): void {
    this.#stale = true;
    for (const act of Object.values(frame?.acts ?? {})) if (act) this.#send(act);
    for (const relay of Object.values(frame?.relays ?? {}))
      if (relay?.proven) this.#flights.launch("value", this.#legsOf(relay), RELAYS[relay.kind].colour);
  }

  advance(seconds: number | null): number {
    if (this.#stale) {
      this.#seat();
      this.#updateBoard();
      this.#stale = false;
      this.revision++;
    }
    if (this.#flights.advance(seconds === null ? Infinity : Math.min(seconds, 0.25))) return MOTION.moving;
    return [...this.#walkers.values()].some((walker) => walker.work) ? MOTION.working : MOTION.still;
  }

  pose(viewport: Viewport, seconds: number): void {
    this.#ants.begin();
    for (const walker of this.#walkers.values()) this.#ants.put(walker, this.#size);
    this.#ants.end(seconds, this.#size * viewport.camera.zoom > 1.5);
  }

  mark(selected: Selection | null, hovered: Selection | null, viewport: Viewport): Label[] {
    const { pages, relays, seats, colony } = this.store.scene;
    const relay = selected?.kind === "event" ? relays.get(selected.id) : undefined;
    const ant = selected?.kind === "ant" ? this.#walkers.get(selected.id) : undefined;
    const proven = [...relays.values()].filter((one) => one.proven);
    const own = proven.filter(({ writer, reader }) => writer === ant?.ant.id || reader === ant?.ant.id);
    const threads = (relay?.proven ? [relay] : ant ? own : proven).slice(-THREADS);
    this.#drawThreads(threads, (relay ?? ant) ? 0.8 : 0.5);
    this.#ring.visible = !!ant;
    if (ant) this.#ring.position.set(ant.x, 0.15, ant.z);
    this.#ring.scale.setScalar(this.#size);

    const name = (id: string | null | undefined, pointed?: (id: string) => string): Label[] => {
      const over = this.#walkers.get(id ?? "");
      if (!over || !id) return [];
      const [text, classes] = pointed ? [pointed(id), "farm-pointed"] : [id, ""];
      return [
        {
          over,
          height: -5 * this.#size - 20 / viewport.camera.zoom,
          text,
          classes,
          widest: 260,
          selects: { kind: "ant", id },
        },
      ];
    };
    const score = (id: string) => `${id} · ${seats.get(id)!.correct} right of ${seats.get(id)!.answered}`;
    const page = hovered?.kind === "event" && this.#pinned().find(({ page }) => String(page.seq) === hovered.id);
    const board = this.#board.visible
      ? `Board · ${count(pages.size, "page")}${colony.cut ? " · access cut" : ""}`
      : "No board";
    return [
      ...(page
        ? [{ over: page.at, height: page.at.y + 2, text: page.page.name, classes: "farm-pointed", widest: 260 }]
        : []),
      ...[hovered?.id, ant?.ant.id].flatMap((id) => name(id, score)),
      ...name(relay?.writer, (id) => `${id} wrote ${relay!.subject}`),
      ...name(relay?.reader, (id) => `${id} answered it`),
      {
        over: BOARD,
        height: this.#board.visible ? BOARD.foot + BOARD.height + 3.5 : 0,
        text: board,
        classes: "farm-place",
        widest: 260,
      },
      ...(this.#walkers.size < LABELS - 4 ? [...this.#walkers.keys()].flatMap((id) => name(id)) : []),
    ];
  }

  pick(viewport: Viewport, x: number, y: number): Selection | null {
    let [best, nearest]: [Selection | null, number] = [null, 1];
    const weigh = (at: Vector3, reach: number, selection: Selection) => {
      const point = viewport.project(at.x, at.y, at.z);
      const off = Math.hypot(point.x - x, point.y - y) / Math.max(HIT_RADIUS, reach * viewport.camera.zoom);
      if (off < nearest) [best, nearest] = [selection, off];
    };
    for (const id of this.#walkers.keys()) weigh(this.#head(id), 5.5 * this.#size, { kind: "ant", id });
    for (const { page, at } of this.#pinned()) weigh(at, 1.6, { kind: "event", id: String(page.seq) });
    return best;
  }

  #seat(): void {
    const { seats, ants } = this.store.scene;
    const places = seatPlaces(seats.size);
    this.#size = antSize(seats.size);
    this.#walkers.clear();
    for (const [place, seat] of [...seats.values()].entries()) {
      const ant = ants.get(seat.id);
      if (!ant) continue;
      const walker = new Walker(ant, { ...places[place]!, load: 0, action: ant.state === "working" ? "work" : "rest" });
      walker.settle(0);
      walker.coat.set(casteColour("coder")).lerp(PALE, seat.arrived ? 0 : 0.85);
      this.#walkers.set(seat.id, walker);
    }
  }

  #updateBoard(): void {
    const { colony, acts, relays } = this.store.scene;
    const stands = colony.quiz?.settings.priming !== "discovery";
    if (stands !== this.#board.visible) this.renderer.invalidate("shapes");
    this.#board.visible = stands;
    this.#barrier.visible = colony.cut;
    this.#pages.count = this.#answers.count = 0;
    for (const { page, at } of this.#pinned()) this.#pages.place(at, 1, AUTHORS[page.by].colour);
    const answers = [...acts.values()].filter(isAntAction).filter(isAnswer);
    for (const [id, given] of Map.groupBy(answers, (act) => act.ant_id)) {
      const [walker, size] = [this.#walkers.get(id!), this.#size];
      if (!walker) continue;
      const [sin, cos] = [Math.sin(walker.heading), Math.cos(walker.heading)];
      for (const [place, { seq, kind }] of given.entries()) {
        const [aside, ahead] = [4.8 * size, (2 - 2 * Math.floor(place / STACK)) * size];
        const at = new Vector3(
          walker.x - cos * aside + sin * ahead,
          (1 + 1.9 * (place % STACK)) * size,
          walker.z + sin * aside + cos * ahead,
        );
        const relay = relays.get(String(seq));
        this.#answers.place(at, 2 * size, (relay ? RELAYS[relay.kind] : ANT_ACTIONS[kind]).colour);
      }
    }
  }

  /** The newest pages, and where each hangs. */
  #pinned() {
    return [...this.store.scene.pages.values()]
      .slice(-PAGES_SHOWN)
      .map((page, place) => ({ page, at: pagePlace(place) }));
  }

  #drawThreads(relays: Relay[], thickness: number): void {
    this.#threads.count = 0;
    for (const relay of relays)
      for (const leg of this.#legsOf(relay))
        for (const at of leg.getSpacedPoints(BEADS_A_LEG - 1))
          this.#threads.place(at, thickness, RELAYS[relay.kind].colour);
  }

  /** From the writer, if it was an ant, to the board, and on to the reader. */
  #legsOf({ writer, reader, written }: Relay) {
    const page = this.#pinned().find(({ page }) => page.seq === written)?.at ?? LEDGE;
    return [...(writer ? [arc(this.#head(writer), page, 0.12)] : []), arc(page, this.#head(reader), 0.3)];
  }

  #send({ kind, ant_id, by }: Act): void {
    if (!ant_id) return;
    if (kind === "read") this.#flights.launch("page", [arc(LEDGE, this.#head(ant_id), 0.1)], ANT_ACTIONS.read.colour);
    if (kind === "post" || kind === "published")
      this.#flights.launch(
        "page",
        [arc(this.#head(ant_id), LEDGE, 0.1)],
        AUTHORS[by === "ant" ? by : "harness"].colour,
      );
  }

  #head(id: string): Vector3 {
    if (!this.#walkers.has(id)) this.#seat();
    const { x, z } = this.#walkers.get(id) ?? BOARD;
    return new Vector3(x, 4 * this.#size, z);
  }
}
