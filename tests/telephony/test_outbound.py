"""Placing calls and keeping trunks, against the real LiveKit, with no worker."""

import asyncio
from datetime import datetime, time, timedelta
from zoneinfo import ZoneInfo

import pytest
from livekit import api

from knowledge import calls, contacts, sessions
from knowledge.journal.call_entries import ConsentGiven, Progress
from knowledge.journal.recovery import recover
from knowledge.secrets import Vault
from policy import call_rules
from policy.errors import InvalidInputError, RefusedError
from telephony import address_book, contact_files, trunks
from tests.rig.phone import ANN, phone_of
from tests.rig.tools import everything_stored
from voice_agent.conversation.sip_api import sip_api
from voice_agent.runtime import addresses
from voice_agent.services.lines import Change

TLS = {"address": "127.0.0.1:9", "transport": "tls", "allowed_addresses": ["127.0.0.1/32"]}


@pytest.fixture
async def phone(home, livekit):
    home.variables |= livekit | {"VOICE_AGENT_QUIET_HOURS": "off"}
    async with phone_of(home) as phone:
        yield phone


async def end_all(phone):
    async with phone.database.operator() as scope:
        await scope.connection.execute(
            "UPDATE sessions SET status = 'ended', end_reason = 'no_answer', ended_at = now() WHERE status <> 'ended'"
        )


async def test_a_text_field_is_refused_before_dialling_unless_it_can_be_kept_and_its_loss_is_told(phone):
    fields = ["booked:yes_no", "time:text"]
    with pytest.raises(
        RefusedError, match=r"text of time could not be kept.*date, time, amount.*--consent ask"
    ):
        await phone.place(fields=fields)

    told = []
    for status in ("declined", "granted"):
        call = await phone.place(fields=fields, consent="ask")
        reported = Progress(
            answered_at=call.started_at, result={"booked": True}, text_result={"time": "8:15"}
        )
        async with phone.scope() as scope:
            await ConsentGiven(status=status, wording="May I?", method="keypad").write(scope, call.session_id)
            await (reported if status == "granted" else reported.without_speech()).write(
                scope, call.session_id
            )
            await scope.connection.execute(
                "UPDATE sessions SET status = 'ended', end_reason = 'hung_up', ended_at = now()"
            )
        told.append((await phone.latest(call.session_id)).call.outcome().partition(". ")[2])

    assert told == ["booked: yes; time: not kept (no consent).", "booked: yes; time: see the call's record."]


async def test_the_same_request_is_one_call(phone):
    at_once = await asyncio.gather(*(phone.place() for _ in range(3)))
    keyed = await phone.place(objective="Another.", key="k")
    await end_all(phone)

    assert len({call.session_id for call in at_once}) == 1
    assert (await phone.place(objective="Another.", key="k")).session_id == keyed.session_id
    assert (await phone.place()).session_id != at_once[0].session_id
    with pytest.raises(InvalidInputError, match="used for another call"):
        await phone.place(objective="A third.", key="k")


async def test_nothing_of_the_brief_goes_to_livekit_and_c9_its_ticket_dials_once(phone):
    call = await phone.place(objective="marmalade", facts=["quokka"])

    async with sip_api(phone.database, phone.settings) as sip_client:
        [dispatch] = await sip_client.livekit.agent_dispatch.list_dispatch(call.room)
        rooms = await sip_client.livekit.room.list_rooms(api.ListRoomsRequest(names=[call.room]))
    assert not [word for word in ("marmalade", "quokka", ANN[2:]) if word in f"{dispatch}{rooms}"]

    await sessions.claim(phone.database, dispatch.metadata, call.room)
    await recover(phone.database, phone.settings.home.spool, lost_seconds=0)
    with pytest.raises(RefusedError, match="already used"):
        await sessions.claim(phone.database, dispatch.metadata, call.room)
    assert ((await phone.latest()).call.status, (await phone.latest()).end_reason) == ("failed", "lost")


async def test_c9_each_refusal_names_its_limit_leaves_no_call_and_holds_in_a_new_process(phone, home):
    for _ in range(3):
        await phone.place()
        await end_all(phone)
    await phone.add_contact("Pest", "+12025550166", blocked=True)
    now = datetime.now(ZoneInfo("Europe/Berlin"))
    quiet = f"{now - timedelta(hours=1):%H:%M}-{now + timedelta(hours=1):%H:%M}"

    def place(to, **variables):
        return home.fails("call", "place", to, "--objective", "Ask.", **variables)

    refusals = {
        "DAILY_DIALS_PER_NUMBER": place("(202) 555-0143"),
        "Today's 3 dials": place("+12025550144", VOICE_AGENT_DAILY_DIALS="3"),
        "quiet hours": place("+12025550144", VOICE_AGENT_QUIET_HOURS=quiet),
        "--country 44": place("+442079460958"),
        "emergency": place("911"),
        "not a whole telephone number": place("555"),
        "Pest is blocked": place("pest"),
    }
    for cause, line in zip(refusals, await asyncio.gather(*refusals.values()), strict=True):
        assert cause in line
    async with phone.scope() as scope:
        assert [call.status for call in await calls.recent(scope)] == ["no_answer"] * 3


async def test_a_call_that_no_worker_takes_is_closed_and_frees_its_place(phone):
    await phone.lines.save(phone.line.number, Change({"max_calls": 1}))
    first = await phone.place()
    with pytest.raises(RefusedError, match="calls at once"):
        await phone.place("+12025550144")
    async with phone.database.operator() as scope:
        await scope.connection.execute("UPDATE sessions SET ticket_expires_at = now()")

    await recover(phone.database, phone.settings.home.spool, lost_seconds=60)

    async with phone.scope() as scope:
        assert (await calls.get(scope, first.session_id)).end_reason == "no_worker"
    assert (await phone.place("+12025550144")).status == "ringing"


@pytest.mark.parametrize(
    ("now", "quiet"), [(time(20, 59), False), (time(21), True), (time(3), True), (time(8), False)]
)
def test_quiet_hours_run_over_midnight(now, quiet):
    limits = call_rules.Limits(8, 600, 30, 3, time(21), time(8))

    assert bool(call_rules.why_not_dial(now, call_rules.Load(0, 0, 0, 0), limits)) is quiet


async def test_trunks_are_made_once_replaced_made_again_and_cleaned_up(phone):
    trunk = {"address": "127.0.0.1:9", "username": "me", "allowed_addresses": ["127.0.0.1/32"]}
    number = phone.line.number

    async with sip_api(phone.database, phone.settings) as sip_client:
        sip = sip_client.livekit.sip

        async def ours():
            listed = [
                await sip.list_inbound_trunk(api.ListSIPInboundTrunkRequest()),
                await sip.list_outbound_trunk(api.ListSIPOutboundTrunkRequest()),
                await sip.list_dispatch_rule(api.ListSIPDispatchRuleRequest()),
            ]
            return [
                item
                for answer in listed
                for item in answer.items
                if item.name.startswith(sip_client.dispatch_name)
            ]

        await phone.lines.save(number, Change({}, trunk, {"password": "trunk-secret"}))
        inbound, outbound, rule = made = await ours()
        await phone.lines.save(number, Change({}, trunk, {"password": "trunk-secret"}))
        assert await ours() == made
        assert (list(inbound.numbers), list(rule.trunk_ids), outbound.address) == (
            [number],
            [inbound.sip_trunk_id],
            "127.0.0.1:9",
        )
        assert (rule.room_config.max_participants, rule.room_config.agents[0].metadata) == (
            1,
            f"line:{phone.line.id}",
        )
        assert "trunk-secret" not in await everything_stored(phone.database)

        old_key = addresses.secret_key(phone.settings)
        # A new password or secret key leaves no moment without a trunk.
        await phone.lines.save(number, Change({}, {}, {"password": "next-secret"}))
        assert (
            len(await trunks.reconcile(sip_client._replace(vault=Vault("new", old_key)), phone.database)) == 2
        )
        *changed, same_rule = await ours()
        assert [one.sip_trunk_id for one in changed] == [inbound.sip_trunk_id, outbound.sip_trunk_id]
        assert (changed[1].auth_password, same_rule) == ("next-secret", rule)
        await trunks.reconcile(sip_client, phone.database)

        await sip.delete_trunk(api.DeleteSIPTrunkRequest(sip_trunk_id=inbound.sip_trunk_id))
        assert len(await trunks.reconcile(sip_client, phone.database)) == 2
        await phone.lines.save(number, Change({}, {"address": "127.0.0.1:7"}))
        assert [getattr(item, "address", None) for item in await ours()] == [None, "127.0.0.1:7", None]
        checks = {check.part: check.state for check in await phone.lines.check(number)}
        assert (checks["livekit"], checks["carrier"]) == ("ok", "failed")

        await phone.lines.remove(number)
        assert await ours() == []


async def encryption_of(sip_client, line):
    """What each of its trunks asks for, in the current field and in the one that older servers read."""
    sip = sip_client.livekit.sip
    inbound = await sip.list_inbound_trunk(api.ListSIPInboundTrunkRequest(numbers=[line.number]))
    outbound = await sip.list_outbound_trunk(api.ListSIPOutboundTrunkRequest(numbers=[line.number]))
    return {
        trunk.sip_trunk_id: {trunk.media.encryption, trunk.media_encryption}
        for trunk in (*inbound.items, *outbound.items)
    }


async def test_both_trunks_require_srtp_for_as_long_as_the_line_uses_tls(phone):
    line = await phone.add_line(TLS)

    async with sip_api(phone.database, phone.settings) as sip_client:
        over_tls = await encryption_of(sip_client, line)
        assert "encryption" in [check.part for check in await phone.lines.check(line.number)]
        await phone.lines.save(line.number, Change({}, {"transport": "tcp"}))
        over_tcp = await encryption_of(sip_client, line)

    assert list(over_tls.values()) == [{api.SIP_MEDIA_ENCRYPT_REQUIRE}] * 2
    assert over_tcp == {trunk_id: {api.SIP_MEDIA_ENCRYPT_DISABLE} for trunk_id in over_tls}


async def test_the_trunks_of_a_release_without_srtp_get_it_in_place(phone, monkeypatch):
    with monkeypatch.context() as earlier_release:
        earlier_release.setattr(trunks, "set_encryption", lambda trunk, line: None)
        line = await phone.add_line(TLS)

    async with sip_api(phone.database, phone.settings) as sip_client:
        before = await encryption_of(sip_client, line)
        await trunks.reconcile(sip_client, phone.database)
        after = await encryption_of(sip_client, line)
        assert await trunks.reconcile(sip_client, phone.database) == []

    assert list(before.values()) == [{api.SIP_MEDIA_ENCRYPT_DISABLE}] * 2
    assert after == {trunk_id: {api.SIP_MEDIA_ENCRYPT_REQUIRE} for trunk_id in before}


async def test_a_trunk_that_anyone_could_send_calls_to_is_refused(phone):
    with pytest.raises(InvalidInputError, match="--allow-address"):
        await phone.add_line({"address": "sip.example.com"})


async def test_importing_contacts_again_changes_nothing_and_no_number_changes_hands(phone):
    await phone.add_contact("Ann")
    sheet = (
        "Name;Phone;Mobile\nann;(202) 555-0143;202 555 0177\nBob;202-555-0188;\nMallory;+1 202 555 0143;\n"
    )

    async with phone.scope() as scope:
        cards = contact_files.read(sheet, await address_book.home_region(scope, None)).cards
        first, second = await address_book.merge(scope, cards), await address_book.merge(scope, cards)
        stored = {contact.name: contact.numbers for contact in await contacts.every(scope)}

    assert stored == {"Ann": [ANN, "+12025550177"], "Bob": ["+12025550188"], "Mallory": [ANN]}
    assert (first[:3], second[:3]) == ((2, 1, 0), (0, 0, 3))
    assert first.remarks == [f"Line 4: Mallory shares {ANN} with Ann."]
