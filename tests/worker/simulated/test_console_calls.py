"""Calls that ring in the console, and an owner who listens in."""

import asyncio
import contextlib
import time

import numpy as np
import pytest
from livekit import rtc

from knowledge import audit
from policy.errors import NotFoundError, RefusedError
from tests.rig.fixtures import new_agent
from tests.rig.models import Calls
from tests.rig.owner import SPEECH
from tests.rig.phone import ANN, phone_of
from tests.rig.tools import everything_stored
from tests.rig.transfers import (
    NAME,
    REASON,
    SAID,
    SAM,
    Person,
    Tab,
    ask_for_sam,
    hum,
    line_ringing,
    outcomes,
    seconds_of,
)
from tests.rig.waiting import eventually
from voice_agent.conversation.transfer_room import ACCEPT, DECLINE, REPLY, TAKE_OVER
from voice_agent.language.phrases import ENGLISH
from voice_agent.services import console_calls

VOICE = 440


@pytest.fixture
async def tabs(simulation):
    async with contextlib.aclosing(Tab()) as first, contextlib.aclosing(Tab()) as second:
        yield first, second


async def listen(phone, account_id=None):
    session_id = (await phone.latest()).session_id
    return await console_calls.listen(
        phone.database, phone.settings, account_id or phone.agent.account_id, session_id
    )


async def audited(phone):
    async with phone.scope() as scope:
        return [
            (one.decision, one.reason) for one in reversed(await audit.recent(scope, kind=audit.Kind.JOIN))
        ]


async def test_of_two_tabs_one_takes_the_call_and_the_other_hears_none_of_it(simulation, tabs):
    async with line_ringing(simulation.home, "console") as phone:
        await phone.call()
        await ask_for_sam(phone)
        briefings = [await tab.rings(phone) for tab in tabs]
        await eventually(lambda: seconds_of(VOICE, tabs[1].heard) > 1)
        stranger = await new_agent(phone.database, phone.models)
        with pytest.raises(NotFoundError):
            await console_calls.join(phone.database, phone.settings, stranger.account_id, tabs[0].call.id)
        async with phone.database.account(stranger.account_id) as scope:
            assert await console_calls.ringing(scope) == []

        answers = await asyncio.gather(*(tab.ask(ACCEPT) for tab in tabs), return_exceptions=True)
        assert [type(one) for one in answers] == [str, rtc.RpcError]
        await eventually(lambda: SAID.connected in phone.heard)
        await asyncio.gather(
            phone.telephone.microphone.play(hum(2000)),
            tabs[0].microphone.play(hum(3000)),
            tabs[1].microphone.play(hum(3500)),
        )
        await tabs[0].room.disconnect()
        stored = await phone.dropped()

        assert briefings == [{"name": NAME, "reason": REASON}] * 2
        assert tabs[0].call.number == ANN
        assert [seconds_of(2000, tab.heard) > 0.5 for tab in tabs] == [True, False]
        assert [seconds_of(pitch, phone.room_client.heard) > 0.5 for pitch in (3000, 3500)] == [True, False]
        assert (stored.end_reason, outcomes(stored)) == ("transferred", [("console", "accepted")])
        assert "Okapi" not in await everything_stored(phone.database)


async def test_the_console_declines_or_types_an_answer_which_may_take_longer_than_the_ringing(
    simulation, tabs
):
    async with line_ringing(simulation.home, "console") as phone:
        await phone.call()
        await ask_for_sam(phone)
        await tabs[0].rings(phone)
        await tabs[0].ask(DECLINE)
        await eventually(lambda: ENGLISH.transfer_failed in phone.heard)
        await phone.answered()
        await ask_for_sam(phone)
        await tabs[1].rings(phone)
        await tabs[1].ask(REPLY)
        await asyncio.sleep(50)
        await tabs[1].ask(REPLY, "The quokka\x00 is\nready!")
        await eventually(lambda: SAID.anything_else in phone.heard)
        stored = await phone.hang_up()

        assert ENGLISH.passing_on.format(wording="The quokka is ready!") in phone.heard
        assert outcomes(stored) == [("console", "declined"), ("console", "replied")]
        assert "quokka" not in await everything_stored(phone.database)


async def test_with_no_console_open_the_next_person_is_rung_within_seconds(simulation):
    async with line_ringing(simulation.home, "console", SAM) as phone:
        await phone.call()
        await ask_for_sam(phone)
        await eventually(lambda: SAID.please_hold in phone.heard)
        began = time.monotonic()
        sam = await Person(phone).is_rung()
        assert time.monotonic() - began < 4
        await sam.accepts()
        assert outcomes(await phone.hang_up()) == [("console", "console_closed"), (SAM, "accepted")]


@pytest.mark.parametrize(
    ("options", "key"),
    [({"consent": "ask"}, "1"), ({"consent": "ask", "listen_in": True}, "2"), ({"listen_in": True}, "")],
)
async def test_nobody_listens_unless_the_caller_has_agreed_to_just_that(simulation, options, key):
    async with phone_of(simulation.home, **options) as phone:
        await phone.call()
        await phone.press(key)
        with pytest.raises(RefusedError, match="has not agreed"):
            await listen(phone)
        assert [decision for decision, _ in await audited(phone)] == ["refused"]
        assert outcomes(await phone.hang_up()) == []


@pytest.mark.parametrize("withdrawal", ["*", "Stop recording this."])
async def test_a_listener_hears_both_sides_unheard_until_consent_is_withdrawn(simulation, tabs, withdrawal):
    async with phone_of(simulation.home, consent="ask", listen_in=True) as phone:
        await phone.call()
        await phone.press("1")
        with pytest.raises(NotFoundError):
            await listen(phone, (await new_agent(phone.database, phone.models)).account_id)
        tab = await tabs[0].enter(await listen(phone))
        await asyncio.gather(tab.microphone.play(hum(3000)), phone.telephone.microphone.play(hum(2000)))
        await phone.say("When are you open?", "We are open from nine until five on every working day.")
        assert seconds_of(2000, tab.heard) > 0.5
        assert seconds_of(VOICE, tab.heard) > 1
        assert seconds_of(3000, phone.room_client.heard) == 0

        await (phone.telephone.press if withdrawal == "*" else phone.speak)(withdrawal)
        await phone.telephone.microphone.play(hum(2500))
        await tab.dropped()
        assert seconds_of(2500, tab.heard) == 0
        with pytest.raises(RefusedError):
            await listen(phone)
        stored = await phone.hang_up()

        assert stored.consent.wording == SAID.consent_question
        assert outcomes(stored) == [("console", "cut_off")]
        assert [decision for decision, _ in await audited(phone)] == ["allowed", "refused", "refused"]


@pytest.mark.parametrize(
    "objection", ["Please don't let him listen.", "Ich möchte nicht, dass jemand mithört."]
)
async def test_an_objection_to_listening_alone_keeps_every_listener_out(simulation, tabs, objection):
    async with phone_of(simulation.home, consent="ask", listen_in=True) as phone:
        await phone.call()
        await phone.press("1")
        first = await tabs[0].enter(await listen(phone))
        await phone.speak(objection)
        await first.dropped()
        with contextlib.suppress(RefusedError):
            entrance = await listen(phone)
            await tabs[1].room.connect(entrance.url, entrance.token)
        await phone.telephone.microphone.play(hum(2500))

        assert seconds_of(2500, first.heard) == seconds_of(2500, tabs[1].heard) == 0
        assert {one for _, one in outcomes(await phone.hang_up())} == {"cut_off"}


async def test_a_listener_takes_over_in_the_middle_of_a_read_back_and_the_agent_hears_no_more(
    simulation, tabs
):
    async with phone_of(simulation.home, consent="notice", listen_in=True) as phone:
        await phone.call()
        owner, other = [await tab.enter(await listen(phone)) for tab in tabs]
        await phone.say("Tell him I am late.", Calls("take_message", {"message": "Ann is late."}))
        await owner.ask(TAKE_OVER)
        await other.dropped()
        await eventually(lambda: SAID.taken_over in phone.heard)
        requests = len(phone.models.asked)
        await asyncio.gather(
            phone.telephone.microphone.play(np.concatenate([SPEECH, hum(2000)])),
            owner.microphone.play(hum(3000)),
        )
        await asyncio.sleep(100)
        with pytest.raises(RefusedError, match="talks with a person"):
            await listen(phone)
        stored = await phone.hang_up()
        await owner.dropped()

        assert seconds_of(2000, owner.heard) > 0.8
        assert seconds_of(3000, phone.room_client.heard) > 0.8
        assert phone.heard[-1] == SAID.taken_over
        assert set(phone.models.asked[requests:]) <= {None}
        assert (stored.end_reason, [one for _, one in outcomes(stored)]) == (
            "transferred",
            ["took_over", "listened"],
        )
        assert ("allowed", "the owner took the call over") in await audited(phone)


async def test_a_take_over_while_the_caller_is_asked_their_name_rings_nobody(simulation, tabs):
    async with line_ringing(simulation.home, SAM, consent="notice", listen_in=True) as phone:
        await phone.call()
        owner = await tabs[0].enter(await listen(phone))
        await ask_for_sam(phone, Calls("transfer_call", {"to": "Sam"}))
        await eventually(lambda: SAID.who_is_calling in phone.heard)
        await owner.ask(TAKE_OVER)
        await eventually(lambda: SAID.taken_over in phone.heard)

        assert SAID.please_hold not in phone.heard
        assert [one for _, one in outcomes(await phone.hang_up())] == ["took_over"]
