"""Chats, runs and summaries on providers with rules of their own."""

import pytest

from knowledge import agents, memories, notices, secrets
from knowledge.model_choices import Stage
from tests.rig.models import Calls, Rejects, Streams
from tests.rig.providers.compatible import DeepSeek, Gemini
from tests.rig.providers.openai import KEY, OpenAI
from voice_agent.language.phrases import LANGUAGES
from voice_agent.runtime import addresses


async def choose(work, choice, key=None):
    async with work.scope() as scope:
        if key:
            await secrets.store(scope, addresses.vault(work.settings), choice.provider, key)
        await agents.choose_model(scope, work.agent, Stage.LLM, choice)


@pytest.mark.parametrize(
    ("provider", "model", "key"),
    [(DeepSeek, "own-name", None), (Gemini, "own-name", None), (OpenAI, "gpt-6.1-sol", KEY)],
)
async def test_a_chat_recalls_in_its_second_turn_and_goes_on_after_a_tool(work, provider, model, key):
    async with work.scope() as scope:
        memory = await memories.add(scope, work.agent, "My dentist is Dr Patel.")
    chat = await work.chat()
    async with provider() as stand_in, work.runner(local_recall_deadline_ms=10_000):
        await choose(work, stand_in.choice(model), key)
        stand_in.replies.extend(
            ["Hello.", Calls("get_time"), Calls("get_time", {"time_zone": "UTC"}), "Dr Patel."]
        )
        outputs = [(await chat.say(text)).output for text in ("Hello there", "Who is my dentist?")]

    stored = await work.stored(chat.id)
    assert (outputs, stored.turns[-1].recalled, stored.errors) == (["Hello.", "Dr Patel."], (memory.id,), [])


async def test_a_chat_gets_an_answer_or_an_apology_and_a_run_without_one_fails(work, models):
    no_id = {"tool_calls": [{"index": 0, "function": {"name": "get_time", "arguments": "{}"}}]}
    models.replies.extend(
        ["", "One.", "", " ", Streams([no_id]), "", "", Streams(["Hm.", "</think>Four."]), "", ""]
    )
    chat = await work.chat()
    async with work.runner():
        outputs = [(await chat.say(text)).output for text in "1234"]
        run = await work.over(await work.start())

    assert outputs == ["One.", LANGUAGES["en"].no_reply, LANGUAGES["en"].no_reply, "Four."]
    assert [event.status for event in (await work.stored(chat.id)).tool_events] == ["ok"]
    assert (run.status, run.error) == ("failed", "The model's answer was empty.")


async def test_a_failed_turn_gives_the_servers_explanation(work, models):
    models.replies.append(Rejects("This model's maximum context length is 4096 tokens."))
    async with work.runner():
        run = await (await work.chat()).say("Hello.")

    assert run.error.endswith('answered 400. It said: "This model\'s maximum context length is 4096 tokens."')


async def test_two_chats_on_a_model_that_is_gone_leave_one_notice(work):
    async with OpenAI() as openai, work.runner():
        await choose(work, openai.choice("gpt-4.1-mini"), KEY)
        outputs = [(await (await work.chat()).say("Hello.")).output for _ in range(2)]
    async with work.scope() as scope:
        [notice] = await notices.recent(scope)

    assert (outputs, notice.kind, "gpt-4.1-mini" in notice.text) == (["All right."] * 2, "model_failed", True)
