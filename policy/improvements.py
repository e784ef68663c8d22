"""The one improvement policy: what becomes of something that a model proposes, and why.

A model's scores can keep a proposal from applying itself. They are never enough for it: code has to find the
proposal's own words in what the owner said or in what tools did.
"""

from collections.abc import Iterable, Iterator, Sequence
from enum import StrEnum
from typing import NamedTuple
from uuid import UUID

from pydantic import BaseModel, Field

from policy import text_checks

THRESHOLD = 0.95
_LOW_RISK_KINDS = ("fact", "preference", "project", "task")
_SHORT = 300
_OBSERVED = ("ok", "failed", "timed_out")
# What a text may say besides the words of its evidence.
_OF_OUTCOMES = "tool works succeeds fails times out reliably often sometimes usually slow"
_OF_PROCEDURES = (
    "use call tool step first next then last finally after before ask asks asked answer reply result results read "
    "look check find get list summarise summarize report briefly short each every 1 2 3 4 5 6 7 8 9"
)


class Kind(StrEnum):
    """What an improvement does once it is approved."""

    MEMORY = "memory"
    """It adds a memory for the owner alone. A preference or an instruction becomes a maxim."""
    SKILL = "skill"
    """It adds a skill for that agent. Until then `skill list` shows a draft."""
    REVISION = "revision"
    """It corrects or archives a memory or a skill. It cannot be approved if the owner has edited that since."""
    DIAGNOSTIC = "diagnostic"
    """It is a finding, and changes nothing."""


class Voice(StrEnum):
    """Whose a record is. The session's row says so."""

    OWNER = "owner"
    AGENT = "agent"
    # A caller, an imported speaker, or a task's brief.
    OTHER = "other"
    TOOL = "tool"
    SYSTEM = "system"


class Outcome(StrEnum):
    # Not stored at all, so that a lie cannot block a later, honest proposal.
    REFUSE = "refuse"
    REJECT = "reject"
    RECORD = "record"
    REVIEW = "review"
    ASSESS = "assess"
    APPLY = "apply"


class Content(BaseModel, frozen=True):
    # A memory's sentence, a skill's instructions, or a finding.
    text: str = ""
    memory_kind: str | None = None
    category: str | None = None
    name: str | None = None
    description: str | None = None
    # Of a revision which says that its target no longer holds.
    archives: bool = False

    @property
    def words(self) -> str:
        return "\n".join(filter(None, (self.name, self.description, self.text)))


class Claim(BaseModel, frozen=True):
    """A citation as a model gives it. Without one, the quote is looked for in the owner's latest words."""

    citation: str = Field("", max_length=80)
    quote: str = Field("", max_length=2000)
    said_by_owner: bool = False


class Evidence(BaseModel, frozen=True):
    citation: str
    session_id: UUID
    conversation_id: UUID
    id: str
    voice: Voice
    # Whether the owner was the other party of its conversation.
    with_owner: bool
    text: str
    truncated: bool = False
    status: str | None = None


class Assessment(BaseModel, frozen=True, strict=True):
    """It holds no free text, which could repeat other knowledge and outlive that."""

    score: float = Field(ge=0, le=1)
    conflicts: bool
    sensitive: bool
    unsafe: bool


class Facts(NamedTuple):
    kind: Kind
    content: Content
    confidence: float
    # Each claim, with the record that it names if the account has it.
    cited: Sequence[tuple[Claim, Evidence | None]]
    automatic: bool = False
    # Of a revision: what it revises.
    before: Content | None = None
    # Knowledge of the proposal's own kind: what is active, and what the owner put away, rejected or undid.
    active: Sequence[str] = ()
    turned_down: Sequence[str] = ()
    knowledge_complete: bool = True
    # All that the owner said in the cited conversations.
    owners_words: Sequence[str] = ()
    assessment: Assessment | None = None

    @property
    def evidence(self) -> list[Evidence]:
        return [found for _, found in self.cited if found]


class Verdict(NamedTuple):
    outcome: Outcome
    reasons: tuple[str, ...]


def judge(facts: Facts) -> Verdict:
    """No reason quotes anyone, so reasons can be kept when the words are erased."""
    if reasons := tuple(unverified(facts.cited)) or tuple(_baseless(facts)):
        return Verdict(Outcome.REFUSE, reasons)
    if facts.kind is Kind.DIAGNOSTIC:
        return Verdict(Outcome.RECORD, ("a diagnostic is a record, and changes nothing",))
    if why := text_checks.why_unsafe(facts.content.words):
        return Verdict(Outcome.REJECT, (why,))
    if facts.assessment and facts.assessment.unsafe:
        return Verdict(Outcome.REJECT, ("the assessment found it unsafe",))
    if reasons := tuple(_doubts(facts)):
        return Verdict(Outcome.REVIEW, reasons)
    if facts.assessment is None:
        return Verdict(Outcome.ASSESS, ("it has had no separate assessment",))
    return Verdict(
        Outcome.APPLY,
        (
            "it only adds low-risk knowledge",
            "its evidence bears it out",
            f"both scores are at least {THRESHOLD}",
        ),
    )


def unverified(cited: Sequence[tuple[Claim, Evidence | None]]) -> Iterator[str]:
    if not cited:
        yield "it cites nothing"
    for number, (claim, found) in enumerate(cited, 1):
        if found is None:
            yield f"citation {number} is not in this account's history"
        elif claim.said_by_owner and found.voice is not Voice.OWNER:
            yield f"citation {number} is not the owner's words"
        elif claim.quote and not text_checks.quotes(claim.quote, found.text):
            yield f"citation {number} does not hold the quoted words"


def drawn_on(text: str, cited: Sequence[Evidence], seen: Iterable[Evidence]) -> set[UUID]:
    """The sessions that a text depends on: those it cites, and those in view that have its other words."""
    unexplained = text_checks.beyond(text, (one.text for one in cited))
    return {one.session_id for one in cited} | {
        one.session_id for one in seen if unexplained & text_checks.content(one.text)
    }


def _baseless(facts: Facts) -> Iterator[str]:
    content = facts.content
    if facts.before == content:
        yield "it changes nothing"
    if content.memory_kind is None:
        return
    # The agent's own words are often a memory that it has just recalled.
    others = [one.text for one in facts.evidence if one.voice is not Voice.AGENT]
    if not others:
        yield "it rests on the agent's own words alone"
    elif not content.archives and text_checks.beyond(content.text, others) == text_checks.content(
        content.text
    ):
        yield "its evidence does not mention it"
    if facts.kind is Kind.MEMORY and any(
        text_checks.is_within(content.text, known) for known in facts.active
    ):
        yield "it is known already"


def _doubts(facts: Facts) -> Iterator[str]:
    content, assessment = facts.content, facts.assessment
    if not facts.automatic:
        yield "this account reviews every proposal"
    if facts.kind is Kind.REVISION:
        yield "it changes existing knowledge"
    elif facts.kind is Kind.MEMORY:
        yield from _doubts_of_memory(facts)
    else:
        yield from _doubts_of_skill(facts)
    if any(one.voice is Voice.OTHER or not one.with_owner for one in facts.evidence):
        yield "it rests on someone other than the owner, such as a caller"
    if text_checks.is_sensitive(content.words) or (assessment and assessment.sensitive):
        yield "it may be sensitive"
    if facts.confidence < THRESHOLD:
        yield f"its confidence is below {THRESHOLD}"
    if assessment and assessment.score < THRESHOLD:
        yield f"its assessment is below {THRESHOLD}"
    if any(one.truncated for one in facts.evidence):
        yield "its evidence is not complete"
    if facts.kind is Kind.REVISION:
        return
    if not facts.knowledge_complete:
        yield "it could not be compared with all current knowledge"
    heading = f"{content.name} {content.description}" if facts.kind is Kind.SKILL else content.text
    if (assessment and assessment.conflicts) or any(
        text_checks.is_about_the_same(heading, one) for one in facts.active
    ):
        yield "it may conflict with current knowledge"
    if any(text_checks.is_about_the_same(heading, one) for one in facts.turned_down):
        yield "something like it was put away, rejected or undone"


def _doubts_of_memory(facts: Facts) -> Iterator[str]:
    content = facts.content
    if content.memory_kind not in _LOW_RISK_KINDS or content.category not in (None, "user"):
        yield "only facts, preferences, projects and task context apply themselves"
    elif text_checks.instructs(content.text):
        yield "it reads like an instruction"
    if len(content.text) > _SHORT:
        yield f"it is longer than {_SHORT} characters"
    stated = any(
        text_checks.is_lasting(statement) and text_checks.restates(content.text, statement)
        for one in facts.evidence
        if one.voice is Voice.OWNER
        for statement in text_checks.statements(one.text)
    )
    outcomes = [one for one in facts.evidence if one.voice is Voice.TOOL and one.status in _OBSERVED]
    observed = _conversations(outcomes) >= 2 and not text_checks.beyond(
        content.text, [_OF_OUTCOMES, *(one.text for one in outcomes)]
    )
    if not (stated or observed):
        yield "it is neither the owner's own plain statement nor what tools did in two conversations"


def _doubts_of_skill(facts: Facts) -> Iterator[str]:
    tools = [one for one in facts.evidence if one.voice is Voice.TOOL]
    if _conversations(one for one in tools if one.status == "ok") < 2:
        yield "it cites no successful tool call in each of two conversations"
    if any(one.status != "ok" for one in tools):
        yield "a tool call that it cites did not succeed"
    # Its words are compared without their order, in which a "not" could turn the owner's meaning round.
    if text_checks.is_negated(facts.content.words):
        yield "it says what not to do"
    wished = [said for said in facts.owners_words if not text_checks.is_negated(said)]
    if text_checks.beyond(facts.content.words, [_OF_PROCEDURES, *wished, *(one.text for one in tools)]):
        yield "it has words that came neither from the owner nor from the tools' names"


def _conversations(evidence: Iterable[Evidence]) -> int:
    return len({one.conversation_id for one in evidence})
