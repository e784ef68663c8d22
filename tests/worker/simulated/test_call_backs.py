"""A person calls back the caller of an inbox item."""

import asyncio
import contextlib
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import numpy as np
import pytest

from knowledge import inbox, members, notices
from knowledge.journal.wrap_up import settle_calls
from knowledge.people import record
from policy.errors import RefusedError
from telephony import outbound, people
from tests.rig.call_backs import left_message, staff_of
from tests.rig.owner import SPEECH
from tests.rig.phone import ANN, phone_of
from tests.rig.transfers import Tab, hum, seconds_of
from tests.rig.waiting import eventually
from voice_agent.client.telephone import FarEnd
from voice_agent.services import call_backs

RINGING_TONE = 425


class Desk:
    def __init__(self, phone, tab, item, sam):
        self.phone, self.tab, self.item, self.sam = phone, tab, item, sam

    async def click(self, actor=None, item=None, settings=None):
        phone = self.phone
        return await call_backs.in_person(
            phone.database,
            settings or phone.settings,
            phone.agent.account_id,
            item or self.item,
            actor or self.sam,
        )

    async def call(self, does=FarEnd.ANSWERED, ring=2):
        await self.tab.enter((await self.click()).entrance)
        await self.phone.answer(does, ring)

    async def calls_in_history(self):
        async with self.phone.scope() as scope:
            return [one for one in await inbox.history(scope, self.item.id) if one.action == "called_back"]


@pytest.fixture
async def desk(simulation):
    async with phone_of(simulation.home, consent="notice") as phone, contextlib.aclosing(Tab()) as tab:
        async with phone.scope() as scope:
            item, sam = await left_message(scope, phone.line), await staff_of(scope, phone.line)
        yield Desk(phone, tab, item, sam)


async def test_the_two_hear_each_other_no_model_does_and_the_item_gets_the_outcome(desk):
    phone, tab = desk.phone, desk.tab
    await desk.call()
    await asyncio.gather(
        phone.telephone.microphone.play(np.concatenate([SPEECH, hum(2000)])),
        tab.microphone.play(hum(3000, 2)),
    )
    seen = phone.room_client.room.local_participant.attributes
    # Far longer than the agent bears silence.
    await asyncio.sleep(100)
    stored = await phone.hang_up()
    await tab.dropped()

    assert (seen["sip.trunkPhoneNumber"], seen["sip.phoneNumber"]) == (phone.line.number, ANN)
    assert seconds_of(RINGING_TONE, tab.heard, level=2000) > 0.5
    assert seconds_of(2000, tab.heard) > 0.8
    assert seconds_of(3000, phone.room_client.heard) > 0.8
    assert (phone.models.asked, phone.models.spoken, stored.turns) == ([], [], [])
    assert (stored.call.status, stored.call.consent.status) == ("completed", "off")
    [entry] = await desk.calls_in_history()
    assert (entry.author, entry.call.end_reason) == ("Sam", "hung_up")
    async with phone.scope() as scope:
        [item] = await inbox.page(scope)
    assert (item.assignee, bool(item.taken_at), item.state) == ("Sam", True, "seen")


@pytest.mark.parametrize(("does", "reason"), [(FarEnd.BUSY, "busy"), (FarEnd.UNANSWERED, "no_answer")])
async def test_a_call_back_that_is_not_answered_says_why(desk, does, reason):
    await desk.call(does)
    await desk.tab.dropped()
    await desk.phone.ended()

    assert [one.call.end_reason for one in await desk.calls_in_history()] == [reason]


async def test_leaving_while_it_rings_stops_the_ringing(desk):
    ringing = asyncio.create_task(desk.call(FarEnd.UNANSWERED))
    await eventually(lambda: seconds_of(RINGING_TONE, desk.tab.heard, level=2000) > 1.2)
    await desk.tab.room.disconnect()
    await ringing

    assert (await desk.phone.dropped()).end_reason == "cancelled"


async def test_nobody_is_rung_for_a_person_who_never_joins(desk):
    await desk.click()
    call = (await desk.phone.ended()).call

    assert (call.status, call.dialled_at) == ("refused", None)


async def test_a_second_person_is_refused_and_removing_the_first_ends_their_call(desk):
    await desk.call()
    async with desk.phone.scope() as scope:
        owner = await members.first_owner(scope)
    with pytest.raises(RefusedError, match="right now"):
        await desk.click(owner)
    async with desk.phone.scope() as scope:
        await members.remove(scope, desk.sam.member_id)
    await desk.tab.dropped()

    assert "no longer has this line" in (await desk.phone.dropped()).call.problem


async def test_a_call_back_ends_at_the_greatest_length_of_a_call(desk, simulation):
    simulation.configure(call_seconds=20)
    await desk.call()

    assert (await desk.phone.dropped()).end_reason == "time_limit"


async def test_a_refusal_names_its_cause_and_leaves_the_item_untaken(desk):
    phone = desk.phone
    async with phone.scope() as scope:
        withheld = await left_message(scope, phone.line, number=None)
        abroad = await left_message(scope, phone.line, number="+442079460123")
    with pytest.raises(RefusedError, match="withheld"):
        await desk.click(item=withheld)
    with pytest.raises(RefusedError, match=r"does not dial \+44"):
        await desk.click(item=abroad)
    with pytest.raises(RefusedError, match="dials are used"):
        await desk.click(settings=phone.settings.model_copy(update={"daily_dials": 0}))

    async with phone.scope() as scope:
        assert [one.assignee for one in await inbox.page(scope)] == [None] * 3
    assert await desk.calls_in_history() == []


async def test_a_person_gets_no_notice_of_the_call_that_they_made_themselves(desk):
    await desk.call()
    await desk.phone.hang_up()
    await desk.tab.dropped()
    await settle_calls(desk.phone.database)

    async with desk.phone.scope() as scope:
        assert "call_result" not in [one.kind for one in await notices.recent(scope, include_read=True)]


async def test_quiet_hours_hold_back_the_agent_and_a_person_is_only_told_of_them(desk):
    phone, now, hour = desk.phone, datetime.now(ZoneInfo("Europe/Berlin")), timedelta(hours=1)
    late = phone.settings.model_copy(update={"quiet_hours": f"{now - hour:%H:%M}-{now + hour:%H:%M}"})
    async with phone.scope() as scope:
        agent, request = await call_backs.for_the_agent(scope, desk.item, "Say that it is ready.")
    with pytest.raises(RefusedError, match="quiet hours"):
        await outbound.refuse_early(phone.database, agent, request, late.call_limits)

    assert not (await desk.click()).quiet_hours
    placed = await desk.click(settings=late)
    assert placed.quiet_hours


async def test_the_callers_own_export_has_the_call_back_and_not_the_colleagues_name(desk):
    await desk.call()
    await desk.phone.hang_up()

    async with desk.phone.scope() as scope:
        exported = await record.of(scope, await people.find(scope, ANN))

    assert [call.direction for call in exported.calls] == ["inbound", "outbound"]
    assert desk.sam.name not in exported.model_dump_json()
