import { useSearchParams } from "react-router";
import { api, usePages } from "../../api";

export function useServers() {
  return usePages(["servers"], (cursor) => api.GET("/api/mcp-servers", { params: { query: { cursor, limit: 100 } } }));
}

export function ofServer(id: string) {
  return { params: { path: { server_id: id } } };
}

/** Filters that live in the address, so that other pages can link to them. */
export function useFilters() {
  const [params, setParams] = useSearchParams();
  const set = (changes: Record<string, string>) => {
    const all = Object.entries({ ...Object.fromEntries(params), ...changes });
    setParams(
      all.filter(([, value]) => value),
      { replace: true },
    );
  };
  return { get: (name: string) => params.get(name) ?? "", set };
}
