import { Send } from "lucide-react";
import { Link } from "react-router";
import { api, useAction, usePages } from "../../api";
import { Button, Card, count, Failure, Note, Paged, phone, Table, When } from "../../kit";
import { conversationLink } from "../../shared/links";

export function PausedWebhooks() {
  const paused = usePages(["webhooks"], (cursor) => api.GET("/api/webhooks/paused", { params: { query: { cursor } } }));
  const resume = useAction(() => api.POST("/api/webhooks/resume"));
  if (resume.data) {
    return (
      <Note tone="good">
        Queued {count(resume.data.resumed, "webhook")}. They are sent while <code>voice-agent dev</code> or a runner is
        running.
      </Note>
    );
  }
  if (!paused.data?.length) return <Failure error={paused.error} retry={paused.refetch} />;
  return (
    <Card
      title="Paused webhooks"
      about="A restore paused these, since they may have been sent already. Each keeps its id, so a receiver can tell a repeat."
      actions={
        <Button icon={Send} busy={resume.isPending} onClick={() => resume.mutate()}>
          Send them
        </Button>
      }
    >
      <Failure error={resume.error} />
      <Paged query={paused} empty={null}>
        {(all) => (
          <Table
            rows={all}
            keyOf={(one) => one.session_id}
            columns={[
              {
                heading: "Call",
                cell: (one) => (
                  <Link to={conversationLink(one.session_id)}>
                    <When at={one.started_at} />
                  </Link>
                ),
              },
              { heading: "Line", cell: (one) => phone(one.line_number) },
            ]}
          />
        )}
      </Paged>
    </Card>
  );
}
