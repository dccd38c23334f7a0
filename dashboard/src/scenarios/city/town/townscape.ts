/** A town's streets and buildings, and what changes on them: light, barriers and the marks of councils. */

import { AdditiveBlending, type BufferGeometry, CircleGeometry, Color, Float32BufferAttribute, Group } from "three";
import { type Material, Mesh, MeshBasicMaterial } from "three";
import { Blocks, Instances } from "../../../farm/blocks";
import { hash, pickAt } from "../../../farm/noise";
import type { Renderer } from "../../../farm/renderer";
import { BUILDINGS, HEIGHTS } from "./buildings";
import { House, IRON, WHITE } from "./house";
import type { Plan } from "./plan";
import { lightAt } from "./sky";
import { slab, tree, TREES, treeSpots } from "./terrain";

const [GLASS, UNLIT, LIT, SHUT] = [0x7fc4e0, 0x1c2440, 0xffd470, 0x2a2430].map((hex) => new Color(hex)) as [
  Color,
  Color,
  Color,
  Color,
];
const [SPOKEN, SILENT] = [new Color(0xb493f5), new Color(0xf3eefe)];
const [ROLES, MOST_COUNCILS] = [5, 20];
/** From the middle of a lot. */
const LAMP = { x: 13, z: 13 };

export interface TownState {
  hour: number;
  occupied: Set<string>;
  closed: string[];
  councils: { seat: string; speeches: number }[];
}

export class Townscape {
  #still = new Group();
  #moving = new Group();
  #windows = new Map<string, { panes: Instances; index: number }>();
  #bulb = new MeshBasicMaterial();
  #glow = new MeshBasicMaterial({
    vertexColors: true,
    blending: AdditiveBlending,
    transparent: true,
    depthWrite: false,
  });
  #tape = new MeshBasicMaterial({ vertexColors: true });
  #pools: Instances;
  #barriers: Instances;
  #stones: Instances;
  #light = "";

  constructor(
    private readonly plan: Plan,
    private readonly renderer: Renderer,
  ) {
    const lots = [...plan.places.values()];
    this.#still.add(Object.assign(new Mesh(slab(plan), renderer.material), { receiveShadow: true }));
    const spots = treeSpots(plan);
    for (const [kind, grove] of Map.groupBy(spots, ({ x, z }) => pickAt(TREES, hash(x, z, 3) ** 1.4))) {
      const instances = this.#standing(tree(kind), grove.length);
      for (const { x, z } of grove) instances.put(x, 0, z, 0.85 + hash(z, x) * 0.3);
    }
    const designs = Map.groupBy(
      lots,
      ({ place }, index) => BUILDINGS[place.kind][index % BUILDINGS[place.kind].length]!,
    );
    for (const [design, built] of designs) {
      const house = new House();
      house.glass.box(0, [0, -3, 0], [0.1, 0.1, 0.1]); // a geometry cannot be empty, and a park has no windows
      design(house);
      const walls = this.#standing(house.geometry(), built.length);
      const panes = this.#changing(house.glass.geometry(), new MeshBasicMaterial(), built.length);
      built.forEach(({ x, z, key }, index) => {
        for (const instances of [walls, panes]) instances.put(x, 0, z, 1);
        this.#windows.set(key!, { panes, index });
      });
    }
    const post = new Blocks().box(IRON, [0, 3.5, 0], [0.5, 7, 0.5]).box(IRON, [0, 8.5, 0], [1.8, 0.4, 1.8]);
    const posts = this.#standing(post.geometry(), plan.lots.length);
    const bulbs = this.#changing(
      new Blocks().box(WHITE, [0, 7.6, 0], [1.2, 1.4, 1.2]).geometry(),
      this.#bulb,
      plan.lots.length,
    );
    for (const { x, z } of plan.lots)
      for (const instances of [posts, bulbs]) instances.put(x + LAMP.x, 0, z + LAMP.z, 1);
    this.#pools = this.#changing(pool(), this.#glow, 2 * plan.lots.length);
    this.#barriers = this.#changing(barrier(), this.#tape, lots.length);
    const stone = new Blocks().lump(WHITE, [0, 0, 0], [3, 3, 3]).geometry();
    this.#stones = this.#changing(stone, new MeshBasicMaterial(), ROLES * MOST_COUNCILS);
    for (const group of [this.#still, this.#moving]) group.scale.setScalar(plan.scale);
    renderer.still.add(this.#still);
    renderer.moving.add(this.#moving);
  }

  /** Null before the founding. */
  show(state: TownState | null): void {
    if (this.#still.visible !== !!state) this.renderer.invalidate("shapes");
    this.#still.visible = this.#moving.visible = !!state;
    if (!state) return;
    const light = lightAt(state.hour);
    if (JSON.stringify(light) !== this.#light) this.renderer.shine(light);
    this.#light = JSON.stringify(light);
    this.#lightLamps(state, light.dark);
    this.#barriers.count = this.#stones.count = 0;
    for (const { x, z } of state.closed.map((key) => this.plan.places.get(key)!)) this.#barriers.put(x, 0, z, 1);
    for (const { seat, speeches } of state.councils.slice(0, MOST_COUNCILS)) {
      const { x, z, place } = this.plan.places.get(seat)!;
      for (let role = 0; role < ROLES; role++) {
        const angle = (role / ROLES) * 2 * Math.PI;
        tint(this.#stones, this.#stones.count, role < speeches ? SPOKEN : SILENT);
        this.#stones.put(x + 8 * Math.sin(angle), HEIGHTS[place.kind], z - 6 + 8 * Math.cos(angle), 1);
      }
    }
  }

  #lightLamps({ occupied, closed }: TownState, dark: number): void {
    const on = dark > 0.3;
    this.#bulb.color.set(on ? 0xffeeb0 : 0xd8dee2);
    this.#glow.opacity = dark;
    this.#tape.color.setScalar(1 - 0.65 * dark);
    this.#pools.count = 0;
    if (on) for (const { x, z } of this.plan.lots) this.#pools.put(x + LAMP.x + 1, 0.3, z + LAMP.z + 1, 10);
    const glass = GLASS.clone().lerp(UNLIT, dark);
    for (const [key, { panes, index }] of this.#windows) {
      const [shut, { x, z }] = [closed.includes(key), this.plan.places.get(key)!];
      const lit = on && !shut && occupied.has(key);
      tint(panes, index, shut ? SHUT : lit ? LIT : glass);
      if (lit) this.#pools.put(x - 1, 0.3, z + 2, 12);
    }
  }

  #standing(shape: BufferGeometry, limit: number): Instances {
    const instances = new Instances(shape, this.renderer.material, limit);
    this.#still.add(Object.assign(instances, { castShadow: true, receiveShadow: true }));
    return instances;
  }

  #changing(shape: BufferGeometry, material: Material, limit: number): Instances {
    const instances = new Instances(shape, material, limit);
    instances.setColorAt(0, new Color());
    this.#moving.add(instances);
    return instances;
  }
}

function tint(instances: Instances, index: number, colour: Color): void {
  instances.setColorAt(index, colour);
  instances.instanceColor!.needsUpdate = true;
}

/** Warm in the middle, and fading to nothing. */
function pool(): BufferGeometry {
  const disc = new CircleGeometry(1, 20).rotateX(-Math.PI / 2);
  const colours = new Float32BufferAttribute(new Float32Array(disc.attributes.position!.count * 4), 4);
  for (let corner = 0; corner < colours.count; corner++) colours.setXYZW(corner, 1, 0.5, 0.12, corner ? 0 : 0.62);
  return disc.setAttribute("color", colours);
}

/** Along the two sides of a lot that the viewer sees. */
function barrier(): BufferGeometry {
  const blocks = new Blocks();
  for (let at = -12; at < 12; at += 2)
    for (const y of [1.8, 4]) {
      const colour = at % 4 ? WHITE : 0xf0483e;
      blocks.box(colour, [at + 1, y, 12], [2, 1.3, 0.4]).box(colour, [12, y, at + 1], [0.4, 1.3, 2]);
    }
  for (const at of [-12, -4, 4, 12])
    blocks.box(0x4a2f20, [at, 2.6, 11.6], [0.8, 5.2, 0.8]).box(0x4a2f20, [11.6, 2.6, at], [0.8, 5.2, 0.8]);
  return blocks.geometry();
}
