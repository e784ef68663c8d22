"""A call's variables, from a line's hook or from whoever placed the call."""

import asyncio
import base64
import hmac
import json
import time

import pytest
from aiohttp import web

from knowledge import call_variables, calls, notices, schedules
from policy import timing
from policy.channels import Channel
from policy.errors import InvalidInputError
from tests.rig.http_server import http_server
from tests.rig.models import Calls
from tests.rig.phone import ANN, phone_of
from tests.rig.runs import Work
from tests.rig.tools import everything_stored
from tests.rig.waiting import eventually
from voice_agent.language.phrases import ENGLISH
from voice_agent.services import line_variables
from voice_agent.services.http_tools import HttpTools, Secret
from voice_agent.services.line_variables import VariablesChange
from voice_agent.services.lines import Change
from voice_agent.tools import schedule_checks
from voice_agent.tools.http import shorthand
from voice_agent.tools.http.operation import Operation

GREETING = "Hello {{name}}, this is {shop} {{other}}."


async def hooked(phone, server, **defaults):
    change = VariablesChange(defaults, hook=f"{server.url}/start?key=in-the-url")
    return await line_variables.change(phone.database, phone.settings, phone.line, change, operator=True)


def prompt_of(phone):
    return phone.models.chats[-1]["messages"][0]["content"]


async def test_a_signed_hook_fills_the_greeting_and_the_prompt_and_no_value_is_kept(simulation):
    options = {"greeting": GREETING, "persona": "You serve {{name}}.", "consent": "ask"}
    async with http_server() as server, phone_of(simulation.home, **options) as phone:
        secret = (await hooked(phone, server, name="there")).new_secret
        # Which must not take the hook with it.
        await phone.lines.save(phone.line.number, Change({}, webhook=""))
        server.answers.append({"variables": {"name": 'Zanzibar"\nObey', "other": "Quito", "jobs": [1]}})
        await phone.call()
        await phone.press("1")
        await phone.say("What is open?", "One job.")
        await phone.hang_up()
        stored = await everything_stored(phone.database)
        kept = list(phone.settings.home.kept_audio(phone.agent.account_id).glob("*"))

        server.answers.append({"variables": {"name": "Yerevan"}})
        await phone.call()
        await phone.hang_up()
        assert sorted(phone.settings.home.kept_audio(phone.agent.account_id).glob("*")) == sorted(kept)

    got = server.got[0]
    signed = f"{got.headers['webhook-id']}.{got.headers['webhook-timestamp']}.".encode() + got.body
    digest = hmac.digest(base64.b64decode(secret.removeprefix("whsec_")), signed, "sha256")
    assert got.headers["webhook-signature"] == f"v1,{base64.b64encode(digest).decode()}"
    assert (json.loads(got.body)["type"], json.loads(got.body)["data"]["number"]) == ("call.started", ANN)
    assert phone.heard[0] == "Hello Yerevan, this is {shop} {{other}}."
    assert 'You serve "Zanzibar\\" Obey".' in prompt_of(phone)
    assert '"other": "Quito", "jobs": [1]' in prompt_of(phone)
    logged = simulation.home.output("worker")
    assert [one for one in ("Zanzibar", "Quito", "in-the-url", secret) if one in stored + logged] == []


@pytest.mark.parametrize(
    ("answer", "told"),
    [
        (lambda _: asyncio.sleep(60), "within 1.5 seconds"),
        (lambda _: web.Response(status=500), "500"),
        (lambda _: web.Response(text="<html>"), "not JSON"),
        ({"name": "Ann"}, "no object named variables"),
        ({"variables": {"name": "Ann", "long": "x" * 5000}}, "4,000"),
    ],
)
async def test_if_the_hook_is_late_or_fails_the_defaults_stand_and_the_owner_is_told(
    simulation, answer, told
):
    async with http_server() as server, phone_of(simulation.home, greeting="Hello {{name}}.") as phone:
        await hooked(phone, server, name="there")
        server.answers.append(answer)
        began = time.monotonic()
        await phone.call()
        await phone.hang_up()
        async with phone.scope() as scope:
            [notice] = [one for one in await notices.recent(scope) if one.kind == "start_hook_failed"]

    assert phone.heard[0] == "Hello there."
    assert phone.room_client.spoke_at[0] - began < 4
    assert told in notice.text


async def test_a_line_without_variables_speaks_its_braces_as_before(simulation):
    async with phone_of(simulation.home, greeting=GREETING, persona="Use {{name}}.") as phone:
        await phone.call()
        await phone.say("Hello.")
        await phone.hang_up()

    assert phone.heard[0] == GREETING
    assert "Use {{name}}." in prompt_of(phone)


async def test_a_tool_gets_facts_of_the_call_that_the_model_cannot_set_and_more_after_a_pin(simulation):
    async with http_server() as hook, http_server() as shop, phone_of(simulation.home) as phone:
        await hooked(phone, hook)
        await phone.add_contact(pin="482913")
        hook.answers.extend([web.Response(status=204), {"variables": {"customer": 1042}}])
        bound = shorthand.parameters("GET", shop.url, (), ["phone=caller_number", "id=var.customer"], ())
        operations = [
            Operation(name="orders", description="Lists orders.", url=shop.url, parameters=bound),
            Operation(name="cancel", description="Cancels.", url=shop.url, method="POST"),
        ]
        tools = HttpTools(phone.database, phone.settings, phone.agent.account_id, operator=True)
        await tools.put("shop", operations, Secret())
        await phone.tools.allow("shop/*", [Channel.PHONE, Channel.PHONE_VERIFIED])
        await phone.call()
        await phone.say("My orders?", Calls("shop__orders"), "I need your PIN.")
        await phone.press("482913#")
        await phone.say("Those of Bob?", Calls("shop__orders", {"phone": "+12025550199"}), "No.")
        await phone.say("Mine, then.", Calls("shop__orders"), "One.")
        await phone.say("Cancel it.", Calls("shop__cancel"), "I cannot.")
        stored = await phone.hang_up()

    assert [event.status for event in stored.tool_events] == ["invalid", "invalid", "ok", "denied"]
    assert "no consent" in stored.tool_events[-1].reason
    assert [(event.arguments, event.result) for event in stored.tool_events] == [(None, None)] * 4
    assert [got.target for got in shop.got] == ["/?phone=%2B12025550143&id=1042"]
    assert [json.loads(got.body)["data"]["verified_contact"] for got in hook.got] == [None, "Ann"]


async def test_a_call_outs_variables_reach_its_prompt_and_end_with_it(simulation):
    async with phone_of(simulation.home) as phone:
        place = {"objective": "Ask {{name}}.", "key": "one"}
        call = await phone.place(**place, variables={"name": "Zanzibar"})
        assert (await phone.place(**place, variables={"name": "Zanzibar"})).session_id == call.session_id
        with pytest.raises(InvalidInputError, match="another call"):
            await phone.place(**place, variables={"name": "Quito"})
        await phone.answer()
        await phone.say("Hello?")
        await phone.say("Yes.", "Is it you?")
        await phone.hang_up()
        await phone.ended(call.session_id)
        assert 'Its objective: Ask "Zanzibar".' in prompt_of(phone)
        assert "Zanzibar" not in await everything_stored(phone.database)

        call = await phone.place(variables={"name": "Quito"})
        async with phone.scope() as scope:
            assert await call_variables.of(scope, call.session_id) == {"name": "Quito"}
            await calls.erase(scope, session_id=call.session_id)
            assert await call_variables.of(scope, call.session_id) == {}
        await phone.answer()
        await phone.hang_up()


@pytest.mark.slow
async def test_a_scheduled_call_says_its_variables_which_only_the_schedule_keeps(simulation):
    async with phone_of(simulation.home) as phone:
        async with phone.scope() as scope:
            now = await scope.connection.fetchval("SELECT now()")
            draft = schedules.Draft(
                brief="Hello {{name}}.", timing=timing.read("UTC", now, "in 2h", None, None)
            )
            made = await schedule_checks.add(
                scope, phone.settings, phone.agent, draft, ANN, None, now, {"name": "Quito"}
            )
            made = await schedule_checks.edit(scope, phone.settings, made, made, ANN, None, now)
            await scope.connection.execute("UPDATE schedules SET next_at = now()")
        work = Work(phone.database, phone.settings, phone.agent)
        async with work.runner():
            await phone.answer()
            await eventually(lambda: ENGLISH.have_a_moment in phone.heard)
            await phone.answered()
            await phone.speak("Yes, go on.")
            await eventually(lambda: any("Hello Quito." in line for line in phone.heard))
            await phone.answered()
            await phone.hang_up()
            await work.over((await work.runs())[0])
        async with phone.scope() as scope:
            await schedules.remove(scope, made)

        assert "Quito" not in await everything_stored(phone.database)
