/** The isometric camera, with pan and zoom. Its zoom is in pixels per world unit. */

import { MathUtils, MOUSE, OrthographicCamera, TOUCH, Vector3 } from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";
import type { Spot } from "./layout";

const TILT = MathUtils.degToRad(33);
const TOWARDS = new Vector3(Math.cos(TILT) * Math.SQRT1_2, Math.sin(TILT), Math.cos(TILT) * Math.SQRT1_2);
export const DEPTH = 400;
const [PAN, ZOOM] = [60, 1.35];

export class Viewport {
  readonly camera = new OrthographicCamera(-1, 1, 1, -1, 0, DEPTH);
  width = 1;
  height = 1;
  #controls: OrbitControls;
  #point = new Vector3();
  /** Until the viewer moves it, the view is framed anew for each size of window. */
  #framed = true;

  constructor(canvas: HTMLCanvasElement, changed: () => void) {
    this.camera.position.copy(TOWARDS).multiplyScalar(DEPTH / 2);
    this.#controls = Object.assign(new OrbitControls(this.camera, canvas), {
      enableRotate: false,
      zoomToCursor: true,
      minZoom: 2.4,
      maxZoom: 48,
      maxTargetRadius: 66,
      mouseButtons: { LEFT: MOUSE.PAN, MIDDLE: MOUSE.PAN },
      touches: { ONE: TOUCH.PAN, TWO: TOUCH.DOLLY_PAN },
    });
    this.#controls.addEventListener("change", () => {
      this.#framed = false;
      this.camera.updateMatrixWorld();
      changed();
    });
  }

  resize(width: number, height: number): void {
    [this.width, this.height] = [width, height];
    Object.assign(this.camera, { left: -width / 2, right: width / 2, top: height / 2, bottom: -height / 2 });
    this.camera.updateProjectionMatrix();
    if (this.#framed) this.home();
  }

  /** Frames the nest and the first sites, with as much terrain around them as fits. */
  home(): void {
    const across = MathUtils.clamp(this.width / 7, 90, 142);
    const left = across < 100 ? 4 : 0;
    this.visit({ x: 2 - left, z: 2 + left }, Math.min(this.width / across, this.height / 74));
    this.#framed = true;
  }

  visit({ x, z }: Spot, zoom = this.camera.zoom): void {
    const target = this.#controls.target.set(x, 0, z).projectOnPlane(TOWARDS);
    this.camera.position.copy(target).addScaledVector(TOWARDS, DEPTH / 2);
    this.camera.zoom = MathUtils.clamp(zoom, this.#controls.minZoom, this.#controls.maxZoom);
    this.camera.updateProjectionMatrix();
    this.#controls.update();
    this.#controls.dispatchEvent({ type: "change" });
  }

  /** Handles a pan or zoom key, and returns whether it was one. */
  press(key: string): boolean {
    const controls = this.#controls;
    if (key === "ArrowLeft" || key === "ArrowRight") controls.pan(key === "ArrowLeft" ? PAN : -PAN, 0);
    else if (key === "ArrowUp" || key === "ArrowDown") controls.pan(0, key === "ArrowUp" ? PAN : -PAN);
    else if (key === "+" || key === "=") controls.dollyIn(1 / ZOOM);
    else if (key === "-") controls.dollyOut(1 / ZOOM);
    else if (key === "0") this.home();
    else return false;
    return true;
  }

  /** In pixels from the top left. The next call reuses the returned object. */
  project(x: number, y: number, z: number): { x: number; y: number } {
    const point = this.#point.set(x, y, z).project(this.camera);
    return point.set(((point.x + 1) * this.width) / 2, ((1 - point.y) * this.height) / 2, 0);
  }

  sees({ x, z }: Spot, margin: number): boolean {
    const point = this.project(x, 0, z);
    return point.x > -margin && point.x < this.width + margin && point.y > -margin && point.y < this.height + margin;
  }

  dispose(): void {
    this.#controls.dispose();
  }
}
