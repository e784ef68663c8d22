import { useState } from "react";
import { api, useAction } from "../../api";
import { Dialog, Failure, Field, Select, UploadButton, type Uploaded } from "../../kit";
import { ImportProgress } from "../../shared/ImportProgress";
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
    api.POST("/api/agents/{agent_id}/imports", {
      params: { path: { agent_id: agent.id } },
      body: { file, expected: "history", day_first: order === "shown" ? null : order === "day" },
    }),
  );
  return (
    <Dialog title={`Import history for ${agent.name}`} onClose={onClose}>
      <p>
        Bring in ChatGPT’s export (the zip, or its <code>conversations.json</code>), or JSON Lines, JSON or CSV in which
        each row is a turn with a <code>conversation</code>, <code>speaker</code>, <code>text</code> and <code>at</code>
        .
      </p>
      <Field label="How 01/02/2026 is meant">
        <Select value={order} options={ORDERS} onChange={setOrder} />
      </Field>
      <p className="muted small">
        For a file over the upload limit (about 20 MB at first), use <code>voice-agent history import FILE</code>.
      </p>
      <Failure error={bring.error} />
      <ImportProgress begun={bring.data} />
      <div className="row end">
        <UploadButton
          primary
          busy={bring.isPending}
          accept=".zip,.jsonl,.ndjson,.json,.csv,.tsv,.txt"
          onFile={bring.mutate}
        >
          Choose a file
        </UploadButton>
      </div>
    </Dialog>
  );
}
