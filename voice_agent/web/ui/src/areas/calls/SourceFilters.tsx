import { Select, useFilters } from "../../kit";
import { useConsole } from "../../shell/context";
import { SOURCES } from "./names";

export function SourceFilters() {
  const { agents } = useConsole().me;
  const { get, set } = useFilters();
  return (
    <>
      <Select<string>
        aria-label="Channel"
        value={get("channel") ?? ""}
        options={{ "": "All channels", ...SOURCES }}
        onChange={(channel) => set({ channel })}
      />
      <Select<string>
        aria-label="Of agent"
        value={get("agent") ?? ""}
        options={{ "": "All agents", ...Object.fromEntries(agents.map((one) => [one.id, one.name])) }}
        onChange={(agent) => set({ agent })}
      />
    </>
  );
}
