/**
 * Lighting and WebGL rendering. Static objects are cached in a render target with depth, which is redrawn only when
 * they or the camera change. Other frames copy it and add the moving objects, which is cheap enough without a GPU.
 */

import { AlwaysDepth, type Camera, type Color, DepthTexture, DirectionalLight, DoubleSide, Group } from "three";
import { HemisphereLight, InstancedMesh, Mesh, MeshLambertMaterial, NoBlending, PlaneGeometry, Scene } from "three";
import { ShaderMaterial, SRGBColorSpace, type Vector3, WebGLRenderer, WebGLRenderTarget } from "three";
import type { Colony } from "../scene/types";
import { DEPTH } from "./viewport";

/** Each colour includes its light's intensity. */
export interface Daylight {
  from: Vector3;
  sun: Color;
  fill: Color;
  air: Color;
  /** A CSS background. */
  sky: string;
}

export class Renderer {
  readonly still = new Group();
  readonly moving = new Group();
  readonly material = new MeshLambertMaterial({ vertexColors: true, shadowSide: DoubleSide });
  /** For the land, whose greens turn gold in the diffuse season. */
  readonly seasonal = this.material.clone();
  /** Of a whole frame, backdrop included. */
  drawCalls = 0;
  /** Milliseconds from asking for the last frame to its being done. */
  cost = 0;
  #webgl: WebGLRenderer;
  #scene = new Scene();
  #sun = new DirectionalLight();
  #fill = new DirectionalLight(0xffdcc4, 1.05);
  #air = new HemisphereLight(0xbcd4ff, 0xa88a6a, 1.45);
  #autumn = { value: 0 };
  #backdrop = new WebGLRenderTarget(1, 1, {
    samples: 4,
    colorSpace: SRGBColorSpace,
    depthTexture: new DepthTexture(1, 1),
  });
  #stale = true;
  #stillCalls = 0;
  #fence: WebGLSync | null = null;
  #asked = 0;

  constructor(private readonly gl: WebGL2RenderingContext) {
    this.#webgl = new WebGLRenderer({ canvas: gl.canvas, context: gl, alpha: true });
    Object.assign(this.#webgl.shadowMap, { enabled: true, autoUpdate: false });
    const [sun, fill] = [this.#sun, this.#fill];
    sun.position.set(-44, 82, 68);
    sun.castShadow = true;
    sun.shadow.mapSize.set(2048, 2048);
    Object.assign(sun.shadow, { bias: -0.0012, normalBias: 0.12 });
    Object.assign(sun.shadow.camera, { left: -76, right: 76, top: 76, bottom: -76, near: 30, far: 210 });
    fill.position.set(1, 0, 0.55);
    this.#scene.add(sun, fill, this.#air, this.still, this.moving);
    this.seasonal.onBeforeCompile = (shader) => {
      shader.uniforms.autumn = this.#autumn;
      shader.vertexShader = `uniform float autumn;\n${shader.vertexShader}`.replace(
        "#include <color_vertex>",
        `$&
        float green = autumn * smoothstep(0., .25, 1. - max(color.r, color.b) / color.g);
        float evergreen = smoothstep(.3, .4, color.b / color.g);
        vec3 turned = color.g * mix(vec3(1.08, 1.12, .16), vec3(2.1, .95, .12), smoothstep(7., 10., position.y));
        vColor.rgb = mix(color.rgb, turned, green * (1. - evergreen));`,
      );
    };
    const copy = new Mesh(new PlaneGeometry(2, 2), this.#copier());
    Object.assign(copy, { frustumCulled: false, renderOrder: -1 });
    this.moving.add(copy);
    this.light(null);
  }

  light(season: Colony["season"]): void {
    const diffuse = season === "diffuse";
    this.#autumn.value = diffuse ? 0.75 : 0;
    this.#sun.color.set(diffuse ? 0xffe2b8 : 0xffe9c4);
    this.#sun.intensity = diffuse ? 2.6 : 2.8;
    Object.assign(this.#sun.shadow, { radius: diffuse ? 6 : 2.5, intensity: diffuse ? 0.65 : 0.92 });
    this.#stale = true;
  }

  /** Replaces the seasonal light, for a scenario that has a time of day. */
  shine({ from, sun, fill, air, sky }: Daylight): void {
    this.#sun.position.copy(from);
    this.#sun.color.copy(sun);
    this.#fill.color.copy(fill);
    this.#air.color.copy(air);
    this.#air.groundColor.copy(fill).multiplyScalar(0.4);
    (this.gl.canvas as HTMLCanvasElement).style.background = sky;
    this.invalidate("shapes");
  }

  /** The backdrop is out of date, and with `shapes` so are the shadows. */
  invalidate(what: "view" | "shapes"): void {
    this.#stale = true;
    if (what === "shapes") this.#webgl.shadowMap.needsUpdate = true;
  }

  resize(width: number, height: number): void {
    if (width === this.#backdrop.width && height === this.#backdrop.height) return;
    this.#webgl.setSize(width, height, false);
    this.#backdrop.setSize(width, height);
    this.#stale = true;
  }

  /** Whether the last frame is still being drawn. Asking for more then would only build a queue. */
  busy(now: number): boolean {
    if (!this.#fence) return false;
    if (this.gl.getSyncParameter(this.#fence, this.gl.SYNC_STATUS) === this.gl.UNSIGNALED) return true;
    this.gl.deleteSync(this.#fence);
    this.#fence = null;
    this.cost = now - this.#asked;
    return false;
  }

  render(camera: Camera): void {
    if (this.#stale) this.#stillCalls = this.#pass(camera, this.#backdrop);
    this.#stale = false;
    this.drawCalls = this.#stillCalls + this.#pass(camera, null);
    this.#fence = this.gl.fenceSync(this.gl.SYNC_GPU_COMMANDS_COMPLETE, 0);

    this.#asked = performance.now();
  }

  dispose(): void {
    this.#scene.traverse((thing) => {
      if (thing instanceof InstancedMesh) thing.dispose();
      if (thing instanceof Mesh) for (const part of [thing.geometry, thing.material]) part.dispose();
    });
    for (const part of [this.#sun, this.#backdrop, this.#webgl]) part.dispose();
    if (!this.gl.isContextLost()) this.#webgl.forceContextLoss();
  }

  #pass(camera: Camera, target: WebGLRenderTarget | null): number {
    this.still.visible = target !== null;
    this.moving.visible = target === null;
    this.#webgl.setRenderTarget(target);
    this.#webgl.render(this.#scene, camera);
    return this.#webgl.info.render.calls;
  }

  /** The depth is set back a little, so that what lies flat on the ground is not lost in it. */
  #copier(): ShaderMaterial {
    return new ShaderMaterial({
      uniforms: { picture: { value: this.#backdrop.texture }, depth: { value: this.#backdrop.depthTexture } },
      blending: NoBlending,
      depthFunc: AlwaysDepth,
      vertexShader: "void main() { gl_Position = vec4(position.xy, 0., 1.); }",
      fragmentShader: /* glsl */ `uniform sampler2D picture, depth; void main() {
        ivec2 at = ivec2(gl_FragCoord.xy);
        vec4 seen = texelFetch(picture, at, 0);
        gl_FragColor = vec4(linearToOutputTexel(seen / max(seen.a, .01)).rgb * seen.a, seen.a);
        gl_FragDepth = texelFetch(depth, at, 0).r + ${0.3 / DEPTH};
      }`,
    });
  }
}
