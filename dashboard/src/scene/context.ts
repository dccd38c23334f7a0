import { useQuery } from "@tanstack/react-query";
import { createContext, use, useSyncExternalStore } from "react";
import type { Player } from "./player";
import type { Scene, Selection } from "./types";

export const PlayerContext = createContext<Player>(null!);
export const SelectContext = createContext<(selection: Selection | null) => void>(null!);
export const SelectedContext = createContext<Selection | null>(null);

/** A scenario's own components pass its scene type, such as `CityScene`. */
export function usePlayer<Of extends Scene = Scene>(): Player<Of> {
  const player = use(PlayerContext);
  useSyncExternalStore(player.subscribe, () => player.version);
  return player as Player<Of>;
}

/** The displayed scene, which is in the past during a rewind. */
export const useScene = <Of extends Scene = Scene>(): Of => usePlayer<Of>().store.scene;

export const useSelect = () => use(SelectContext);

export function useCauses(seq: number | null) {
  const { source } = use(PlayerContext);
  return useQuery({
    queryKey: ["causes", source.id, seq],
    queryFn: () => source.causes(seq!),
    enabled: seq !== null,
    staleTime: "static",
  });
}
