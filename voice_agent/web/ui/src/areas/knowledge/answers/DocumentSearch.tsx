import { Link } from "react-router";
import { api, type Schemas, useAction } from "../../../api";
import { Badge, Button, Card, Empty, Failure, Select, Table, useForm } from "../../../kit";
import { useAgentPath } from "../../../shell/context";

const ASKERS = { phone: "Any caller", phone_verified: "A verified caller", owner_voice: "You" };

export function DocumentSearch() {
  const path = useAgentPath();
  const { values, set, bind } = useForm({ text: "", channel: "phone" as keyof typeof ASKERS });
  const search = useAction(() =>
    api.POST("/api/agents/{agent_id}/document-search", { params: { path }, body: { ...values, after: [], limit: 6 } }),
  );
  return (
    <Card title="Try a question" about="See which passages the agent would be given, and who would get to hear them.">
      <form
        className="row"
        onSubmit={(event) => {
          event.preventDefault();
          search.mutate();
        }}
      >
        <input
          className="grow"
          required
          maxLength={1000}
          aria-label="Question"
          placeholder="How much is a haircut?"
          {...bind("text")}
        />
        <Select
          aria-label="Asked by"
          value={values.channel}
          options={ASKERS}
          onChange={(channel) => set({ channel })}
        />
        <Button type="submit" primary busy={search.isPending}>
          Search
        </Button>
      </form>
      <Failure error={search.error} />
      {search.data?.items.length === 0 && (
        <Empty title="The documents do not say">
          A caller is told only what stands in documents for their audience.
        </Empty>
      )}
      {!!search.data?.items.length && (
        <Table
          rows={search.data.items}
          keyOf={(found) => `${found.document_id} ${found.source_id} ${found.place}`}
          columns={[
            { heading: "Passage", cell: (found) => <Text of={found} /> },
            {
              heading: "From",
              cell: ({ document_id, title, topic, place }) => (
                <span className="text">
                  <Link to={`/knowledge/documents/${document_id}`}>{title}</Link>
                  {[topic !== title && topic, place].map((part) => part && `, ${part}`)}
                </span>
              ),
            },
            { heading: "Score", cell: (found) => found.score.toFixed(2), wideOnly: true },
          ]}
        />
      )}
    </Card>
  );
}

function Text({ of }: { of: Schemas["DocumentSearchFoundPassage"] }) {
  return (
    <span className="text">
      {of.question && <strong>{of.question} </strong>}
      {of.excerpt} {of.answers && <Badge tone="accent">Answers it</Badge>}
    </span>
  );
}
