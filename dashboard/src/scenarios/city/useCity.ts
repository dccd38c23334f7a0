import type { Moment, World } from "../../api/city";
import { useScene } from "../../scene/context";
import type { Scene } from "../../scene/types";

export type City = Scene & { world: World; town: Moment };

/** The scene, with its world and town. Use it only inside a `founded` view. */
export function useCity(): City {
  const scene = useScene();
  return { ...scene, world: scene.colony.city!.world, town: scene.colony.town! };
}
