/** A town and its citizens, kept in step with the scene. */

import { MathUtils, Mesh, MeshBasicMaterial, RingGeometry } from "three";
import type { Remark, World } from "../../../api/city";
import { AntMesh } from "../../../farm/antMesh";
import type { Label } from "../../../farm/labels";
import type { Lens } from "../../../farm/lens";
import type { Painter } from "../../../farm/painter";
import type { Diorama } from "../../../farm/setting";
import { STIR } from "../../../farm/walker";
import { words } from "../../../scene/format";
import type { Stage } from "../../../scene/stage";
import type { Selection } from "../../../scene/types";
import { fearLook } from "../looks";
import { HEIGHTS } from "./buildings";
import { Crowd, THRONG } from "./crowd";
import { BLOCK, Plan } from "./plan";
import { Townscape } from "./townscape";

/** A speech stays in the air for so many ticks, and only the latest few do. */
const [LINGERS, BUBBLES] = [4, 3];
/** In pixels: how far a click may miss, the least size of an ant, and the least width of a home that is named. */
const [FINGER, SPECK, NAMED] = [14, 1, 170];

interface Built {
  world: World;
  plan: Plan;
  townscape: Townscape;
  crowd: Crowd;
  /** Of an ant, in cells. */
  size: number;
}

export class TownDiorama implements Diorama {
  revision = 0;
  #built: Built | null = null;
  #stale = true;
  #ants = new AntMesh();
  #ring = new Mesh(new RingGeometry(6.2, 7.4, 40).rotateX(-Math.PI / 2), new MeshBasicMaterial());
  #followed = "";

  constructor(
    private readonly stage: Stage,
    private readonly painter: Painter,
  ) {
    painter.moving.add(this.#ants, this.#ring);
  }

  apply(): void {
    this.#stale = true;
  }

  advance(seconds: number | null): number {
    if (this.#stale) this.#catchUp();
    return this.#shown?.crowd.advance(seconds) ? STIR.moving : STIR.still;
  }

  pose(lens: Lens, seconds: number): void {
    const crowd = this.#shown?.crowd;
    const size = Math.max(this.#shown?.size ?? 1, SPECK / lens.camera.zoom);
    const pixels = size * lens.camera.zoom;
    this.#ants.begin();
    for (const one of crowd?.strollers.values() ?? []) if (lens.sees(one, 9 * pixels)) this.#ants.put(one, size);
    this.#ants.end(seconds, pixels > (crowd && crowd.strollers.size > THRONG ? 1.5 : 0));
    const followed = crowd?.strollers.get(this.#followed);
    this.#ring.visible = !!followed;
    if (followed) this.#ring.position.set(followed.x, 0.15, followed.z);
    this.#ring.scale.setScalar(size);
  }

  mark(selected: Selection | null, hovered: Selection | null, lens: Lens): Label[] {
    this.#followed = selected?.kind === "ant" ? selected.id : "";
    const built = this.#shown;
    if (!built) return [{ over: { x: 0, z: 0 }, height: 0, text: "Not founded yet", classes: "", widest: 260 }];
    const pointed = [...new Set([hovered?.kind === "ant" ? hovered.id : "", this.#followed])];
    return [
      ...pointed.flatMap((id) => this.#name(built, id, lens)),
      ...this.#speeches().map((remark) => bubble(built, remark, lens)),
      ...this.#signs(built, lens),
    ].filter(({ over }) => lens.sees(over, 0));
  }

  pick(lens: Lens, x: number, y: number): Selection | null {
    const { crowd, size = 1 } = this.#shown ?? {};
    let [best, nearest]: [Selection | null, number] = [null, Math.max(FINGER, 5.5 * size * lens.camera.zoom)];
    for (const one of crowd?.strollers.values() ?? []) {
      const point = lens.project(one.x, 3 * size, one.z);
      const off = Math.hypot(point.x - x, point.y - y);
      if (off < nearest) [best, nearest] = [{ kind: "ant", id: one.id }, off];
    }
    return best;
  }

  get #shown(): Built | null {
    return this.stage.scene.colony.city && this.#built;
  }

  #catchUp(): void {
    const { city, town, whereabouts, tick_seconds } = this.stage.scene.colony;
    this.#stale = false;
    this.revision++;
    if (!city || !town) return this.#built?.townscape.show(null);
    const { townscape, crowd } = (this.#built ??= build(city.world, this.painter));
    crowd.send(whereabouts, town.fear, MathUtils.clamp(city.lockstep ? 0 : 2.5 * tick_seconds, 0.8, 6));
    townscape.show({
      hour: town.hour,
      occupied: new Set(whereabouts),
      closed: town.closed,
      councils: this.#sitting(city.world),
    });
  }

  #sitting({ institutions }: World) {
    const { debates, councils } = this.stage.scene;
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
    const { remarks, colony } = this.stage.scene;
    const fresh = [...remarks.values()].filter(({ listener, tick }) => listener && tick > colony.town!.tick - LINGERS);
    return fresh.slice(-BUBBLES).reverse();
  }

  #name({ world, crowd, size }: Built, id: string, lens: Lens): Label[] {
    const [over, citizen] = [crowd.strollers.get(id), world.citizens[id]];
    if (!over || !citizen) return [];
    const fear = this.stage.scene.colony.town!.fear[over.ant.index]!;
    const text = `${citizen.name} · ${words(citizen.occupation)} · ${fearLook(fear).name}`;
    const height = -6 * size - 24 / lens.camera.zoom;
    return [{ over, height, text, classes: "farm-pointed", widest: 300, selects: { kind: "ant", id } }];
  }

  /** Councils come first, then what is closed, and homes last. */
  #signs({ world, plan }: Built, lens: Lens): Label[] {
    const { closed } = this.stage.scene.colony.town!;
    const sign = (key: string, text: string, classes: string): Label => {
      const { x, z, place } = plan.places.get(key)!;
      return {
        over: plan.cells({ x: x - 1, z: z - 6 }),
        height: (HEIGHTS[place.kind] - 2) * plan.scale - 9 / lens.camera.zoom,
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
      ...(BLOCK * plan.scale * lens.camera.zoom > NAMED ? named(true) : []),
    ];
  }
}

function build(world: World, painter: Painter): Built {
  const plan = new Plan(world.places);
  const crowd = new Crowd(plan, world);
  return { world, plan, crowd, townscape: new Townscape(plan, painter), size: crowd.size * plan.scale };
}

function bubble({ crowd, size }: Built, { ant_id, text, stance, seq }: Remark, lens: Lens): Label {
  return {
    over: crowd.strollers.get(ant_id)!,
    height: 9 * size + 9 / lens.camera.zoom,
    text,
    classes: `town-bubble town-${stance}`,
    widest: Math.min(280, lens.width * 0.6),
    selects: { kind: "event", id: String(seq) },
  };
}
