/** The town's 3D objects and citizens, kept in sync with the scene. */

import { MathUtils, Mesh, MeshBasicMaterial, RingGeometry } from "three";
import { AntMesh } from "../../../farm/antMesh";
import type { Label } from "../../../farm/labels";
import type { Renderer } from "../../../farm/renderer";
import type { Scene3D } from "../../../farm/spec";
import type { Viewport } from "../../../farm/viewport";
import { MOTION } from "../../../farm/walker";
import { words } from "../../../scene/format";
import type { SceneStore } from "../../../scene/store";
import type { CityScene, Remark, Selection, World } from "../../../scene/types";
import { fearLevel } from "../palette";
import { HEIGHTS } from "./buildings";
import { Crowd, MANY_CITIZENS } from "./crowd";
import { BLOCK, Plan } from "./plan";
import { Townscape } from "./townscape";

/** How many ticks a speech bubble lasts, and how many are shown at once. */
const [LINGERS, BUBBLES] = [4, 3];
/** In pixels: how far a click may miss, the least size of an ant, and the least width of a home that is named. */
const [HIT_RADIUS, SPECK, NAMED] = [14, 1, 170];

interface Built {
  world: World;
  plan: Plan;
  townscape: Townscape;
  crowd: Crowd;
  /** An ant's size, in world units. */
  size: number;
}

export class Town3D implements Scene3D {
  revision = 0;
  #built: Built | null = null;
  #stale = true;
  #ants = new AntMesh();
  #ring = new Mesh(new RingGeometry(6.2, 7.4, 40).rotateX(-Math.PI / 2), new MeshBasicMaterial());
  #followed = "";

  constructor(
    private readonly store: SceneStore<CityScene>,
    private readonly renderer: Renderer,
  ) {
    renderer.moving.add(this.#ants, this.#ring);
  }

  apply(): void {
    this.#stale = true;
  }

  advance(seconds: number | null): number {
    if (this.#stale) this.#catchUp();
    return this.#shown?.crowd.advance(seconds) ? MOTION.moving : MOTION.still;
  }

  pose(viewport: Viewport, seconds: number): void {
    const crowd = this.#shown?.crowd;
    const size = Math.max(this.#shown?.size ?? 1, SPECK / viewport.camera.zoom);
    const pixels = size * viewport.camera.zoom;
    this.#ants.begin();
    for (const one of crowd?.pedestrians.values() ?? []) if (viewport.sees(one, 9 * pixels)) this.#ants.put(one, size);
    this.#ants.end(seconds, pixels > (crowd && crowd.pedestrians.size > MANY_CITIZENS ? 1.5 : 0));
    const followed = crowd?.pedestrians.get(this.#followed);
    this.#ring.visible = !!followed;
    if (followed) this.#ring.position.set(followed.x, 0.15, followed.z);
    this.#ring.scale.setScalar(size);
  }

  mark(selected: Selection | null, hovered: Selection | null, viewport: Viewport): Label[] {
    this.#followed = selected?.kind === "ant" ? selected.id : "";
    const built = this.#shown;
    if (!built) return [{ over: { x: 0, z: 0 }, height: 0, text: "Not founded yet", classes: "", widest: 260 }];
    const pointed = [...new Set([hovered?.kind === "ant" ? hovered.id : "", this.#followed])];
    return [
      ...pointed.flatMap((id) => this.#name(built, id, viewport)),
      ...this.#speeches().map((remark) => bubble(built, remark, viewport)),
      ...this.#signs(built, viewport),
    ].filter(({ over }) => viewport.sees(over, 0));
  }

  pick(viewport: Viewport, x: number, y: number): Selection | null {
    const { crowd, size = 1 } = this.#shown ?? {};
    let [best, nearest]: [Selection | null, number] = [null, Math.max(HIT_RADIUS, 5.5 * size * viewport.camera.zoom)];
    for (const one of crowd?.pedestrians.values() ?? []) {
      const point = viewport.project(one.x, 3 * size, one.z);
      const off = Math.hypot(point.x - x, point.y - y);
      if (off < nearest) [best, nearest] = [{ kind: "ant", id: one.id }, off];
    }
    return best;
  }

  get #shown(): Built | null {
    return this.store.scene.colony.city && this.#built;
  }

  #catchUp(): void {
    const { city, town, whereabouts, tick_seconds } = this.store.scene.colony;
    this.#stale = false;
    this.revision++;
    if (!city || !town) return this.#built?.townscape.show(null);
    const { townscape, crowd } = (this.#built ??= build(city.world, this.renderer));
    crowd.send(whereabouts, town.fear, MathUtils.clamp(city.lockstep ? 0 : 2.5 * tick_seconds, 0.8, 6));
    townscape.show({
      hour: town.hour,
      occupied: new Set(whereabouts),
      closed: town.closed,
      councils: this.#sitting(city.world),
    });
  }

  #sitting({ institutions }: World) {
    const { debates, councils } = this.store.scene;
    return [...debates.values()]
      .filter(({ id }) => councils.get(id)?.state === "sitting")
      .map(({ id, seq, institution }) => ({
        ...institutions[institution]!,
        seq,
        speeches: councils.get(id)!.speeches.length,
      }));
  }

  /** The latest first. A reflection is not said aloud. */
  #speeches(): Remark[] {
    const { remarks, colony } = this.store.scene;
    const fresh = [...remarks.values()].filter(({ listener, tick }) => listener && tick > colony.town!.tick - LINGERS);
    return fresh.slice(-BUBBLES).reverse();
  }

  #name({ world, crowd, size }: Built, id: string, viewport: Viewport): Label[] {
    const [over, citizen] = [crowd.pedestrians.get(id), world.citizens[id]];
    if (!over || !citizen) return [];
    const fear = this.store.scene.colony.town!.fear[over.ant.index]!;
    const text = `${citizen.name} · ${words(citizen.occupation)} · ${fearLevel(fear).name}`;
    const height = -6 * size - 24 / viewport.camera.zoom;
    return [{ over, height, text, classes: "farm-pointed", widest: 300, selects: { kind: "ant", id } }];
  }

  /** Councils come first, then what is closed, and homes last. */
  #signs({ world, plan }: Built, viewport: Viewport): Label[] {
    const { closed } = this.store.scene.colony.town!;
    const sign = (key: string, text: string, classes: string): Label => {
      const { x, z, place } = plan.places.get(key)!;
      return {
        over: plan.toWorld({ x: x - 1, z: z - 6 }),
        height: (HEIGHTS[place.kind] - 2) * plan.scale - 9 / viewport.camera.zoom,
        text,
        classes,
        widest: 240,
      };
    };
    const councils = this.#sitting(world).map(({ seat, name, seq }) => ({
      ...sign(seat, `${name} is sitting`, "farm-council"),
      height: (HEIGHTS[world.places[seat]!.kind] + 5) * plan.scale,
      selects: { kind: "event" as const, id: String(seq) },
    }));
    const named = (home: boolean) =>
      Object.entries(world.places)
        .filter(([key, { kind }]) => (kind === "home") === home && !closed.includes(key))
        .map(([key, { name }]) => sign(key, name, home ? "town-sign" : "town-sign town-public"));
    const shut = closed.map((key) => sign(key, `${world.places[key]!.name} · closed`, "town-sign town-shut"));
    return [
      ...councils,
      ...shut,
      ...named(false),
      ...(BLOCK * plan.scale * viewport.camera.zoom > NAMED ? named(true) : []),
    ];
  }
}

function build(world: World, renderer: Renderer): Built {
  const plan = new Plan(world.places);
  const crowd = new Crowd(plan, world);
  return { world, plan, crowd, townscape: new Townscape(plan, renderer), size: crowd.size * plan.scale };
}

function bubble({ crowd, size }: Built, { ant_id, text, stance, seq }: Remark, viewport: Viewport): Label {
  return {
    over: crowd.pedestrians.get(ant_id)!,
    height: 9 * size + 9 / viewport.camera.zoom,
    text,
    classes: `town-bubble town-${stance}`,
    widest: Math.min(280, viewport.width * 0.6),
    selects: { kind: "event", id: String(seq) },
  };
}
