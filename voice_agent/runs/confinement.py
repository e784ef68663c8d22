"""A run that has read callers' words can only read, and report to the owner: a stranger may be steering it.

What is left to it are the built-in tools that only read. A server's tool that only reads is not, since its arguments
leave the machine.
"""

from dataclasses import replace
from typing import Any

from knowledge import runs
from knowledge.database import Database
from knowledge.runs import Run
from policy.channels import CALLERS_WORDS
from voice_agent.tools import entrypoint_tools
from voice_agent.tools.builtin import BUILT_IN
from voice_agent.tools.builtin.memories import RECALL
from voice_agent.tools.gate import Gate
from voice_agent.tools.tool import Caller, Tool

REASON = "this run has read callers' words, so it can only read and report to the owner"
_FACTS = (*entrypoint_tools.FACTS, *(one.facts for one in BUILT_IN))
_READING = frozenset(facts.name for facts in _FACTS if facts.read_only)
_OF_CALLERS = frozenset(facts.name for facts in _FACTS if facts.capability in CALLERS_WORDS)


async def apply(database: Database, run: Run, gate: Gate) -> None:
    """Before the run's first word. In a chat the owner is there to judge."""
    if run.chat_id:
        return
    tools = gate.toolbox.tools

    async def confine() -> None:
        for name in [name for name in tools if name not in _READING and gate.offers(name)]:
            gate.withhold(name, REASON)
        # For its next attempt. If this fails, nothing is read.
        async with database.account(run.account_id) as scope:
            await runs.mark_read_callers(scope, run.id)

    def confining(tool: Tool) -> Tool:
        async def read(caller: Caller, given: dict[str, Any]) -> str:
            await confine()
            return await tool.run(caller, given)

        return replace(tool, run=read)

    # With that tool, earlier conversations reach the model unasked, and messages were read out in those.
    if run.read_callers or gate.offers(RECALL):
        await confine()
    else:
        tools.update({name: confining(tools[name]) for name in _OF_CALLERS & tools.keys()})
