"""A run whose task is the owner's briefing. It needs no model and no grant, since it only tells the owner."""

from datetime import UTC, datetime

from knowledge import agents, readings, runs
from knowledge.database import Database
from knowledge.runs import Kind, Run
from telephony import outbound
from voice_agent.language import briefing_words
from voice_agent.tools import briefing


def is_asked_for(run: Run) -> bool:
    """A subagent's answer would go to a model, and a chat asks through the gate."""
    is_task = run.kind in (Kind.MANUAL, Kind.SCHEDULED) or bool(run.call and run.call.task)
    return is_task and bool(briefing_words.language_of(run.brief))


async def write(database: Database, run: Run) -> str:
    """In the language of its request; for a call in the line's, whose voice reads it."""
    assert run.session_id
    async with database.account(run.account_id) as scope:
        language = briefing_words.language_of(run.brief)
        if run.call:
            line = await outbound.line_of(scope, await agents.find(scope, run.agent_id), run.call.line)
            language = line.options.language
        found = await briefing.gather(scope, run.agent_id, datetime.now(UTC), language)
        await readings.note(scope, run.session_id, found.sources)
        await runs.mark_briefing(scope, run.id)
    return found.text
