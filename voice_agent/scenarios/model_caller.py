"""The other party of a call, played by a model with a goal. It only speaks: code judges what was stored."""

import contextlib
import re
from collections.abc import Sequence

from livekit.agents import llm
from livekit.agents.utils import http_context

from knowledge import usage
from knowledge.database import Database
from knowledge.model_choices import ModelChoice
from knowledge.text import storable
from policy.errors import UnavailableError
from voice_agent.client import steps
from voice_agent.models.chat_model import ChatModel
from voice_agent.models.factory import Factory
from voice_agent.models.failover import Unobserved
from voice_agent.scenarios.played import Exchange
from voice_agent.scenarios.setup import PreparedScenario

_TURN_CHARACTERS = 600
_PRESS = re.compile(r"\W*press\W*?([0-9*#][0-9*# ]{0,40})\W*", re.I)
_HANG_UP = re.compile(r"[\[(<*]*\bHANG[ _]UP\b[\])>*.]*|^\W*(?i:hangs? up)\W*$")
_RULES = (
    "You are a person on the telephone. {situation} You are not the assistant, and never offer help. "
    "Write only what you say next, in one or two short sentences, in the language that the assistant speaks. "
    "Answer its questions from what you know, and invent nothing else. "
    "If it reads something back correctly, say yes. To press keys, write only PRESS and the keys, like PRESS 1. "
    "Once your goal is reached and confirmed, or cannot be, write only HANG UP."
)
_SILENCE = "(The assistant says nothing.)"


async def next_turn(
    database: Database, prepared: PreparedScenario, exchanges: Sequence[Exchange]
) -> steps.Type | steps.Press | None:
    """None to hang up."""
    assert prepared.caller_models
    spent: list[tuple[ModelChoice, llm.CompletionUsage]] = []
    try:
        async with (
            http_context.open(),
            contextlib.aclosing(Factory(prepared.caller_models, prepared.keys)) as factory,
        ):
            model = ChatModel(factory, Unobserved(), lambda choice, used: spent.append((choice, used)))
            written = await model.text(_messages(prepared, exchanges), _TURN_CHARACTERS)
    except UnavailableError as error:
        raise UnavailableError(
            f"The model that plays the caller failed: {error.cause}", error.remedy
        ) from None
    async with database.account(prepared.agent.account_id) as scope:
        for choice, used in spent:
            tokens = used.prompt_tokens, used.completion_tokens
            await usage.add_role_tokens(
                scope, prepared.agent.id, choice.provider, choice.model or "", *tokens
            )
    if not written:
        raise UnavailableError(
            "The model that plays the caller said nothing.", "Choose another with `model_of`."
        )
    return read(written)


def read(written: str) -> steps.Type | steps.Press | None:
    """Words before a hang-up are said first, since they may be the yes that stores something."""
    text = " ".join(_HANG_UP.sub("", storable(written)).split()).strip('"')[:_TURN_CHARACTERS]
    if keys := _PRESS.fullmatch(text):
        return steps.Press(keys[1].replace(" ", ""))
    return steps.Type(text) if any(map(str.isalnum, text)) else None


def _messages(prepared: PreparedScenario, exchanges: Sequence[Exchange]) -> list[tuple[llm.ChatRole, str]]:
    """The agent is this model's user. It is told nothing of the checks."""
    goal, calling = prepared.scenario.goal, prepared.scenario.calling
    assert goal
    assert calling
    situation = "An AI assistant has rung you." if calling.out else "You have rung an AI assistant."
    lines = [
        _RULES.format(situation=situation),
        f"Your goal: {goal.text}",
        *(f"You know: {one}" for one in goal.facts),
    ]
    messages: list[tuple[llm.ChatRole, str]] = [("system", "\n".join(lines))]
    for exchange in exchanges:
        if exchange.did:
            messages.append(("assistant", exchange.did))
        messages.append(
            ("user", " ".join(one.text for one in exchange.said if one.role == "agent") or _SILENCE)
        )
    return messages
