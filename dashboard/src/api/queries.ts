import { keepPreviousData, QueryClient, useMutation, useQuery } from "@tanstack/react-query";
import { ApiError, get, isExport } from "./http";

export const queries = new QueryClient({
  defaultOptions: {
    // Loopback works with no network, whatever the browser thinks.
    queries: {
      networkMode: "always",
      gcTime: 30_000,
      retry: (tries, error) => tries < 2 && error instanceof ApiError && (error.status === 0 || error.status > 501),
    },
    mutations: { networkMode: "always", gcTime: 0 },
  },
});

interface Options {
  /** Milliseconds between reads. */
  every?: number;
  /** The answer never changes. */
  fixed?: boolean;
  /** Show the last route's answer until this one's arrives. */
  keep?: boolean;
}

/** Reads a route under /api/v1, unless it is null. */
export function useGet<T>(route: string | null, { every, fixed, keep }: Options = {}) {
  return useQuery({
    queryKey: [route],
    queryFn: ({ signal }) => get<T>(route!, signal),
    enabled: route !== null,
    refetchInterval: !isExport() && every,
    staleTime: fixed ? "static" : 0,
    placeholderData: keep ? keepPreviousData : undefined,
  });
}

/** A mutation. When it succeeds, every active query is refetched. */
export function useAction<Given = void, Result = unknown>(act: (given: Given) => Promise<Result>) {
  return useMutation({ mutationFn: act, onSuccess: () => void queries.invalidateQueries() });
}
