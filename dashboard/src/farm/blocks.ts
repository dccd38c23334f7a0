/** Builds small models from boxes, and draws many instances of one in a single call. */

import { BoxGeometry, BufferGeometry, Color, Float32BufferAttribute, InstancedMesh, type Material } from "three";
import { Matrix4, PlaneGeometry, Quaternion, Vector3 } from "three";
import { mergeGeometries } from "three/addons/utils/BufferGeometryUtils.js";
import type { Triple } from "./voxels";

export class Blocks {
  /** A vertex attribute for each box added from now on, by which a shader tells the parts apart. */
  rig: Triple = [0, 0, 0];
  #boxes: BufferGeometry[] = [];

  box(colour: number, middle: Triple, size: Triple, turn = 0): this {
    return this.#add(colour, new BoxGeometry(...size).rotateY(turn).translate(...middle));
  }

  /** A box with its edges stepped in. */
  lump(colour: number, middle: Triple, [width, height, depth]: Triple, inset = 0.7): this {
    return this.box(colour, middle, [width, height * inset, depth * inset])
      .box(colour, middle, [width * inset, height, depth * inset])
      .box(colour, middle, [width * inset, height * inset, depth])
      .box(colour, middle, [(width * (1 + inset)) / 2, (height * (1 + inset)) / 2, (depth * (1 + inset)) / 2]);
  }

  rod(colour: number, from: Triple, to: Triple, thickness: number): this {
    const span = new Vector3(...to).sub(new Vector3(...from));
    const rod = new BoxGeometry(thickness, span.length() + thickness / 2, thickness).translate(0, span.length() / 2, 0);
    rod.applyQuaternion(new Quaternion().setFromUnitVectors(new Vector3(0, 1, 0), span.normalize()));
    return this.#add(colour, rod.translate(...from));
  }

  /** Only the top of a box, for what is seen flat or tiny. */
  sheet(colour: number, middle: Triple, width: number, length: number, turn: number): this {
    return this.#add(
      colour,
      new PlaneGeometry(width, length)
        .rotateX(-Math.PI / 2)
        .rotateY(turn)
        .translate(...middle),
    );
  }

  geometry(): BufferGeometry {
    return mergeGeometries(this.#boxes);
  }

  #add(colour: number, box: BufferGeometry): this {
    const each = (values: number[]) =>
      new Float32BufferAttribute(Array(box.attributes.position!.count).fill(values).flat(), 3);
    box.deleteAttribute("uv").setAttribute("color", each(new Color(colour).toArray()));
    this.#boxes.push(box.setAttribute("rig", each(this.rig)));
    return this;
  }
}

const [matrix, scale] = [new Matrix4(), new Vector3()];

export class Instances extends InstancedMesh {
  #used = { start: 0, count: 0 };

  constructor(geometry: BufferGeometry, material: Material, limit: number) {
    super(geometry, material, limit);
    this.frustumCulled = false;
    this.count = 0;
  }

  /** Past the limit, nothing is added. */
  put(x: number, y: number, z: number, size: number, turn = 0): void {
    if (this.count === this.instanceMatrix.count) return;
    this.setMatrixAt(this.count++, matrix.makeRotationY(turn).scale(scale.setScalar(size)).setPosition(x, y, z));
    this.#used.count = this.count * 16;
    this.instanceMatrix.updateRanges[0] = this.#used;
    this.instanceMatrix.needsUpdate = true;
  }
}
