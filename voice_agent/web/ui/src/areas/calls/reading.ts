import { api, usePages } from "../../api";

export function useMessages(unread_only: boolean) {
  return usePages(
    ["messages", unread_only],
    (cursor) => api.GET("/api/messages", { params: { query: { cursor, unread_only } } }),
    { live: ["sessions", "notices"] },
  );
}
