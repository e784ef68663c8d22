import { useEffect } from "react";
import { api, queries, type Schemas, useAction, useRead } from "../api";
import { Button, count, Failure, Note } from "../kit";
import { useAgentPath } from "../shell/context";
import { LeftOut } from "./LeftOut";

/** Of the import that was just `begun`, or else of one that is still under way. */
export function ImportProgress({ begun }: { begun?: Schemas["ImportBegun"] }) {
  const params = { path: useAgentPath() };
  const read = useRead(["imports", params], () => api.GET("/api/agents/{agent_id}/imports", { params }), {
    everyMs: begun ? 1000 : 5000,
  });
  const stop = useAction(() => api.POST("/api/agents/{agent_id}/imports/stop", { params }));
  const shown = read.data?.imports.find((one) => (begun ? one.id === begun.id : one.under_way)) ?? begun;
  const added = read.data?.imports.reduce((sum, one) => sum + one.imported, 0);
  useEffect(() => {
    if (added) void queries.invalidateQueries({ predicate: ({ queryKey }) => queryKey[0] !== "imports" });
  }, [added]);
  if (!shown) return null;
  const { kind, total, imported, known, differing, under_way } = shown;
  const done = imported + known + differing;
  const rows = (n: number) => (kind === "history" ? count(n, "turn") : count(n, "memory", "memories"));
  const unembedded = read.data?.unembedded ?? 0;
  return (
    <div className="stack">
      {under_way ? (
        <>
          <p role="status">
            Stored {done.toLocaleString()} of {rows(total)}. You can leave this page: the runner (
            <code>voice-agent dev</code>) goes on.
          </p>
          <div className="meter">
            <div style={{ width: `${(done / total) * 100}%`, background: "var(--series-1)" }} />
          </div>
          <div className="row">
            <Button busy={stop.isPending} onClick={() => stop.mutate()}>
              Stop importing
            </Button>
          </div>
        </>
      ) : (
        <Note tone={done < total || differing ? "warn" : "good"}>
          Imported {rows(imported)}
          {kind === "history" && " into history"}; {known.toLocaleString()} known already.
          {differing > 0 && ` Left out, since their ids are stored with other words: ${differing.toLocaleString()}.`}
          {done < total && ` Stopped with ${rows(total - done)} to go.`}
          {unembedded > 0 && ` Only keywords find ${count(unembedded, "row")} so far. The runner is embedding them.`}
        </Note>
      )}
      <Failure error={read.error ?? stop.error} />
      {begun && <LeftOut rows={begun.left_out} />}
    </div>
  );
}
