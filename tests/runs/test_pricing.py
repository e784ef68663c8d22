"""What calls cost, and the monthly cap."""

from datetime import UTC, datetime

import pytest

from knowledge import calls, costs, jobs, memories, notices
from knowledge.journal.entries import Usage
from knowledge.lines import Trunk
from knowledge.model_choices import ModelChoice, Stage
from policy.costs import Rates, money, sms_parts, told
from policy.errors import InvalidInputError, RefusedError
from telephony import inbound
from telephony.trunks import LINE_PREFIX
from tests.rig.fixtures import new_agent
from tests.rig.notifications import LINE, Office
from voice_agent.models import openai_models, paid_use
from voice_agent.models.prices import listed_cost
from voice_agent.runs import embeddings, pricing
from voice_agent.services import costs as service

THEN = datetime(2026, 12, 1, tzinfo=UTC)
NOVA = Usage(stage="stt", provider="deepgram", model="nova-99", audio_seconds=90)
LOCAL = Usage(stage="tts", provider="local", model="en_US-amy", characters=400)


def used(stage, model, provider="openai", **amounts):
    return Usage(stage=stage, provider=provider, model=model, **amounts)


@pytest.fixture
async def office(database, home, agent):
    office = Office(database, home.settings, agent)
    await office.add_line()
    return office


async def cost_of(office, session_id):
    await pricing.price_stale(office.database, office.settings)
    async with office.scope() as scope:
        return (await calls.get(scope, session_id)).cost


async def give(office, name, **rates):
    async with office.scope() as scope:
        await service.set_price(scope, name, Rates(**rates))


@pytest.mark.parametrize(
    ("usage", "dollars"),
    [
        (used("llm", "gpt-4.1", input_tokens=1_000_000, output_tokens=100_000), 2.80),
        (used("llm", "gpt-4.1", input_tokens=1_000_000, cache_read_tokens=800_000), 0.80),
        # Many short requests never reach the price of one long one.
        (used("llm", "gpt-6-luna", input_tokens=1_000_000), 0.10),
        (
            used("llm", "gpt-realtime", input_tokens=2000, input_audio_tokens=1000, cache_read_tokens=500),
            0.0342,
        ),
        (used("stt", "whisper-1", audio_seconds=600), 0.06),
        (used("tts", "tts-1", characters=2000, audio_seconds=130), 0.03),
        # These are billed by tokens, which were not reported.
        (used("tts", "gpt-4o-mini-tts", characters=2000, audio_seconds=130), None),
        (used("stt", "gpt-4o-transcribe", audio_seconds=600), None),
        (used("llm", "gpt-4.1", "compatible", input_tokens=1000), None),
        (NOVA, None),
        (used("stt", "nova-3", "deepgram", audio_seconds=1000), 0.08),
        (used("tts", "aura-2-elara-de", "deepgram", characters=2000, audio_seconds=130), 0.06),
        (used("tts", "sonic-3", "cartesia", characters=2000, audio_seconds=130), 0.10),
        (used("stt", "ink-2", "cartesia", audio_seconds=1000), 0.15),
        (used("tts", "eleven_turbo_v2_5", "elevenlabs", characters=2000), 0.10),
        # At the price of a stream, and not of a recording.
        (used("stt", "universal-3-5-pro", "assemblyai", audio_seconds=3600), 0.45),
        (used("stt", "universal-streaming-english", "assemblyai", audio_seconds=1000), 0.041667),
        # The list has the one with no price, and takes the other for ink-2.
        (used("stt", "scribe_v1", "elevenlabs", audio_seconds=60), None),
        (used("stt", "ink-whisper", "cartesia", audio_seconds=60), None),
    ],
)
def test_a_listed_price_is_used_and_one_that_does_not_apply_is_unknown(usage, dollars):
    assert listed_cost(usage, None, THEN) == (dollars and pytest.approx(dollars))


def test_the_default_hosted_models_for_hearing_and_thinking_have_prices_but_not_on_another_server():
    for stage in (Stage.STT, Stage.LLM):
        usage = used(stage, openai_models.CURRENT[stage][0], input_tokens=1000, audio_seconds=60)

        assert listed_cost(usage, None, THEN) > 0
        assert listed_cost(usage, "http://127.0.0.1:9/v1", THEN) is None


async def test_an_unknown_price_is_never_nothing_and_a_later_price_leaves_earlier_calls_alone(office):
    assert told(await cost_of(office, await office.called(LOCAL))) == "$0.00"
    await office.add_line(trunk=Trunk(address="127.0.0.1:9"))
    earlier = await office.called(NOVA, LOCAL, seconds=61)
    unknown = await cost_of(office, earlier)
    assert (unknown.total, unknown.unknown, told(unknown)) == (
        None,
        ["deepgram/nova-99", "carrier/inbound"],
        "unknown",
    )

    await give(office, "Deepgram/nova-99", per_minute=0.01)
    await give(office, "carrier/inbound", per_minute=0.5)
    await give(office, f"{LINE}/inbound", per_minute=0.1)

    assert (await cost_of(office, await office.called(NOVA, LOCAL, seconds=61))).total == 0.215
    assert await cost_of(office, earlier) == unknown
    month = await service.of_month(office.database, office.settings, office.account_id)
    assert (month.known, month.total) == (0.215, None)
    assert (
        await service.of_month(office.database, office.settings, office.account_id, "2020-01")
    ).items == []


async def test_a_price_in_a_unit_that_was_not_measured_is_unknown_and_a_wrong_one_is_refused(office):
    await give(office, "deepgram/nova-99", per_million_characters=30)

    assert (await cost_of(office, await office.called(NOVA))).total is None
    for name, rates in (("nova", {"per_minute": 1}), ("carrier/in", {"per_minute": 1}), ("a/b", {})):
        with pytest.raises(InvalidInputError):
            await give(office, name, **rates)


async def test_the_cap_warns_then_refuses_calls_and_paid_models_even_if_the_calls_are_deleted(office):
    async def ring(room):
        ringing = inbound.Ringing(f"{LINE_PREFIX}{office.line.id}", room, "caller", {})
        return await inbound.begin(office.database, ringing, office.settings.call_limits)

    await give(office, "deepgram/nova-99", per_minute=6)
    async with office.scope() as scope:
        await service.set_cap(scope, 10)
    await cost_of(office, await office.called(NOVA))
    assert await ring("first")
    await cost_of(office, await office.called(NOVA, end=None))
    async with office.database.operator() as scope:
        await scope.connection.execute("DELETE FROM sessions")

    assert await ring("second") is None
    async with office.scope() as scope:
        reached, near = [one.text for one in await notices.recent(scope) if one.kind == notices.COST]
        assert ("$9.00 of this month's cap of $10.00" in near, (await calls.recent(scope))[0].problem) == (
            True,
            reached,
        )
        await paid_use.refuse_past_cap(scope, {Stage.LLM: (ModelChoice(provider="local"),)})
        with pytest.raises(RefusedError, match=r"\$18.00.*cost cap"):
            await paid_use.refuse_past_cap(scope, {Stage.LLM: (ModelChoice(provider="openai"),)})
        await scope.connection.execute("UPDATE session_costs SET at = at - interval '32 days'")
        assert await costs.refusal(scope) is None


async def test_an_owner_with_a_cap_is_told_once_of_what_it_has_to_guess(office, home):
    async def posted():
        await cost_of(office, await office.called(NOVA))
        async with office.scope() as scope:
            return [one.text for one in await notices.recent(scope) if one.kind == notices.COST]

    assert await posted() == []
    said = (await home.run("cost", "cap", "10")).out
    [notice] = await posted()

    assert "deepgram/nova-99, so the monthly cap counts it at a high guess" in notice
    assert notice in " ".join(said.split())
    assert await posted() == [notice]


@pytest.mark.parametrize(
    "unpriced",
    [
        NOVA,
        used("tts", "unheard-of", "azure", characters=400),
        used("llm", "unheard-of", "compatible", input_tokens=5000, output_tokens=100),
    ],
)
async def test_what_has_no_price_reaches_the_cap_too(office, unpriced):
    async with office.scope() as scope:
        await costs.set_cap(scope, 0.01)

    cost = await cost_of(office, await office.called(unpriced))

    async with office.scope() as scope:
        assert "for what has no price" in (await costs.refusal(scope) or "")
    assert (cost.total, cost.known) == (None, 0)


async def test_so_does_an_sms_without_a_price(office):
    async with office.scope() as scope:
        await costs.set_cap(scope, 0.15)
        await costs.add_sms(scope, 1)
        assert await costs.refusal(scope) is None
        await costs.add_sms(scope, 1)
        assert await costs.refusal(scope)


def test_a_small_amount_does_not_look_like_nothing():
    assert list(map(money, (0, 0.00002, 0.0034, 0.5, 1234.567))) == [
        "$0.00",
        "<$0.0001",
        "$0.0034",
        "$0.50",
        "$1,234.57",
    ]


@pytest.mark.parametrize("number", ["+12025550199", f"{LINE[:2]} {LINE[2:]}"])
async def test_a_price_that_no_line_would_get_is_refused(office, number):
    with pytest.raises(InvalidInputError, match="no line"):
        await give(office, f"{number}/inbound", per_minute=0.01)


async def test_hosted_embeddings_count_towards_the_cap_and_stop_at_it(database, home, models):
    agent = await new_agent(database, models)
    choice = agent.models[Stage.EMBEDDINGS].primary
    job = jobs.Job(kind="embed_memories", account_id=agent.account_id, agent_id=agent.id)

    async def spent_after(text):
        async with database.account(agent.account_id) as scope:
            await memories.add(scope, agent, text)
        async with database.operator() as scope:
            await jobs.discard(scope)
        await embeddings.embed_memories(database, home.settings, job)
        async with database.account(agent.account_id) as scope:
            return (await costs.of_month(scope)).known

    async with database.account(agent.account_id) as scope:
        await service.set_price(
            scope, f"{choice.provider}/{choice.model}", Rates(per_million_input_tokens=1e6)
        )
    first, second = await spent_after("The boat is blue."), await spent_after("Ann keeps bees.")
    async with database.account(agent.account_id) as scope:
        await service.set_cap(scope, second)

    assert 0 < first < second == await spent_after("The key is under the mat.")


@pytest.mark.parametrize(
    ("text", "parts"),
    [("a" * 160, 1), ("ü" * 160, 1), ("a" * 161, 2), ("€" * 81, 2), ("ç" * 70, 1), ("ç" * 135, 3)],
)
def test_an_sms_is_billed_by_its_parts(text, parts):
    assert sms_parts(text) == parts
