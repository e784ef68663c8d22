import { useQuery } from "@tanstack/react-query";
import { Download, LoaderCircle } from "lucide-react";
import { api, data, useAction } from "../../api";
import { Button, Failure } from "../../kit";
import type { Stage } from "./stages";

const LOOK_MS = 1500;

interface Props {
  stage: Stage;
  model: string;
  /** Whether the download is one that somebody waits for, to choose the model. */
  choosing?: boolean;
}

/** Whether a local model is on the server, and the way to get it there. */
export function LocalModel({ stage, model, choosing }: Props) {
  const progress = useQuery({
    queryKey: ["model-download", stage, model],
    queryFn: () => data(api.GET("/api/model-downloads", { params: { query: { stage, model } } })),
    refetchInterval: ({ state }) => (state.data?.state === "downloading" ? LOOK_MS : false),
  });
  const start = useAction(() => api.POST("/api/model-downloads", { body: { stage, model } }));
  const state = progress.data?.state;
  if (!state) return progress.error && <p className="muted small">{progress.error.message}</p>;
  if (state === "ready" && !choosing) return null;
  return (
    <div className="stack tight small" role="status">
      {state === "ready" && <p className="muted">It is on the server, and ready to be chosen.</p>}
      {state === "unsupported" && (
        <p>
          This server cannot run local models until the operator installs <code>voice-agent[local]</code>.
        </p>
      )}
      {state === "downloading" && (
        <>
          <p className="row">
            <LoaderCircle className="spin" /> Downloading and preparing it:{" "}
            {Math.round((progress.data?.downloaded_bytes ?? 0) / 1e6)} MB so far
          </p>
          <p className="muted">
            This can take several minutes, and goes on if you leave.
            {choosing && " The agent keeps its present model until you save."}
          </p>
        </>
      )}
      {(state === "missing" || state === "failed") && (
        <div className="row">
          <span>
            {state === "failed"
              ? "The download failed. Check the name; the server's log has the reason."
              : "It is not on the server yet."}
          </span>
          <Button icon={Download} busy={start.isPending} onClick={() => start.mutate()}>
            {state === "failed" ? "Try again" : "Download"}
          </Button>
        </div>
      )}
      <Failure error={start.error} />
    </div>
  );
}
