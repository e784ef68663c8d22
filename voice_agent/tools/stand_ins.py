"""The tools of a test session. Only what runs is replaced: the gate still checks, completes and holds each call."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from knowledge.staging import StandIn
from policy.resolution import Policy
from policy.tools import Offered
from voice_agent.tools import entrypoint_tools
from voice_agent.tools.builtin.basics import HANG_UP
from voice_agent.tools.tool import Caller, Tool, ToolFailedError

# They act on the conversation itself, whose other end is the test.
OF_THE_CONVERSATION = frozenset({HANG_UP.name, *entrypoint_tools.CALL_CONTROL})


def replaced(tools: Mapping[str, Tool], snapshot: Policy, given: Mapping[str, StandIn]) -> dict[str, Tool]:
    real = {offered.name for offered in snapshot.tools if offered.name not in given and _only_reads(offered)}
    real -= {name for name, tool in tools.items() if tool.always_replaced}
    real |= OF_THE_CONVERSATION
    return {
        name: tool if name in real else _standing_in(tool, given.get(name, StandIn()))
        for name, tool in tools.items()
    }


def _only_reads(offered: Offered) -> bool:
    # That a role's command only reads is its author's word, and it may still call a model or send a text.
    of_a_role = offered.server is None and offered.fingerprint is not None
    return offered.read_only and not of_a_role


def _standing_in(tool: Tool, stand_in: StandIn) -> Tool:
    async def run(_: Caller, given: dict[str, Any]) -> str:
        if stand_in.fails:
            raise ToolFailedError(stand_in.text)
        return stand_in.text

    return replace(tool, run=run, prepare=None)
