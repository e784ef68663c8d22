import { MessageCircleQuestion } from "lucide-react";
import { useState } from "react";
import { Link } from "react-router";
import { api, type Schemas, useAction, usePages } from "../../../api";
import { Badge, Button, Card, Empty, Failure, Field, FormDialog, Paged, Select, useForm, When } from "../../../kit";
import { conversationLink } from "../../../shared/links";
import { useAgentPath } from "../../../shell/context";
import { AUDIENCES, type Audience } from "../audience";

type OpenQuestion = Schemas["QuestionOpenQuestion"];

const REPEATS_SHOWN = 5;

export function useQuestions(agent_id: string) {
  return usePages(
    ["questions", agent_id],
    () => api.GET("/api/agents/{agent_id}/questions", { params: { path: { agent_id } } }),
    { live: ["sessions", "inbox"] },
  );
}

export function Questions() {
  const { agent_id } = useAgentPath();
  const questions = useQuestions(agent_id);
  return (
    <Card
      title="Unanswered questions"
      about="What callers asked and the agent did not know. They come from calls with consent, and go with the call."
    >
      <Paged
        query={questions}
        empty={
          <Empty title="No unanswered questions" icon={MessageCircleQuestion}>
            When your <Link to="/knowledge/documents">documents</Link> do not answer a caller, the question appears
            here.
          </Empty>
        }
      >
        {(all) => (
          <ul className="list">
            {all.map((question) => (
              <Question key={question.id} agentId={agent_id} question={question} />
            ))}
          </ul>
        )}
      </Paged>
    </Card>
  );
}

interface QuestionProps {
  agentId: string;
  question: OpenQuestion;
}

export function Question({ agentId, question }: QuestionProps) {
  const path = { agent_id: agentId, question_id: question.id };
  const [answering, setAnswering] = useState(false);
  const dismiss = useAction(() => api.DELETE("/api/agents/{agent_id}/questions/{question_id}", { params: { path } }));
  return (
    <li className="row">
      <div className="stack tight grow">
        <div className="row">
          <span className="title text">{question.text}</span>
          {question.times > 1 && <Badge tone="accent">{question.times} times</Badge>}
        </div>
        {question.asked.slice(-REPEATS_SHOWN).map((asked) => (
          <p key={asked.id} className="muted small text">
            <Link to={conversationLink(asked.session_id, asked.turn_id)}>
              <When at={asked.at} />
            </Link>
            {asked.text !== question.text && ` · ${asked.text}`}
          </p>
        ))}
        <Failure error={dismiss.error} />
      </div>
      <Button onClick={() => setAnswering(true)}>Answer</Button>
      <Button quiet busy={dismiss.isPending} onClick={() => dismiss.mutate()}>
        Dismiss
      </Button>
      {answering && <AnswerForm agentId={agentId} question={question} onClose={() => setAnswering(false)} />}
    </li>
  );
}

function AnswerForm({ agentId, question, onClose }: QuestionProps & { onClose: () => void }) {
  const path = { agent_id: agentId, question_id: question.id };
  const { values, set, bind } = useForm({ text: "", question: "", audience: "anyone" as Audience });
  const save = useAction(
    () => api.POST("/api/agents/{agent_id}/questions/{question_id}/answer", { params: { path }, body: values }),
    onClose,
  );
  return (
    <FormDialog
      title="Answer for the future"
      submit="Save answer"
      action={save}
      onSubmit={save.mutate}
      onClose={onClose}
    >
      <p className="muted text">{question.text}</p>
      <Field label="Your answer" hint="A whole sentence, as it should be said. It becomes a document.">
        <textarea required rows={4} maxLength={4000} {...bind("text")} />
      </Field>
      <Field
        label="The question in your words"
        hint="Optional. It helps to find the answer. The caller's words are not copied."
      >
        <input maxLength={500} {...bind("question")} />
      </Field>
      <Field label="Who may be told">
        <Select value={values.audience} options={AUDIENCES} onChange={(audience) => set({ audience })} />
      </Field>
    </FormDialog>
  );
}
