import { api, useAction, useRead } from "../../../api";
import { Button, Failure, Loaded, When } from "../../../kit";
import { useAgentPath } from "../../../shell/context";

const SPEAKERS: Record<string, string> = { user: "You said", agent: "The agent said" };

/** What can still be recalled of a memory that was put away or deleted. */
export function Alike({ text }: { text: string }) {
  const params = { path: useAgentPath() };
  const read = useRead(["alike", params, text], () =>
    api.POST("/api/agents/{agent_id}/recall/alike", { params, body: { text } }),
  );
  const forget = useAction((reference: string) =>
    api.POST("/api/agents/{agent_id}/recall/forget", { params, body: { references: [reference] } }),
  );
  return (
    <section className="stack">
      <h3>What else says the same</h3>
      <Failure error={forget.error} />
      <Loaded query={read}>
        {({ items }) => (
          <>
            <p className="muted small">
              {items.length
                ? "These can still be recalled. Forgetting deletes nothing: a memory is archived, and a turn stays in your history."
                : "Nothing else like it was found."}
            </p>
            <ul className="list">
              {items.map(({ reference, speaker, at, text }) => (
                <li key={reference} className="stack tight">
                  <span className="text">{text}</span>
                  <div className="row">
                    <span className="muted small">
                      {speaker ? (SPEAKERS[speaker] ?? `${speaker} said`) : "A memory"}, <When at={at} />
                    </span>
                    <Button
                      busy={forget.isPending && forget.variables === reference}
                      onClick={() => forget.mutate(reference)}
                    >
                      Forget this too
                    </Button>
                  </div>
                </li>
              ))}
            </ul>
          </>
        )}
      </Loaded>
    </section>
  );
}
