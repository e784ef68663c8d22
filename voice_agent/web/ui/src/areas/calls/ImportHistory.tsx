import { useState } from "react";
import { api, useAction } from "../../api";
import { count, Dialog, Failure, Field, Note, Select, UploadButton, type Uploaded } from "../../kit";
import { LeftOut } from "../../shared/LeftOut";
import { useConsole } from "../../shell/context";

const ORDERS = {
  shown: "As the file's other dates show",
  day: "1 February (day first)",
  month: "2 January (month first)",
};

export function ImportHistory({ onClose }: { onClose: () => void }) {
  const { agent } = useConsole();
  const [order, setOrder] = useState<keyof typeof ORDERS>("shown");
  const bring = useAction((file: Uploaded) =>
    api.POST("/api/agents/{agent_id}/history/import", {
      params: { path: { agent_id: agent.id } },
      body: { ...file, day_first: order === "shown" ? null : order === "day" },
    }),
  );
  return (
    <Dialog title={`Import history for ${agent.name}`} onClose={onClose}>
      <p>
        Bring in conversations from elsewhere, as JSON Lines, JSON or CSV. Each row is a turn with a{" "}
        <code>conversation</code>, <code>speaker</code>, <code>text</code> and <code>at</code>.
      </p>
      <Field label="How 01/02/2026 is meant">
        <Select value={order} options={ORDERS} onChange={setOrder} />
      </Field>
      <p className="muted small">
        For a file over the upload limit, use <code>voice-agent history import FILE</code>.
      </p>
      <Failure error={bring.error} />
      {bring.data && (
        <>
          <Note tone="good">
            Imported {count(bring.data.imported, "turn")}; {bring.data.known.toLocaleString()} known already. The agent
            recalls them by keyword now, and by meaning once <code>voice-agent dev</code> has embedded them.
          </Note>
          <LeftOut rows={bring.data.left_out} />
        </>
      )}
      <div className="row end">
        <UploadButton primary busy={bring.isPending} accept=".jsonl,.ndjson,.json,.csv,.tsv,.txt" onFile={bring.mutate}>
          Choose a file
        </UploadButton>
      </div>
    </Dialog>
  );
}
