"""Suggesting something to learn. Each of these tools only submits a proposal to the improvement policy."""

import asyncio
from functools import partial
from typing import Any

from pydantic import ValidationError

from knowledge import memories
from knowledge.learning import evidence
from knowledge.learning.candidates import MOST_CITATIONS, TEXT_CHARACTERS, Candidate
from knowledge.learning.proposals import Status
from knowledge.learning.submission import Bounds, Origin, submit
from policy.channels import OWNER_CHANNELS, Capability, Channel
from policy.errors import InvalidInputError
from policy.improvements import Evidence, Kind
from voice_agent.runtime.settings import Settings
from voice_agent.tools.tool import BuiltIn, Caller, Tool, arguments, built_in

_IN_VIEW = 200
# The turn that is quoted may still be on its way through the journal.
_LANDING = (0.1, 0.3, 0.6, 0)
_TOLD = {
    Status.PENDING: "awaits review, and nothing has changed yet. Do not say that it is remembered or in use",
    Status.RECORDED: "is recorded for the owner to read",
}


def bounds(settings: Settings) -> Bounds:
    return Bounds(settings.memory_characters, settings.pending_improvements, settings.learning_seconds)


async def _suggest(name: str, kind: Kind | None, caller: Caller, given: dict[str, Any]) -> str:
    try:
        candidate = Candidate.model_validate({"kind": kind} | given)
    except ValidationError as error:
        raise InvalidInputError(f"It was not recorded: {error.errors()[0]['msg']}.") from None
    origin = Origin(caller.agent, name, caller.session_id, await _in_view(caller, candidate))
    async with caller.scope() as scope:
        proposal, is_new = await submit(scope, origin, candidate, bounds(caller.settings))
    again = "" if is_new else "That was proposed before. "
    return f"{again}Improvement {proposal.short} {_TOLD.get(proposal.status, f'is {proposal.status}')}."


async def _in_view(caller: Caller, candidate: Candidate) -> list[Evidence]:
    uncited = [claim for claim in candidate.evidence if not claim.citation]
    for pause in _LANDING:
        async with caller.scope() as scope:
            conversation_id = await evidence.conversation_of(scope, caller.session_id)
            seen = await evidence.of_conversations(scope, [conversation_id], _IN_VIEW)
            if all(found for _, found in await evidence.resolved(scope, uncited, seen)):
                break
        await asyncio.sleep(pause)
    return seen


def _text(description: str, most: int = 1000) -> dict[str, Any]:
    return {"type": "string", "maxLength": most, "description": description}


EVIDENCE = {
    "type": "array",
    "minItems": 1,
    "maxItems": MOST_CITATIONS,
    "items": arguments(
        {
            "citation": _text(
                "From a history search. Leave it out to quote the owner in this conversation.", 80
            ),
            "quote": _text("Exact words from that record.", 2000),
            "said_by_owner": {"type": "boolean"},
        }
    ),
}
_FIELDS = {
    "kind": {"type": "string", "enum": [kind.value for kind in Kind]},
    "text": _text(
        "A memory's sentence, a skill's steps, or a finding. Keep to the owner's words.", TEXT_CHARACTERS
    ),
    "memory_kind": {"type": "string", "enum": [kind.value for kind in memories.Kind]},
    "name": _text("Of a skill.", 80),
    "description": _text("Of a skill: when to use it."),
    "target": _text("What a revision revises: a memory's id, or a skill's name.", 200),
    "archive": {"type": "boolean", "description": "The target no longer holds."},
    "reason": _text("Why it is worth keeping."),
    "confidence": {"type": "number", "minimum": 0, "maximum": 1},
    "evidence": EVIDENCE,
}


def _tool(
    name: str,
    description: str,
    kind: Kind | None,
    needs: str,
    takes: str,
    on: frozenset[Channel] = frozenset(),
) -> BuiltIn:
    needed = (*needs.split(), "confidence", "evidence")
    schema = arguments({field: _FIELDS[field] for field in (*needed, *takes.split(), "reason")}, *needed)
    tool = Tool(name, description, schema, partial(_suggest, name, kind), unrecorded=True)
    return built_in(tool, Capability.LEARNING, on, read_only=False)


TOOLS = (
    _tool(
        "record_agent_improvement",
        "Propose something lasting for the owner's review: a memory, a skill, a revision of one, or a diagnostic.",
        None,
        "kind",
        "text memory_kind name description target archive",
        OWNER_CHANNELS,
    ),
    _tool("suggest_memory", "Propose a memory for the owner's review.", Kind.MEMORY, "text", "memory_kind"),
    _tool(
        "suggest_skill",
        "Propose a new skill for the owner's review.",
        Kind.SKILL,
        "name description text",
        "",
    ),
    _tool(
        "revise_skill",
        "Propose a skill's whole new text. The active one stays until the owner approves.",
        Kind.REVISION,
        "target",
        "text description",
    ),
)
