import { Download } from "lucide-react";
import { api, useAction } from "../../api";
import { Button, Card, download, Failure } from "../../kit";

export function Export() {
  const make = useAction(
    () => api.GET("/api/account/export", { parseAs: "blob" }),
    (archive) => download(archive, `voice-agent-export-${new Date().toISOString().slice(0, 10)}.zip`),
  );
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
