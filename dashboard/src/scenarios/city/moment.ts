import type { Moment, World } from "../../api/city";
import { useScene } from "../../scene/context";
import type { Scene } from "../../scene/types";
import { timeOfDay } from "./looks";

const FIRST_HOUR = 7;
export const TICKS_AN_HOUR = 4;
export const TICKS_A_DAY = 24 * TICKS_AN_HOUR;

export type City = Scene & { world: World; town: Moment };

/** For the parts of a view that is only shown once the city is founded. */
export function useCity(): City {
  const scene = useScene();
  return { ...scene, world: scene.colony.city!.world, town: scene.colony.town! };
}

const hoursAt = (tick: number) => FIRST_HOUR + tick / TICKS_AN_HOUR;
export const dayAt = (tick: number): number => Math.floor(hoursAt(tick) / 24) + 1;
export const when = (tick: number): string => `Day ${dayAt(tick)}, ${timeOfDay(hoursAt(tick) % 24)}`;
