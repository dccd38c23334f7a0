import { type BufferGeometry, Mesh } from "three";
import { Land } from "./land";
import { plantTrees, undergrowth } from "./plants";
import type { Renderer } from "./renderer";

/** Builds the terrain and its plants. `weeds` is the undergrowth of the open field. */
export async function buildGround(
  renderer: Renderer,
  yieldToBrowser: () => Promise<void>,
): Promise<{ land: Land; weeds: Mesh }> {
  const land = new Land();
  plantTrees(land);
  const raise = async (shape: () => BufferGeometry) => {
    await yieldToBrowser();
    const mesh = Object.assign(new Mesh(shape(), renderer.seasonal), { castShadow: true, receiveShadow: true });
    renderer.still.add(mesh);
    return mesh;
  };
  await raise(() => land.voxels.geometry());
  await raise(() => undergrowth(land, "verge").geometry(0.5));
  const weeds = await raise(() => undergrowth(land, "field").geometry(0.5));
  await yieldToBrowser();
  return { land, weeds };
}
