import { Download } from "lucide-react";
import { api, useAction } from "../../api";
import { Button, Card, Failure } from "../../kit";

function offer(archive: Blob) {
  const href = URL.createObjectURL(archive);
  const download = `voice-agent-export-${new Date().toISOString().slice(0, 10)}.zip`;
  Object.assign(document.createElement("a"), { href, download }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export function Export() {
  const make = useAction(() => api.GET("/api/account/export", { parseAs: "blob" }), offer);
  return (
    <Card title="Your data">
      <p className="muted">
        Every agent, memory, conversation and setting of this account, as JSON and Markdown files in a zip. Keys and
        passwords are left out.
      </p>
      <Failure error={make.error} />
      <div>
        <Button icon={Download} busy={make.isPending} onClick={() => make.mutate()}>
          Download the export
        </Button>
      </div>
    </Card>
  );
}
