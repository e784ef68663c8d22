// What several of the pages read.

import { useSearchParams } from "react-router";
import { api, usePages } from "../../api";

export function useLines() {
  return usePages(["lines"], (cursor) => api.GET("/api/lines", { params: { query: { cursor, limit: 100 } } }));
}

export function useContacts(search: string) {
  return usePages(
    ["contacts", search],
    (cursor) => api.GET("/api/contacts", { params: { query: { cursor, search } } }),
    { keep: true },
  );
}

export function useMessages(unread_only: boolean) {
  return usePages(
    ["messages", unread_only],
    (cursor) => api.GET("/api/messages", { params: { query: { cursor, unread_only } } }),
    { live: ["sessions", "notices"] },
  );
}

/** Filters live in the address, so that Back from a conversation finds the list as it was left. */
export function useFilters() {
  const [given, setGiven] = useSearchParams();
  const get = <T extends string = string>(name: string) => (given.get(name) || undefined) as T | undefined;
  const set = (changes: Record<string, string>) => {
    const all = Object.entries({ ...Object.fromEntries(given), ...changes });
    setGiven(
      all.filter(([, value]) => value),
      { replace: true },
    );
  };
  return { get, set, key: given.toString() };
}
