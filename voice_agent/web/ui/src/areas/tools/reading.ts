import { api, usePages } from "../../api";

export function useServers() {
  return usePages(["servers"], (cursor) => api.GET("/api/mcp-servers", { params: { query: { cursor, limit: 100 } } }));
}

export function ofServer(id: string) {
  return { params: { path: { server_id: id } } };
}

export function ofService(id: string) {
  return { params: { path: { http_service_id: id } } };
}
