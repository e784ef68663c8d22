import jwt
import pytest

from knowledge import agents, calls, costs, key_grants, lines
from knowledge.fleet import lifecycle
from knowledge.model_choices import ModelChoice, Stage
from policy.costs import Rates
from policy.lifecycle import State
from tests.rig.console import console_of
from tests.rig.fixtures import new_agent
from tests.web.sample_data.playground import populate
from voice_agent.runs import pricing
from voice_agent.runtime import loopback

PUBLIC = "wss://rooms.example.com"


@pytest.fixture
async def with_rooms(work, home, livekit):
    home.variables |= livekit | {"VOICE_AGENT_LIVEKIT_PUBLIC_URL": PUBLIC}
    async with console_of(work.database.url, home.settings, work.agent) as console:
        yield console


async def line_of(console):
    await populate(console)
    [line] = (await console.ask("GET", "/playground/lines"))["items"]
    return line["number"]


async def test_a_callers_token_is_for_a_microphone_in_one_new_room_for_a_minute(with_rooms):
    call = {"to": await line_of(with_rooms), "caller": "+12025550143"}
    first, second = [await with_rooms.ask("POST", "/playground/calls", call) for _ in range(2)]
    claims = jwt.decode(first["token"], options={"verify_signature": False})

    assert {name: value for name, value in claims["video"].items() if value} == {
        "roomJoin": True,
        "room": first["room"],
        "canPublish": True,
        "canPublishData": True,
        "canPublishSources": ["microphone"],
        "canSubscribe": True,
    }
    assert (claims["kind"], "sip" in claims, claims["roomConfig"]["maxParticipants"]) == ("sip", False, 1)
    assert claims["exp"] - claims["nbf"] <= 61
    assert first["room"] != second["room"]
    assert first["url"] == (await with_rooms.ask("POST", "/agents/{agent}/playground/rooms"))["url"] == PUBLIC


async def test_another_account_can_neither_call_a_line_nor_read_or_speak_in_its_room(console):
    room = "/playground/rooms/{room_name}".format(**(await populate(console))[0])
    [line] = (await console.ask("GET", "/playground/lines"))["items"]
    other = await console.of(await new_agent(console.database))

    assert (await other.ask("GET", "/playground/lines"))["items"] == []
    assert (await other.fails("POST", "/playground/calls", {"to": line["number"]}))["code"] == "not_found"
    assert (await other.fails("GET", room))["code"] == "not_found"
    assert (await other.fails("POST", f"{room}/speak", {"text": "Hello."}))["code"] == "not_found"
    assert (await console.ask("GET", room))["conversation"]["end_reason"] == "blocked"
    assert (await console.fails("POST", f"{room}/speak", {"text": "Hello."}))[
        "message"
    ] == "That call is over."


async def test_what_stands_in_the_way_of_talking_is_named(console):
    to = await line_of(console)

    async def refusals():
        owner = await console.fails("POST", "/agents/{agent}/playground/rooms")
        return {owner["message"], (await console.fails("POST", "/playground/calls", {"to": to}))["message"]}

    assert (await console.fails("POST", "/playground/calls", {"to": to, "caller": "12"}))["code"] == "invalid"
    assert await refusals() == {"LiveKit is not running."}
    async with console.scope() as scope:
        await lifecycle.request(scope, console.agent, State.PAUSING)
    [refusal] = await refusals()
    assert "is paused" in refusal


async def test_a_voice_that_fails_is_not_named_by_the_operators_address(work, home):
    home.variables["VOICE_AGENT_MODEL_OUTAGE_SECONDS"] = "0.1"
    voice = ModelChoice(provider="compatible", model="low", url=f"http://127.0.0.1:{loopback.free_port()}/v1")
    async with work.scope() as scope:
        await agents.choose_model(scope, work.agent, Stage.TTS, voice)
        line = await lines.put(scope, work.agent.id, "+12025550100", lines.Options(), b"")
        session, _ = await calls.begin(scope, line, calls.Direction.INBOUND, "+12025550143")
    async with console_of(work.database.url, home.settings, work.agent) as console:
        error = await console.fails("POST", f"/playground/rooms/{session.room}/speak", {"text": "Hello."})
    assert error["message"] == (
        "The text could not be spoken: the voice's provider could not be reached, or its answer was unusable "
        "(APIConnectionError)."
    )


async def speech_route(console, voice):
    async with console.scope() as scope:
        await agents.choose_model(scope, console.agent, Stage.TTS, voice)
        line = await lines.put(scope, console.agent.id, "+12025550100", lines.Options(), b"")
        session, _ = await calls.begin(scope, line, calls.Direction.INBOUND, "+12025550143")
    return f"/playground/rooms/{session.room}/speak"


async def test_typed_speech_is_a_cost_of_its_call_and_stops_at_the_months_cap(console):
    route = await speech_route(
        console, ModelChoice(provider="compatible", model="low", url=console.models.url)
    )
    async with console.scope() as scope:
        await costs.set_price(
            scope, costs.Price(name="compatible/low", rates=Rates(per_million_characters=50_000))
        )
        await costs.set_cap(scope, 1)

    for _ in range(2):
        assert (await console.send("POST", f"/api{route}", {"text": "Hello there."})).ok
    await pricing.price_stale(console.database, console.settings)

    async with console.scope() as scope:
        assert (await costs.of_month(scope)).known == pytest.approx(2 * 12 * 0.05)
    assert "cap" in (await console.fails("POST", route, {"text": "Hello there."}))["message"]


async def test_typed_speech_on_the_operators_key_is_counted_and_stops_at_the_grants_cap(work, home, models):
    home.variables |= {"OPENAI_BASE_URL": models.url, "OPENAI_API_KEY": "key-of-the-operator"}
    async with console_of(work.database.url, home.settings, await new_agent(work.database)) as guest:
        route = await speech_route(guest, ModelChoice(provider="openai", model="tts-1"))
        await key_grants.grant(guest.database, guest.agent.account_id, speech_minutes=1)
        text = {"text": "Hello you. " * 44 + "Hello everybody."}

        for _ in range(2):
            assert (await guest.send("POST", f"/api{route}", text)).ok

        assert (await guest.ask("GET", "/allowance"))["used"]["speech_minutes"] == pytest.approx(1000 / 900)
        assert "today's 1 minutes of speech" in (await guest.fails("POST", route, text))["message"]
