/** All the ants in one draw call, and their shadows in another. The vertex shader moves their limbs. */

import { type BufferGeometry, DynamicDrawUsage, Group, InstancedBufferGeometry } from "three";
import { InstancedInterleavedBuffer, InterleavedBufferAttribute, Mesh, PlaneGeometry, ShaderMaterial } from "three";
import type { Ant } from "../scene/types";
import { antShape, PART } from "./antShape";
import type { Walker } from "./walker";

const LIMIT = 4096;
const FIELDS = ["pose", "gait", "coat", "mood"];

type Posed = Pick<Walker, "x" | "z" | "heading" | "step" | "stride" | "work" | "load" | "grown" | "hat" | "coat"> & {
  ant: Pick<Ant, "state" | "index">;
};

const SHARED = /* glsl */ `
  attribute vec4 pose; // x, z, heading, size
  attribute vec4 gait; // step, stride, work, load
  attribute vec4 coat; // colour, hat
  attribute vec4 mood; // fallen, own beat
  vec2 turned(vec2 v, float by) { return vec2(v.x * cos(by) + v.y * sin(by), v.y * cos(by) - v.x * sin(by)); }
  vec4 placed(vec3 p) {
    p.xz = turned(p.xz, pose.z);
    return projectionMatrix * viewMatrix * vec4(p * pose.w + vec3(pose.x, 0., pose.y), 1.);
  }`;

const BODY = /* glsl */ `${SHARED}
  attribute vec3 rig;
  uniform float time;
  varying vec3 shade;
  void main() {
    int part = int(rig.x + .5);
    vec3 p = position, n = normal, paint = color * mix(vec3(1.), coat.rgb, rig.y);
    float beat = time + mood.y;
    if (part == ${PART.leg}) {
      float reach = clamp((abs(p.x) - .7) / 2., 0., 1.), dig = gait.z * step(1.2, p.z);
      p.z += reach * (gait.y * 1.1 * sin(gait.x + rig.z) + dig * .7 * sin(beat * 9. + sign(p.x)));
      p.y += reach * (gait.y * .9 * max(0., cos(gait.x + rig.z)) + dig * .6 * (1. + cos(beat * 9. + sign(p.x))));
    } else p.y += gait.y * .14 * sin(gait.x * 2.);
    if (part == ${PART.antenna}) p.xz += (p.y - 4.3) * .16 * vec2(sin(beat * 2.3 + rig.z), cos(beat * 3.1 + rig.z));
    if (part >= ${PART.head}) {
      float nod = gait.z * (.16 + .16 * sin(beat * 7.));
      p.zy = turned(p.zy - vec2(1.5, 2.5), nod) + vec2(1.5, 2.5);
      n.zy = turned(n.zy, nod);
    }
    if (part == ${PART.load} && gait.w > 1.5) paint *= vec3(1., .55, .04);
    if (mood.x > .5) { p.xy = vec2(-p.x, 4.4 - p.y); n.xy = -n.xy; }
    if (part == ${PART.load} && gait.w < .5 || part >= ${PART.hat} && part != ${PART.hat} + int(coat.w)) p = vec3(0.);
    n.xz = turned(n.xz, pose.z);
    shade = paint * (vec3(.56, .53, .56) + .12 * n.y + vec3(.72, .64, .5) * max(0., dot(n, vec3(-.37, .76, .53))));
    gl_Position = placed(p);
  }`;

const SHADOW = /* glsl */ `${SHARED}
  varying vec2 at;
  void main() {
    at = position.xz;
    vec2 aside = turned(vec2(.7, -.7), -pose.z);
    gl_Position = placed(position + vec3(aside.x, .15, aside.y));
  }`;

export class AntMesh extends Group {
  #data = new InstancedInterleavedBuffer(new Float32Array(LIMIT * 16), 16).setUsage(DynamicDrawUsage);
  #time = { value: 0 };
  #count = 0;
  #used = { start: 0, count: 0 };
  #fine: Mesh<InstancedBufferGeometry>;
  #plain: Mesh<InstancedBufferGeometry>;
  #shadows: Mesh<InstancedBufferGeometry>;

  constructor() {
    super();
    const body = new ShaderMaterial({
      uniforms: { time: this.#time },
      vertexColors: true,
      vertexShader: BODY,
      fragmentShader: "varying vec3 shade; void main() { gl_FragColor = linearToOutputTexel(vec4(shade, 1.)); }",
    });
    const shadow = new ShaderMaterial({
      transparent: true,
      depthWrite: false,
      vertexShader: SHADOW,
      fragmentShader: /* glsl */ `varying vec2 at; void main() {
        float edge = min(min(length(at - vec2(0., 3.)) - 1.5, length(at) - 1.2), length(at + vec2(0., 3.2)) - 1.9);
        gl_FragColor = vec4(.08, .1, .14, .46 * (1. - smoothstep(-.5, .9, edge)));
      }`,
    });
    this.#fine = this.#instance(antShape(true), body);
    this.#plain = this.#instance(antShape(false), body);
    this.#shadows = this.#instance(new PlaneGeometry(6, 12.4).rotateX(-Math.PI / 2), shadow);
  }

  begin(): void {
    this.#count = 0;
  }

  put(walker: Posed, size: number): void {
    if (this.#count === LIMIT) return;
    const { array } = this.#data;
    const { coat, grown } = walker;
    const dead = walker.ant.state === "dead";
    let at = this.#count++ * 16;
    array[at++] = walker.x;
    array[at++] = walker.z;
    array[at++] = walker.heading;
    array[at++] = size * (dead ? 0.6 : 0.25 + 0.75 * grown);
    array[at++] = walker.step;
    array[at++] = walker.stride;
    array[at++] = walker.work;
    array[at++] = walker.load;
    array[at++] = 1 + (coat.r - 1) * grown * grown;
    array[at++] = 1 + (coat.g - 1) * grown * grown;
    array[at++] = 1 + (coat.b - 1) * grown * grown;
    array[at++] = dead ? -1 : walker.hat;
    array[at++] = dead ? 1 : 0;
    array[at++] = (walker.ant.index * 1.7) % 20;
  }

  end(seconds: number, fine: boolean): void {
    this.#time.value = seconds % 3600;
    this.#fine.visible = this.#shadows.visible = fine;
    this.#plain.visible = !fine;
    this.#fine.geometry.instanceCount = this.#plain.geometry.instanceCount = this.#count;
    this.#shadows.geometry.instanceCount = this.#count;
    this.#used.count = this.#count * 16;
    this.#data.updateRanges[0] = this.#used;
    this.#data.needsUpdate = true;
  }

  #instance(shape: BufferGeometry, material: ShaderMaterial): Mesh<InstancedBufferGeometry> {
    const geometry = new InstancedBufferGeometry().setIndex(shape.index);
    geometry.attributes = shape.attributes;
    FIELDS.forEach((name, field) =>
      geometry.setAttribute(name, new InterleavedBufferAttribute(this.#data, 4, field * 4)),
    );
    const mesh = new Mesh(geometry, material);
    mesh.frustumCulled = false;
    this.add(mesh);
    return mesh;
  }
}
