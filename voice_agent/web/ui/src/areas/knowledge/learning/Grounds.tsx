import { Link } from "react-router";
import type { Schemas } from "../../../api";
import { Badge, capital, Facts, percent, When, words } from "../../../kit";
import { conversationLink } from "../../../shared/links";

const DOUBTS = { conflicts: "Conflicts with what is known", sensitive: "Sensitive", unsafe: "Unsafe" } as const;

/** Why it was proposed, what the policy made of it, and what it rests on. */
export function Grounds({ proposal }: { proposal: Schemas["Proposal"] }) {
  const { content, assessment, reasons } = proposal;
  const voices = { owner: "You", agent: proposal.agent, other: "Someone else", tool: "A tool", system: "The system" };
  const doubts = (Object.keys(DOUBTS) as (keyof typeof DOUBTS)[]).filter((one) => assessment?.[one]);
  return (
    <div className="stack">
      <Facts
        of={{
          Kind: content.memory_kind && words(content.memory_kind) + (content.category ? ", always in the prompt" : ""),
          "Model’s reason": proposal.rationale,
          Confidence: percent(proposal.confidence),
          Assessment: assessment ? (
            <span className="row">
              {percent(assessment.score)}
              {doubts.length === 0 && <Badge tone="good">No concerns</Badge>}
              {doubts.map((one) => (
                <Badge key={one} tone="bad">
                  {DOUBTS[one]}
                </Badge>
              ))}
            </span>
          ) : (
            <span className="muted">Not assessed</span>
          ),
          Policy: reasons.length > 0 && reasons.map((reason) => <p key={reason}>{capital(reason)}.</p>),
          Decided: proposal.decided_at && <When at={proposal.decided_at} />,
        }}
      />
      {proposal.evidence.map((cited) => (
        <blockquote key={cited.citation} className="quote">
          <p className="text">
            {cited.text}
            {cited.truncated && "…"}
          </p>
          <div className="row small muted">
            {cited.voice === "other" ? <Badge tone="warn">Someone else, not you</Badge> : voices[cited.voice]}
            <Link to={conversationLink(cited.session_id, cited.id)}>Open the source</Link>
          </div>
        </blockquote>
      ))}
    </div>
  );
}
