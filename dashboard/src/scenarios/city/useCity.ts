import { useScene } from "../../scene/context";
import type { CityScene, Moment, World } from "../../scene/types";

export type City = CityScene & { world: World; town: Moment };

/** The scene, with its world and town. Use it only inside a `founded` view. */
export function useCity(): City {
  const scene = useScene<CityScene>();
  return { ...scene, world: scene.colony.city!.world, town: scene.colony.town! };
}
