import { Select, useFilters } from "../../kit";
import { useConsole } from "../../shell/context";
import { SOURCES } from "./names";

/** `typed` is what the form beside them holds, which a choice searches for too. */
export function SourceFilters({ typed }: { typed?: Record<string, string> }) {
  const { agents } = useConsole().me;
  const { get, set } = useFilters();
  return (
    <>
      <Select<string>
        aria-label="Channel"
        value={get("channel") ?? ""}
        options={{ "": "All channels", ...SOURCES }}
        onChange={(channel) => set({ ...typed, channel })}
      />
      <Select<string>
        aria-label="Of agent"
        value={get("agent") ?? ""}
        options={{ "": "All agents", ...Object.fromEntries(agents.map((one) => [one.id, one.name])) }}
        onChange={(agent) => set({ ...typed, agent })}
      />
    </>
  );
}
