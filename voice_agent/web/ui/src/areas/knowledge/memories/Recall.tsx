import { ScanSearch } from "lucide-react";
import { Link } from "react-router";
import { api, type Schemas, useAction } from "../../../api";
import { Button, Card, Empty, Failure, Select, Table, useForm, When } from "../../../kit";
import { conversationLink } from "../../../shared/links";
import { CHANNELS } from "../../../shared/names";
import { useAgentPath, useConsole } from "../../../shell/context";
import { memoryLink } from "./names";

const LIMITS = { 10: "Best 10", 30: "Best 30", 100: "Best 100" };

export function Recall() {
  const { agent } = useConsole();
  const path = useAgentPath();
  const { values, set, bind } = useForm({ text: "", channel: "owner_voice" as Schemas["Channel"], limit: "10" });
  const search = useAction(() =>
    api.POST("/api/agents/{agent_id}/recall", { params: { path }, body: { ...values, limit: Number(values.limit) } }),
  );
  const origin = (found: Schemas["SearchFound"]) => {
    if (found.source === "document") return <Link to="/knowledge/documents">{found.speaker}</Link>;
    if (!found.session_id || found.source === "memory") return <Link to={memoryLink(found.source_id)}>Memory</Link>;
    const who = found.speaker === "user" ? "You" : found.speaker === "agent" ? agent.name : found.speaker;
    return <Link to={conversationLink(found.session_id, found.source_id)}>{who} said</Link>;
  };
  return (
    <Card
      title="Try recall"
      about="See which memories and earlier words a question brings up, and what a caller could get to hear."
    >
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
          placeholder="When is the dentist?"
          {...bind("text")}
        />
        <Select
          aria-label="Asked by"
          value={values.channel}
          options={CHANNELS}
          onChange={(channel) => set({ channel })}
        />
        <Select<string>
          aria-label="How many"
          value={values.limit}
          options={LIMITS}
          onChange={(limit) => set({ limit })}
        />
        <Button type="submit" primary busy={search.isPending}>
          Recall
        </Button>
      </form>
      <Failure error={search.error} />
      {search.isIdle && (
        <Empty title="Ask as you would in a conversation" icon={ScanSearch}>
          It searches by keywords, and by meaning while the <Link to="/agent/models">embedding model</Link> is running.
        </Empty>
      )}
      {search.data?.items.length === 0 && (
        <Empty title="Nothing would be recalled">Try other words. Small talk brings nothing up.</Empty>
      )}
      {!!search.data?.items.length && (
        <Table
          rows={search.data.items}
          keyOf={(found) => `${found.session_id} ${found.source_id}`}
          columns={[
            { heading: "Text", cell: (found) => <span className="text">{found.text}</span> },
            { heading: "From", cell: (found) => <span className="nowrap">{origin(found)}</span> },
            { heading: "When", cell: (found) => <When at={found.at} />, wideOnly: true },
            { heading: "Score", cell: (found) => found.score.toFixed(1) },
          ]}
        />
      )}
    </Card>
  );
}
