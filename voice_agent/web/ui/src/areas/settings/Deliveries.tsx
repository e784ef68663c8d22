import { Link } from "react-router";
import { api, useAction, usePages } from "../../api";
import { Badge, Button, Card, Failure, Paged, Table, When, WithCode, words } from "../../kit";

const TONES = { waiting: "warn", sending: "accent", sent: "good", failed: "bad", dropped: undefined } as const;

export function Deliveries() {
  const deliveries = usePages(
    ["deliveries"],
    (cursor) => api.GET("/api/deliveries", { params: { query: { cursor, limit: 20 } } }),
    { everyMs: 5000 },
  );
  const retry = useAction(() => api.POST("/api/deliveries/retry"));
  return (
    <Card
      title="What was sent"
      about="What fails is tried again for half a day."
      actions={
        <Button busy={retry.isPending} onClick={() => retry.mutate()}>
          Retry what failed
        </Button>
      }
    >
      <Failure error={retry.error} />
      <Paged query={deliveries} empty={<p className="muted">Nothing yet.</p>}>
        {(rows) => (
          <Table
            rows={rows}
            keyOf={(one) => one.id}
            columns={[
              { heading: "When", cell: (one) => <When at={one.created_at} />, wideOnly: true },
              {
                heading: "Event",
                cell: ({ session_id, event }) =>
                  session_id ? <Link to={`/calls/conversations/${session_id}`}>{words(event)}</Link> : words(event),
              },
              { heading: "To", cell: (one) => one.destination ?? "The caller" },
              {
                heading: "Status",
                cell: ({ status, problem }) => (
                  <>
                    <Badge tone={TONES[status]}>{words(status)}</Badge>
                    {problem && (
                      <p className="muted small">
                        <WithCode text={problem} />
                      </p>
                    )}
                  </>
                ),
              },
            ]}
          />
        )}
      </Paged>
    </Card>
  );
}
