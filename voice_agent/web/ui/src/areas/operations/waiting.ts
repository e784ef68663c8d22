import { useEffect, useState } from "react";
import { api, usePages } from "../../api";

export function useWaitingApprovals() {
  return usePages(["approvals", "pending"], (cursor) => api.GET("/api/approvals", { params: { query: { cursor } } }), {
    // One also stops waiting when its session ends.
    live: ["approvals", "sessions"],
  });
}

/** The time, anew each second. */
export function useNow(): number {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 1000);
    return () => clearInterval(timer);
  }, []);
  return now;
}
