/** Everything on the slab, kept in step with the scene. */

import { Mesh, MeshBasicMaterial, RingGeometry } from "three";
import { AntMesh } from "../../../farm/antMesh";
import { type Label, LABELS } from "../../../farm/labels";
import type { Land } from "../../../farm/land";
import { GATE, MOUND, type Spot, TINY } from "../../../farm/layout";
import type { Lens } from "../../../farm/lens";
import type { Painter } from "../../../farm/painter";
import type { Diorama } from "../../../farm/setting";
import { type Errand, STIR, Walker } from "../../../farm/walker";
import { count, words } from "../../../scene/format";
import type { Stage } from "../../../scene/stage";
import { termsOf } from "../../../scene/terms";
import type { Colony, Frame, Selection } from "../../../scene/types";
import { Herd } from "./herd";
import { Life } from "./life";
import { Nest } from "./nest";
import { type Site, Sites } from "./sites";
import { Sparks } from "./sparks";

/** Pixels to an ant's unit, below which the plain shape is drawn. */
const FINE = 2.2;
const SITES_A_FRAME = 200;
/** In pixels: how near a tap must be, and the widths of labels. */
const [FINGER, BRIEF, FULL] = [16, 140, 300];

/** Which sites get the few labels. A life colony's tasks all have one title, so its cottages come before those done. */
const urgency = ({ council, busy, shape }: Site): number =>
  council ? 3 : busy ? 2 : shape === "open" || shape === "built" ? 1 : 0;

export class MeadowDiorama implements Diorama {
  readonly herd = new Herd();
  readonly sites: Sites;
  readonly life: Life;
  revision = 0;
  #nest: Nest;
  #ants = new AntMesh();
  #sparks = new Sparks();
  #ring = new Mesh(new RingGeometry(5.7, 6.5, 40).rotateX(-Math.PI / 2), new MeshBasicMaterial());
  #marked: Walker | Site | undefined;
  #season: Colony["season"] = null;
  /** Frames since the sites went out of date, if they are. */
  #overdue = 0;
  /** The merges on show: the mound waits for the ant that is carrying one in. */
  #merges = 0;
  #verified = false;

  constructor(
    private readonly stage: Stage,
    private readonly painter: Painter,
    readonly land: Land,
    private readonly weeds: Mesh,
  ) {
    this.sites = new Sites(painter.material);
    this.#nest = new Nest(painter.material.clone());
    this.life = new Life(land, painter.material.clone());
    painter.still.add(this.sites, this.#nest);
    painter.moving.add(this.life, this.#ants, this.#sparks, this.#ring);
  }

  apply(frame: Frame | null): void {
    const { scene } = this.stage;
    if (!frame || frame.tasks || frame.projects || frame.councils || frame.colony.edges) this.#overdue ||= 1;
    if (frame) return this.herd.apply(scene, frame);
    this.herd.replace(scene);
    this.life.resow(scene.colony.merges);
  }

  drift = (): boolean => this.life.step();

  advance(seconds: number | null): number {
    const { scene } = this.stage;
    this.#tend(seconds === null);
    if (this.#season !== scene.colony.season) this.painter.light((this.#season = scene.colony.season));
    const reach = 4 * this.sites.size + 5.2 * this.herd.size;
    let stir = this.#overdue ? STIR.working : STIR.still;
    let merges = scene.colony.merges;
    for (const walker of this.herd.walkers.values()) {
      if (seconds === null) walker.settle(reach);
      else stir = Math.max(stir, walker.advance(seconds, reach, this.herd.size, this.#done));
      for (const errand of walker.errands) if (errand.deed === "merge") merges--;
    }
    const verified = scene.colony.status === "verified" && merges === scene.colony.merges;
    if (this.#nest.show(Math.max(0, merges), verified)) this.painter.invalidate("shapes");
    if (seconds !== null && merges > this.#merges) this.#sparks.burst("merge", MOUND, this.#nest.summit);
    if (seconds !== null && verified && !this.#verified) this.#sparks.burst("verified", MOUND, this.#nest.summit);
    if (merges !== this.#merges || verified !== this.#verified) this.revision++;
    this.#merges = merges;
    this.#verified = verified;
    this.life.sow(merges);
    // On a slow machine sparks fly slowly, or they would come and go between two frames.
    return this.#sparks.advance(seconds === null ? Infinity : Math.min(seconds, 0.25)) ? STIR.moving : stir;
  }

  /** Redrawing hundreds of sites is costly, so their changes are gathered over a few frames. */
  #tend(atOnce: boolean): void {
    if (this.#overdue && (atOnce || this.#overdue++ > this.sites.all.length / SITES_A_FRAME)) {
      const before = this.sites.size;
      if (this.sites.show(this.stage.scene))
        this.painter.invalidate(Math.max(before, this.sites.size) > TINY ? "shapes" : "view");
      this.#overdue = 0;
      this.revision++;
    }
    const roomy = Math.min(this.sites.size, this.herd.size) > TINY;
    if (this.weeds.visible !== roomy) this.painter.invalidate("shapes");
    this.weeds.visible = roomy;
  }

  pose(lens: Lens, seconds: number): void {
    const { size, walkers } = this.herd;
    const pixels = size * lens.camera.zoom;
    const fine = pixels > FINE;
    this.#ants.begin();
    for (const walker of walkers.values()) if (!fine || lens.sees(walker, 9 * pixels)) this.#ants.put(walker, size);
    this.#ants.end(seconds, fine);
    this.#ring.visible = this.#marked !== undefined;
    if (!this.#marked) return;
    this.#ring.position.set(this.#marked.x, 0.15, this.#marked.z);
    this.#ring.scale.setScalar(this.#marked instanceof Walker ? size : this.sites.size);
  }

  mark(selected: Selection | null, hovered: Selection | null, lens: Lens): Label[] {
    const { colony, tasks } = this.stage.scene;
    this.#marked = this.#find(selected);
    const pointed = [...new Set([this.#find(hovered), this.#marked])].filter((thing) => thing !== undefined);
    let waiting = 0;
    for (const task of tasks.values()) waiting += task.at_gate;
    const built = count(Math.max(0, this.#merges), termsOf(colony).merged);
    const sites = this.sites.all.filter((site) => !pointed.includes(site) && lens.sees(site, 0));
    const room = this.sites.size * lens.camera.zoom > 2.5 ? Math.min(LABELS - 4, Math.floor(lens.width / 95)) : 3;
    const widest = sites.length > 3 ? BRIEF : 1.5 * BRIEF;
    const place = (over: Spot, height: number, text: string) => ({
      over,
      height,
      text,
      classes: "farm-place",
      widest: FULL,
    });
    return [
      ...pointed.map((thing) => this.#name(thing, lens, FULL)),
      place(MOUND, this.#nest.summit + 1.5, `${this.#verified ? "Verified" : "Mound"} · ${built}`),
      place(GATE, 10.5, waiting ? `Gate · ${waiting} waiting` : "Gate"),
      ...sites
        .sort((a, b) => urgency(b) - urgency(a))
        .slice(0, room)
        .map((site) => this.#name(site, lens, widest)),
    ];
  }

  pick(lens: Lens, x: number, y: number): Selection | null {
    let [best, nearest]: [Walker | Site | null, number] = [null, 1];
    const weigh = (thing: Walker | Site, size: number) => {
      const point = lens.project(thing.x, 3 * size, thing.z);
      const off = Math.hypot(point.x - x, point.y - y) / Math.max(FINGER, 5.5 * size * lens.camera.zoom);
      if (off < nearest) [best, nearest] = [thing, off];
    };
    for (const walker of this.herd.walkers.values()) weigh(walker, this.herd.size);
    for (const site of this.sites.all) weigh(site, this.sites.size);
    return best && this.#name(best, lens, FULL).selects!;
  }

  #find(selection: Selection | null): Walker | Site | undefined {
    if (selection?.kind === "task") return this.sites.all.find(({ selects }) => selects.id === selection.id);
    const id = selection?.kind === "turn" ? this.stage.scene.turns.get(selection.id)?.ant_id : selection?.id;
    return this.herd.walkers.get(id ?? "");
  }

  #name(thing: Walker | Site, lens: Lens, widest: number): Label {
    if (thing instanceof Walker) {
      const { id, caste, state } = thing.ant;
      const text = `${id} · ${words(caste)}, ${state}`;
      return {
        over: thing,
        height: 9 * this.herd.size,
        classes: "farm-pointed",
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
      height: -3.2 * this.sites.size - 18 / lens.camera.zoom,
      classes,
      text,
      widest,
      selects,
    };
  }

  #done = (walker: Spot, { deed }: Errand): void => {
    if (deed === "drop") this.#sparks.burst("drop", walker, 5 * this.herd.size, this.herd.size);
  };
}
