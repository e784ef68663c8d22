import { api, type Schemas, useRead } from "../../../api";
import { useAgentPath } from "../../../shell/context";

export type Memory = Schemas["Memory"];

export const KINDS = ["fact", "preference", "instruction", "relationship", "project", "task"] as const;

export const SOURCES: Record<Memory["source"], string> = {
  owner: "Written by you",
  conversation: "Said by you",
  import: "Imported",
  approved: "Approved by you",
  learned: "Learned by itself",
  erased: "Erased with its source",
};

export function memoryLink(id: string): string {
  return `/knowledge/memories?memory=${id}`;
}

export function useOverview() {
  const path = useAgentPath();
  return useRead(
    ["memories", path, "overview"],
    () => api.GET("/api/agents/{agent_id}/memories/overview", { params: { path } }),
    { live: ["improvements"] },
  );
}

export function useMaxims() {
  const path = useAgentPath();
  return useRead(["maxims", path], () => api.GET("/api/agents/{agent_id}/maxims", { params: { path } }), {
    live: ["improvements"],
  });
}
