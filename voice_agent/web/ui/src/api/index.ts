// The typed client, and the three ways in which a page uses it: read, read by pages, and act.

import { keepPreviousData, QueryClient, useInfiniteQuery, useMutation, useQuery } from "@tanstack/react-query";
import createClient from "openapi-fetch";
import { useState } from "react";
import { nameMember } from "./member";
import type { components, paths } from "./schema";
import { turns } from "./turns";

export type Schemas = components["schemas"];
export type Topic = Schemas["ChangeTopic"];
// Firefox drops a request as its tab closes, unless `keepalive` is also given to `fetch` itself.
export const api = createClient<paths>({ fetch: (request) => fetch(request, { keepalive: request.keepalive }) });
api.use({ onRequest: nameMember });

export class ApiError extends Error {
  constructor(
    readonly code: Schemas["ErrorCode"],
    message: string,
    readonly remedy: string,
    /** Of a conflict: the record's fields as they are now. */
    readonly current?: Record<string, unknown> | null,
    /** Ways on, which are shown as buttons. */
    readonly choices?: { label: string; act: () => void }[],
  ) {
    super(message);
  }
}

type Widened<T> = T extends (infer Item)[] ? Widened<Item>[] : T extends object ? { [K in keyof T]: Widened<T[K]> } : T;
/** A model as the client returns it, with lists in place of its tuples. */
export type Got<Name extends keyof Schemas> = Widened<Schemas[Name]>;

export type Answer<T> = Promise<{ data?: T; error?: Schemas["Problem"]; response: Response }>;

export const queries = new QueryClient({
  defaultOptions: {
    queries: {
      retry: (count, error) => count < 1 && (error as ApiError).code === "unavailable",
      networkMode: "always",
    },
    mutations: { networkMode: "always" },
  },
});

export const MAY_BE_DONE = "The server's answer did not come, so this may have been done.";
const AWAY = new ApiError("unavailable", "The server does not answer.", "Check that `voice-agent dev` is running.");
const LOST = new ApiError("unavailable", MAY_BE_DONE, `Look before you try again. ${AWAY.remedy}`);

/** The data of a request, or an ApiError. */
export async function data<T>(answer: Answer<T>, away = AWAY): Promise<T> {
  const { data, error, response } = await answer.catch(() => Promise.reject(away));
  if (response.ok) return data as T;
  const problem = error?.error;
  if (problem?.code === "unauthenticated" && !response.url.endsWith("/me")) {
    void queries.invalidateQueries({ queryKey: ["me"] });
  }
  throw problem ? new ApiError(problem.code, problem.message, problem.remedy, problem.current) : away;
}

interface Reading {
  /** It is read again whenever the server says that one of these has changed. */
  live?: Topic[];
  enabled?: boolean;
  /** Show the old data while that of a new key, such as another search, is on its way. */
  keep?: boolean;
  /** For what changes without the server saying so. */
  everyMs?: number;
}

function options({ live, enabled, keep, everyMs }: Reading) {
  return { meta: { live }, enabled, placeholderData: keep ? keepPreviousData : undefined, refetchInterval: everyMs };
}

export function useRead<T>(key: unknown[], read: () => Answer<T>, how: Reading = {}) {
  return useQuery({ queryKey: key, queryFn: () => data(read()), ...options(how) });
}

/** Its `data` is the items of all the pages so far. */
export function usePages<T>(
  key: unknown[],
  read: (cursor: string | undefined) => Answer<{ items: T[]; next_cursor: string | null }>,
  how: Reading = {},
) {
  return useInfiniteQuery({
    queryKey: key,
    queryFn: ({ pageParam }) => data(read(pageParam)),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: (last) => last.next_cursor ?? undefined,
    select: (all) => all.pages.flatMap((page) => page.items),
    ...options(how),
  });
}

/** A change. Whatever is on the screen is read again after it, also if it fails. */
export function useAction<T, Given = void>(act: (given: Given) => Answer<T>, done?: (result: T, given: Given) => void) {
  const [inTurn] = useState(turns);
  return useMutation<T, ApiError, Given>({
    mutationFn: (given) => inTurn(() => data(act(given), LOST)),
    onSuccess: done,
    onSettled: () => queries.invalidateQueries(),
  });
}
