"""Whether a line takes calls now, as its owner is told."""

import asyncio
import time
from collections.abc import Sequence
from uuid import UUID

from knowledge import agents, line_states
from knowledge.database import Database, Scope
from knowledge.line_states import LineState, Problem, Status
from knowledge.lines import Line, Options
from policy.errors import UnavailableError, VoiceAgentError
from voice_agent.devstack.service_specs import Service
from voice_agent.models.keys import Keys
from voice_agent.models.selection import Selection, for_the_phone, uses_trial_model
from voice_agent.runtime import processes
from voice_agent.runtime.settings import Settings

_CONNECT_SECONDS = 4
_LOOK_SECONDS = 0.2


async def of(scope: Scope, settings: Settings, lines: Sequence[Line]) -> dict[UUID, LineState]:
    """The gateway's view. A line that is connected and yet refuses every call has that as its problem."""
    states = await line_states.of_lines(scope, lines)
    for line in lines:
        if (state := states.get(line.id)) and state.status is Status.READY and not state.problem:
            selection = await models_of(scope, settings, line.agent_id, line.options)
            if refusal := trial_refusal(line.options, selection):
                problem = Problem(kind="trial_model", cause=refusal.cause, remedy=refusal.remedy)
                states[line.id] = state.model_copy(update={"detail": problem.cause, "problem": problem})
    return states


async def after_saving(database: Database, settings: Settings, line: Line) -> dict[UUID, LineState]:
    """A gateway takes a moment to see a new line, which until then looks as if none ran."""
    seconds = _CONNECT_SECONDS if processes.find(settings.home, Service.GATEWAY) else 0
    deadline = time.monotonic() + seconds
    while True:
        async with database.account(line.account_id) as scope:
            states = await of(scope, settings, [line])
        tried = all(state.status in (Status.READY, Status.FAILED) for state in states.values())
        if tried or time.monotonic() >= deadline:
            return states
        await asyncio.sleep(_LOOK_SECONDS)


async def models_of(scope: Scope, settings: Settings, agent_id: UUID, options: Options) -> Selection:
    agent = await agents.find(scope, agent_id)
    return for_the_phone(agent.models, await Keys.load(scope, settings), options.language)


def trial_refusal(options: Options, selection: Selection) -> VoiceAgentError | None:
    if options.is_local or options.trial_model or not uses_trial_model(selection):
        return None
    return UnavailableError(
        "Calls are refused while the agent's chat model is the local trial one.",
        "Choose another with `voice-agent model set llm`, or let the trial model take these calls (--trial-model).",
    )
