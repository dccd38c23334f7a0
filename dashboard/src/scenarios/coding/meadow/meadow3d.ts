/** The meadow's 3D objects, kept in sync with the scene. */

import { Mesh, MeshBasicMaterial, RingGeometry } from "three";
import { AntMesh } from "../../../farm/antMesh";
import { type Label, LABELS } from "../../../farm/labels";
import type { Land } from "../../../farm/land";
import { GATE, MOUND, type Spot, TINY } from "../../../farm/layout";
import type { Renderer } from "../../../farm/renderer";
import type { Scene3D } from "../../../farm/spec";
import type { Viewport } from "../../../farm/viewport";
import { MOTION, Walker, type Waypoint } from "../../../farm/walker";
import { count, words } from "../../../scene/format";
import type { SceneStore } from "../../../scene/store";
import { termsOf } from "../../../scene/terms";
import type { Colony, Frame, Selection, Status } from "../../../scene/types";
import { Crowd } from "./crowd";
import { GameOfLife } from "./gameOfLife";
import { FLAGS, Nest } from "./nest";
import { Particles } from "./particles";
import { type Site, Sites } from "./sites";

/** Pixels to an ant's unit, below which the plain shape is drawn. */
const FINE = 2.2;
const SITES_A_FRAME = 200;
/** How many ants at work have their last step over their heads. */
const STEPS_SHOWN = 4;
/** In pixels: how near a tap must be, and the widths of labels. */
const [HIT_RADIUS, BRIEF, FULL] = [16, 140, 300];

/**
 * A site's priority for a label. A life colony's tasks all share a title, so its projects rank above finished tasks.
 */
const urgency = ({ council, busy, shape }: Site): number =>
  council ? 3 : busy ? 2 : shape === "open" || shape === "built" ? 1 : 0;

export class Meadow3D implements Scene3D {
  readonly crowd = new Crowd();
  readonly sites: Sites;
  readonly life: GameOfLife;
  revision = 0;
  #nest: Nest;
  #ants = new AntMesh();
  #particles = new Particles();
  #ring = new Mesh(new RingGeometry(5.7, 6.5, 40).rotateX(-Math.PI / 2), new MeshBasicMaterial());
  #marked: Walker | Site | undefined;
  #season: Colony["season"] = null;
  /** Frames since the sites went out of date, if they are. */
  #overdue = 0;
  /** The merges drawn so far: the mound grows only once the ant that carries one has arrived. */
  #merges = 0;
  /** The status that the flag shows, once the last merge has arrived. */
  #finished: Status | null = null;

  constructor(
    private readonly store: SceneStore,
    private readonly renderer: Renderer,
    readonly land: Land,
    private readonly weeds: Mesh,
  ) {
    this.sites = new Sites(renderer.material);
    this.#nest = new Nest(renderer.material.clone());
    this.life = new GameOfLife(land, renderer.material.clone());
    renderer.still.add(this.sites, this.#nest);
    renderer.moving.add(this.life, this.#ants, this.#particles, this.#ring);
  }

  apply(frame: Frame | null): void {
    const { scene } = this.store;
    if (!frame || frame.tasks || frame.projects || frame.councils || frame.colony.edges) this.#overdue ||= 1;
    const changed = Object.entries(frame?.ants ?? {});
    if (changed.some(([id, ant]) => ant?.doing !== this.crowd.walkers.get(id)?.ant.doing)) this.revision++;
    if (frame) return this.crowd.apply(scene, frame);
    this.crowd.replace(scene);
    this.life.resow(scene.colony.merges);
  }

  stepScenery = (): boolean => this.life.step();

  advance(seconds: number | null): number {
    const { scene } = this.store;
    this.#refreshSites(seconds === null);
    if (this.#season !== scene.colony.season) this.renderer.light((this.#season = scene.colony.season));
    const reach = 4 * this.sites.size + 5.2 * this.crowd.size;
    let motion = this.#overdue ? MOTION.working : MOTION.still;
    let merges = scene.colony.merges;
    for (const walker of this.crowd.walkers.values()) {
      if (seconds === null) walker.settle(reach);
      else motion = Math.max(motion, walker.advance(seconds, reach, this.crowd.size, this.#done));
      for (const waypoint of walker.waypoints) if (waypoint.action === "merge") merges--;
    }
    const finished = scene.colony.status in FLAGS && merges === scene.colony.merges ? scene.colony.status : null;
    if (this.#nest.show(Math.max(0, merges), finished)) this.renderer.invalidate("shapes");
    if (seconds !== null && merges > this.#merges) this.#particles.burst("merge", MOUND, this.#nest.summit);
    if (seconds !== null && finished === "verified" && !this.#finished)
      this.#particles.burst("verified", MOUND, this.#nest.summit);
    if (merges !== this.#merges || finished !== this.#finished) this.revision++;
    this.#merges = merges;
    this.#finished = finished;
    this.life.sow(merges);
    // On a slow machine particles slow down, or they would come and go between two frames.
    return this.#particles.advance(seconds === null ? Infinity : Math.min(seconds, 0.25)) ? MOTION.moving : motion;
  }

  /** Redrawing hundreds of sites is costly, so their changes are gathered over a few frames. */
  #refreshSites(atOnce: boolean): void {
    if (this.#overdue && (atOnce || this.#overdue++ > this.sites.all.length / SITES_A_FRAME)) {
      const before = this.sites.size;
      if (this.sites.show(this.store.scene))
        this.renderer.invalidate(Math.max(before, this.sites.size) > TINY ? "shapes" : "view");
      this.#overdue = 0;
      this.revision++;
    }
    const roomy = Math.min(this.sites.size, this.crowd.size) > TINY;
    if (this.weeds.visible !== roomy) this.renderer.invalidate("shapes");
    this.weeds.visible = roomy;
  }

  pose(viewport: Viewport, seconds: number): void {
    const { size, walkers } = this.crowd;
    const pixels = size * viewport.camera.zoom;
    const fine = pixels > FINE;
    this.#ants.begin();
    for (const walker of walkers.values()) if (!fine || viewport.sees(walker, 9 * pixels)) this.#ants.put(walker, size);
    this.#ants.end(seconds, fine);
    this.#ring.visible = this.#marked !== undefined;
    if (!this.#marked) return;
    this.#ring.position.set(this.#marked.x, 0.15, this.#marked.z);
    this.#ring.scale.setScalar(this.#marked instanceof Walker ? size : this.sites.size);
  }

  mark(selected: Selection | null, hovered: Selection | null, viewport: Viewport): Label[] {
    const { colony, tasks } = this.store.scene;
    this.#marked = this.#find(selected);
    const pointed = [...new Set([this.#find(hovered), this.#marked])].filter((thing) => thing !== undefined);
    let waiting = 0;
    for (const task of tasks.values()) waiting += task.at_gate;
    const built = count(Math.max(0, this.#merges), termsOf(colony).merged);
    const sites = this.sites.all.filter((site) => !pointed.includes(site) && viewport.sees(site, 0));
    const room =
      this.sites.size * viewport.camera.zoom > 2.5 ? Math.min(LABELS - 4, Math.floor(viewport.width / 95)) : 3;
    const stepping = [...this.crowd.walkers.values()].filter((one) => one.ant.doing && !pointed.includes(one));
    const widest = sites.length > 3 ? BRIEF : 1.5 * BRIEF;
    const place = (over: Spot, height: number, text: string) => ({
      over,
      height,
      text,
      classes: "farm-place",
      widest: FULL,
    });
    return [
      ...pointed.map((thing) => this.#name(thing, viewport, FULL)),
      place(MOUND, this.#nest.summit + 1.5, `${words(this.#finished ?? "mound")} · ${built}`),
      place(GATE, 10.5, waiting ? `Gate · ${waiting} waiting` : "Gate"),
      ...stepping.slice(0, STEPS_SHOWN).map((walker) => this.#name(walker, viewport, 1.5 * BRIEF)),
      ...sites
        .sort((a, b) => urgency(b) - urgency(a))
        .slice(0, room)
        .map((site) => this.#name(site, viewport, widest)),
    ];
  }

  pick(viewport: Viewport, x: number, y: number): Selection | null {
    let [best, nearest]: [Walker | Site | null, number] = [null, 1];
    const weigh = (thing: Walker | Site, size: number) => {
      const point = viewport.project(thing.x, 3 * size, thing.z);
      const off = Math.hypot(point.x - x, point.y - y) / Math.max(HIT_RADIUS, 5.5 * size * viewport.camera.zoom);
      if (off < nearest) [best, nearest] = [thing, off];
    };
    for (const walker of this.crowd.walkers.values()) weigh(walker, this.crowd.size);
    for (const site of this.sites.all) weigh(site, this.sites.size);
    return best && this.#name(best, viewport, FULL).selects!;
  }

  #find(selection: Selection | null): Walker | Site | undefined {
    if (selection?.kind === "task") return this.sites.all.find(({ selects }) => selects.id === selection.id);
    const id = selection?.kind === "turn" ? this.store.scene.turns.get(selection.id)?.ant_id : selection?.id;
    return this.crowd.walkers.get(id ?? "");
  }

  #name(thing: Walker | Site, viewport: Viewport, widest: number): Label {
    if (thing instanceof Walker) {
      const { id, caste, state, doing } = thing.ant;
      const text = `${id} · ${doing ?? `${words(caste)}, ${state}`}`;
      return {
        over: thing,
        height: 9 * this.crowd.size,
        classes: widest === FULL ? "farm-pointed" : "",
        text,
        widest,
        selects: { kind: "ant", id },
      };
    }
    const { council, shape, title, selects } = thing;
    const name = title.replace(/^Make (.+) pass$/, "$1"); // a label has room only for what differs
    const text = council ? `Council: ${name}` : name;
    const classes = `farm-${council ? "council" : shape} ${widest === FULL ? "farm-pointed" : ""}`;
    // At its foot, where it hides the least.
    return {
      over: thing,
      height: -3.2 * this.sites.size - 18 / viewport.camera.zoom,
      classes,
      text,
      widest,
      selects,
    };
  }

  #done = (walker: Spot, { action }: Waypoint): void => {
    if (action === "drop") this.#particles.burst("drop", walker, 5 * this.crowd.size, this.crowd.size);
  };
}
