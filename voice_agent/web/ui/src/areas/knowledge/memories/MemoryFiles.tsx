import { Download } from "lucide-react";
import { useState } from "react";
import { api, type Schemas, useAction } from "../../../api";
import { Card, ConfirmButton, count, Note, Select, UploadButton, type Uploaded } from "../../../kit";
import { ImportProgress } from "../../../shared/ImportProgress";
import { useAgentPath, useConsole } from "../../../shell/context";
import { MemoryImport } from "./MemoryImport";

const FORMATS: Record<Schemas["MemoryFileFormat"], string> = { csv: "CSV", json: "JSON", md: "Markdown", txt: "Text" };

export function MemoryFiles() {
  const { agent } = useConsole();
  const path = useAgentPath();
  const [file, setFile] = useState<Uploaded>();
  const [format, setFormat] = useState<keyof typeof FORMATS>("csv");
  const [told, setTold] = useState("");
  const clear = (for_good: boolean) =>
    api.POST("/api/agents/{agent_id}/memories/clear", { params: { path }, body: { for_good } });
  const archive = useAction(
    () => clear(false),
    ({ cleared }) => setTold(`Archived ${count(cleared, "memory", "memories")}.`),
  );
  const remove = useAction(
    () => clear(true),
    ({ cleared }) => setTold(`Deleted ${count(cleared, "memory", "memories")}.`),
  );
  return (
    <>
      <Card
        title="Import and export"
        about="As CSV, JSON, Markdown, or text with one memory a line. ChatGPT’s export and the MCP memory server’s file can be imported too."
      >
        <div className="row">
          <UploadButton onFile={setFile}>Import a file</UploadButton>
        </div>
        <div className="row">
          <a className="button" download href={`/api/agents/${agent.id}/memories/export?format=${format}`}>
            <Download /> Export as
          </a>
          <Select aria-label="Format of the export" value={format} options={FORMATS} onChange={setFormat} />
        </div>
        {(format === "md" || format === "txt") && <p className="muted small">This form holds only active memories.</p>}
        {file ? <MemoryImport file={file} onClose={() => setFile(undefined)} /> : <ImportProgress />}
      </Card>
      <Card title="Start afresh" about="What other agents share stays.">
        <div className="row">
          <ConfirmButton
            danger={false}
            question={`Archive all of ${agent.name}’s memories?`}
            consequence="None of them is recalled any more. You can restore them one at a time."
            confirm="Archive all"
            action={archive}
          >
            Archive all
          </ConfirmButton>
          <ConfirmButton
            question={`Delete all of ${agent.name}’s memories?`}
            consequence="They go in every status. Only restoring an earlier backup brings them back, so export them first if you may want them again."
            confirm="Delete all memories"
            action={remove}
          >
            Delete all
          </ConfirmButton>
        </div>
        {told && <Note>{told}</Note>}
      </Card>
    </>
  );
}
