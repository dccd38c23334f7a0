import { type BufferGeometry, Mesh } from "three";
import { plantTrees, undergrowth } from "./flora";
import { Land } from "./land";
import type { Painter } from "./painter";

/** Raises the slab and its plants. `weeds` are those of the open field. */
export async function raiseGround(
  painter: Painter,
  breathe: () => Promise<void>,
): Promise<{ land: Land; weeds: Mesh }> {
  const land = new Land();
  plantTrees(land);
  const raise = async (shape: () => BufferGeometry) => {
    await breathe();
    const mesh = Object.assign(new Mesh(shape(), painter.seasonal), { castShadow: true, receiveShadow: true });
    painter.still.add(mesh);
    return mesh;
  };
  await raise(() => land.voxels.geometry());
  await raise(() => undergrowth(land, "verge").geometry(0.5));
  const weeds = await raise(() => undergrowth(land, "field").geometry(0.5));
  await breathe();
  return { land, weeds };
}
