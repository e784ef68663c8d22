"""Consolidation with the trial model, which cannot write a proposal: it sorts the owner's own sentences instead."""

import contextlib
import re
from collections.abc import Sequence
from typing import Literal

from livekit.agents import llm
from pydantic import BaseModel

from knowledge import memories
from knowledge.learning.candidates import Candidate
from policy import text_checks
from policy.improvements import Claim, Evidence, Kind, Voice
from voice_agent.runs.learning.attempt import Attempt

# Each takes seconds.
_SENTENCES = 8
_CHARACTERS = 300
# Below the policy's threshold: nothing that this model picks applies itself.
_CONFIDENCE = 0.5
_OPENING = re.compile(r"^(?:(?:by the way|also|and|oh|well|so|actually|you know)[, ]+)+", re.I)
_OF_ONESELF = re.compile(r"(?:I|I'm|My|We|Our)\b", re.I)
_INSTRUCTIONS = (
    "Sort what a person says. A preference is what they always like, want or dislike. A fact is something about "
    "their life that stays true. Small talk is everything else: moods, thanks, today's events and requests."
)
_EXAMPLES = (
    ("I'm fine, thanks.", "small talk"),
    ("I prefer aisle seats.", "preference"),
    ("I had a long day.", "small talk"),
    ("My brother lives in Leeds.", "fact"),
    ("I need a timer for ten minutes.", "small talk"),
    ("I never drink coffee after noon.", "preference"),
    ("I work as a nurse.", "fact"),
    ("I think it will rain.", "small talk"),
)


class Sorted(BaseModel, frozen=True):
    kind: Literal["preference", "fact", "small talk"]


def within_reach(records: Sequence[Evidence]) -> list[Evidence]:
    """The first records, as many as one run can sort."""
    count = 0
    for place, one in enumerate(records):
        if (count := count + len(_sentences(one))) > _SENTENCES:
            return list(records[:place])
    return list(records)


async def candidates(attempt: Attempt, seen: Sequence[Evidence]) -> list[Candidate]:
    if not (wanted := [(sentence, one) for one in seen for sentence in _sentences(one)]):
        return []
    messages: list[tuple[llm.ChatRole, str]] = [("system", _INSTRUCTIONS)]
    for said, sort in _EXAMPLES:
        messages += [("user", said), ("assistant", f'{{"kind": "{sort}"}}')]
    found = []
    async with contextlib.aclosing(attempt.writer(attempt.selection)) as writer:
        await attempt.spend()
        for sentence, record in wanted:
            kind = (await attempt.answer(writer, [*messages, ("user", sentence)], Sorted)).kind
            if kind != "small talk":
                found.append(
                    Candidate(
                        kind=Kind.MEMORY,
                        text=sentence,
                        memory_kind=memories.Kind(kind),
                        confidence=_CONFIDENCE,
                        evidence=[Claim(citation=record.citation, quote=sentence)],
                    )
                )
    return found


def _sentences(record: Evidence) -> list[str]:
    said = (
        [_OPENING.sub("", one) for one in text_checks.statements(record.text)]
        if record.voice is Voice.OWNER
        else []
    )
    of_oneself = [one for one in said if _OF_ONESELF.match(one) and len(one) <= _CHARACTERS]
    return [one[0].upper() + one[1:] for one in of_oneself if len(text_checks.content(one)) > 1][:_SENTENCES]
