"""Tests of shop.py. Run them with `pytest`, which needs pytest-asyncio."""

import pytest
from shop import app

from voice_agent.testing import ToolCall, conversation


@pytest.mark.asyncio
async def test_a_caller_can_ask_about_an_order_and_cannot_cancel_it() -> None:
    async with conversation(app, channel="phone") as call:
        reply = await call.say("Where is 1042?", ToolCall("order_status", {"order": 1042}), "It is packed.")
        assert reply.tools[0].result == "packed"

        reply = await call.say("Cancel it.", ToolCall("cancel_order", {"order": 1042}), "I cannot.")
        assert reply.tools[0].status == "denied"
