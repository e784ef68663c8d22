"""The one way to start a child run."""

import hashlib
from typing import NamedTuple
from uuid import UUID

from pydantic import BaseModel

from knowledge import agents, runs
from knowledge.database import Scope
from knowledge.notices import Notice
from knowledge.runs import Kind, Run, Status
from policy import delegation
from policy.channels import Capability, Channel, ceiling
from policy.delegation import Ancestor, Caps, Inherited
from policy.errors import RefusedError
from policy.resolution import Policy


class _Parent(BaseModel, frozen=True):
    agent_id: UUID
    channel: Channel
    policy: Policy
    is_run: bool


class Started(NamedTuple):
    run: Run
    # False if the same was asked before.
    is_new: bool


async def start(
    scope: Scope, session_id: UUID, target: str, brief: str, caps: Caps, timeout_seconds: float
) -> Started:
    """From a live session, whose stored snapshot bounds the child. The target is an agent of the same account."""
    await runs.lock(scope)
    parent, parent_run = (
        await scope.first(_Parent, "delegation.parent", session_id),
        await runs.of_session(scope, session_id),
    )
    if parent is None or (parent.is_run and not (parent_run and parent_run.status is Status.RUNNING)):
        raise RefusedError("Whoever would delegate is no longer running.")
    if Capability.DELEGATION not in ceiling(parent.channel):
        raise RefusedError(f"Nothing is delegated from {parent.channel}.")
    agent = await agents.find(scope, target)
    # By the run, if there is one, so that a second attempt finds the first one's children.
    asker = parent_run.id if parent_run else session_id
    said = " ".join(brief.casefold().split())
    key = f"delegated {hashlib.sha256(f'{asker} {agent.id} {said}'.encode(errors='replace')).hexdigest()}"
    if earlier := await scope.value("runs.with_key", key):
        return Started(await runs.get(scope, earlier), is_new=False)
    depth = parent_run.depth + 1 if parent_run else 1
    [(siblings, active)] = await scope.records("delegation.counts", asker)
    if reason := delegation.why_not(depth, siblings, active, caps):
        raise RefusedError(reason)
    above = parent_run.inherited.ancestors if parent_run and parent_run.inherited else ()
    is_child = parent_run is not None and parent_run.kind is Kind.SUBAGENT
    run = await runs.create(
        scope,
        agent,
        Kind.SUBAGENT,
        brief,
        timeout_seconds=timeout_seconds,
        key=key,
        depth=depth,
        parent_run_id=parent_run and parent_run.id,
        parent_session_id=session_id,
        root_run_id=parent_run and (parent_run.root_run_id if is_child else parent_run.id),
        root_session_id=parent_run.root_session_id if parent_run and is_child else session_id,
        inherited=Inherited(parent.policy, (*above, Ancestor(parent.agent_id, parent.channel))),
    )
    return Started(run, is_new=True)


async def answers_waiting(scope: Scope, session_id: UUID) -> list[Notice]:
    """The notices with the answers of a conversation's subagents that nobody has been told yet."""
    return await scope.all(Notice, "delegation.answers_waiting", session_id, runs.RESULT)
