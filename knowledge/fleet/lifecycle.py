"""Moving an agent through its states, and turning work away from one that takes none."""

from uuid import UUID

from knowledge import agents
from knowledge.agents import Agent
from knowledge.database import Scope
from knowledge.fleet import events
from policy import lifecycle
from policy.errors import RefusedError
from policy.lifecycle import State

# For each state that an owner can ask for: the word for it, and where it leads.
_REQUESTS = {
    State.BOOTING: ("started", State.ACTIVE),
    State.PAUSING: ("paused", State.PAUSED),
    State.RESUMING: ("resumed", State.ACTIVE),
    State.STOPPING: ("stopped", State.STOPPED),
}


async def request(scope: Scope, agent: Agent, to: State, *, discard_events: bool = False) -> Agent:
    """Asking for what already holds changes nothing."""
    if discard_events:
        await events.discard(scope, agent.id)
    await settle(scope)
    state, (done, goal) = await locked_state(scope, agent.id), _REQUESTS[to]
    if state not in (to, goal):
        if not lifecycle.may_go(state, to):
            raise RefusedError(
                f"{agent.name} is {state}, and cannot be {done} now.",
                lifecycle.how_to_activate(agent.name, state),
            )
        await scope.run("fleet.move", agent.id, to, None)
        if to is State.BOOTING:
            await scope.run("fleet.revise", agent.id)
        await settle(scope)
    return await agents.find(scope, agent.id)


async def locked_state(scope: Scope, agent_id: UUID) -> State:
    return State(await scope.value("fleet.lock_state", agent_id))


async def end_boot(scope: Scope, agent_id: UUID, outcome: State, reason: str | None = None) -> None:
    """Nothing happens to an agent that is not booting."""
    if await locked_state(scope, agent_id) is State.BOOTING:
        await scope.run("fleet.move", agent_id, outcome, reason)


async def settle(scope: Scope) -> None:
    """Complete each step that has nothing left to wait for. Any process may do this."""
    await scope.run("fleet.settle")


def refusal(agent: Agent, *, spoken: bool = False) -> RefusedError | None:
    """Why it takes no new run, or with `spoken` no call or voice session."""
    if not lifecycle.takes_work(agent.state):
        cause = f"{agent.name} is {agent.state}, and takes nothing new. {agent.state_reason or ''}"
        return RefusedError(cause, lifecycle.how_to_activate(agent.name, agent.state))
    if spoken and not agent.conversational:
        return RefusedError(
            f"{agent.name} holds no conversations, and answers commands only.",
            "Write one in `voice-agent chat`, or set `conversational: true` in its agent.yml.",
        )
    return None


async def refuse_new(scope: Scope, agent_id: UUID, *, spoken: bool = False) -> None:
    await settle(scope)
    if error := refusal(await agents.find(scope, agent_id), spoken=spoken):
        raise error


async def refuse_session(scope: Scope, agent: Agent, session_id: UUID, *, spoken: bool) -> None:
    """A session that began before a pause or a stop goes on."""
    error = refusal(agent, spoken=spoken)
    if error and (
        (spoken and not agent.conversational) or await scope.value("fleet.began_too_late", session_id)
    ):
        raise error
