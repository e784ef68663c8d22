import { useState } from "react";
import { api, useAction } from "../../../api";
import { Field, FormDialog, Note } from "../../../kit";
import { useAgentPath } from "../../../shell/context";
import { AUDIENCES } from "../audience";
import type { Memory } from "./names";

interface Props {
  memory: Memory;
  onCorrected: (correction: Memory) => void;
  onClose: () => void;
}

export function CorrectionForm({ memory, onCorrected, onClose }: Props) {
  const path = { ...useAgentPath(), memory_id: memory.id };
  const [text, setText] = useState(memory.text);
  const correct = useAction(
    () =>
      api.POST("/api/agents/{agent_id}/memories/{memory_id}/correct", {
        params: { path },
        body: { text, updated_at: memory.updated_at },
      }),
    onCorrected,
  );
  return (
    <FormDialog
      title="Correct memory"
      submit="Replace"
      action={correct}
      onSubmit={() => correct.mutate()}
      onClose={onClose}
    >
      <Field label="What holds now" hint="The old memory is kept as superseded, and you can undo this.">
        <textarea required rows={3} value={text} onChange={(event) => setText(event.target.value)} />
      </Field>
      {memory.audience !== "owner" && (
        <Note tone="warn">
          {AUDIENCES[memory.audience]} may be told the correction, like the memory that it replaces.
        </Note>
      )}
    </FormDialog>
  );
}
