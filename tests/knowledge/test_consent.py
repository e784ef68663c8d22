"""Consent where speech meets storage: in the recorder, in Postgres, and after the call."""

import base64
import hmac
import json
from datetime import UTC, datetime, timedelta

import asyncpg
import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer as Server

from knowledge import agents, approvals, calls, contacts, jobs, notices, pauses, pins, secrets
from knowledge.database import Database
from knowledge.journal.call_entries import ConfirmedMessage, ConsentGiven, Progress, UnconfirmedMessage
from knowledge.journal.entries import NO_SUCH_TOOL, Failure, Heard, ToolEvent, Turn
from knowledge.journal.recovery import recover
from knowledge.model_choices import ModelChoice, Stage
from knowledge.sessions import EndReason
from policy.errors import UnavailableError
from tests.rig.phone import ANN, phone_of
from tests.rig.providers.anthropic import Anthropic
from tests.rig.providers.server import KEY
from tests.rig.tools import everything_stored
from tests.rig.waiting import eventually
from voice_agent.conversation.join import open_recorder
from voice_agent.runs import after_call
from voice_agent.runtime import addresses
from voice_agent.services.lines import Change
from voice_agent.tools.entrypoint_tools import TRANSFER_CALL
from voice_agent.worker.phone.owner_pin import OwnerPin
from voice_agent.worker.phone.pin import Entry, PinCheck

MARKER = "marmalade"


@pytest.fixture
async def phone(home):
    async with phone_of(home, consent="ask") as phone:
        yield phone


def speech():
    return [
        Turn(role="user", text=MARKER),
        ToolEvent(tool="lookup", status="ok", reason="allowed", arguments=MARKER, result=MARKER),
        ToolEvent(tool=MARKER, status="denied", reason=NO_SUCH_TOOL, arguments="{}"),
        Failure(stage="llm", message=MARKER),
        Progress(text_result={"note": MARKER}),
    ]


def yes():
    return ConsentGiven(status="granted", wording="May I?", method="spoken")


async def begun(phone, database=None, **settings):
    async with phone.scope() as scope:
        session, _ = await calls.begin(scope, phone.line, calls.Direction.INBOUND, ANN)
    return open_recorder(database or phone.database, session, phone.settings.model_copy(update=settings))


async def consented_call(phone):
    recorder = await begun(phone)
    recorder.settle_consent(yes())
    for entry in (*speech(), ConfirmedMessage(text=f"Call me about the {MARKER}.")):
        recorder.record(entry)
    await recorder.close(EndReason.HUNG_UP, wait_seconds=60)
    assert MARKER in await everything_stored(phone.database)
    return recorder.session


async def test_a_live_call_learns_that_the_owner_has_erased_it(phone):
    recorder = await begun(phone, lost_seconds=0.6)
    recorder.settle_consent(yes())

    async def erased_and_known():
        async with phone.scope() as scope:
            await calls.erase(scope, number=ANN)
        return not recorder.has_consent

    assert recorder.has_consent
    await eventually(erased_and_known)
    await recorder.close(EndReason.HUNG_UP, wait_seconds=60)


async def test_postgres_itself_refuses_speech_without_consent_and_from_before_it(phone):
    recorder = await begun(phone)
    session_id, early = (
        recorder.session.id,
        Turn(role="user", text=MARKER, at=datetime.now(UTC) - timedelta(seconds=1)),
    )
    writes = [
        *(lambda scope, entry=entry: entry.write(scope, session_id) for entry in speech()),
        lambda scope: approvals.request(scope, session_id, "tool", MARKER, 60),
    ]
    for write in writes:
        with pytest.raises(asyncpg.CheckViolationError):
            async with phone.scope() as scope:
                await write(scope)
    async with phone.scope() as scope:
        await yes().write(scope, session_id)
    with pytest.raises(asyncpg.CheckViolationError):
        async with phone.scope() as scope:
            await early.write(scope, session_id)
    async with phone.scope() as scope:
        await calls.erase(scope, session_id=session_id)
    with pytest.raises(asyncpg.CheckViolationError, match="cannot be raised"):
        async with phone.database.operator() as scope:
            await scope.connection.execute("UPDATE calls SET consent_status = 'granted'")
    await recorder.close(EndReason.HUNG_UP)


async def test_a_withdrawal_during_an_outage_purges_a_full_spool_at_once_and_is_replayed_first(phone, proxy):
    async with Database(proxy.url) as database:
        recorder = await begun(phone, database, spool_bytes=3000)
        recorder.settle_consent(yes())
        recorder.record(Turn(role="user", text=MARKER))

        async def landed():
            return (await phone.latest()).turns

        await eventually(landed)
        with proxy.down():
            for entry in [Heard(text=MARKER), *speech() * 10]:
                recorder.record(entry)
            [spool] = phone.settings.home.spool.iterdir()
            assert MARKER in spool.read_text()

            recorder.withdraw("keypad")

            recorder.record(Heard(text=MARKER))
            assert MARKER not in spool.read_text()
            assert json.loads(spool.read_text().split("\n")[1])["type"] == "withdrawal"
            recorder.settle_consent(yes())
            recorder.record(Turn(role="user", text=MARKER))
            await recorder.close(EndReason.HUNG_UP, wait_seconds=0.1)
    await recover(phone.database, phone.settings.home.spool, 60)

    stored = await phone.latest()
    assert MARKER not in await everything_stored(phone.database)
    assert (stored.consent.status, stored.consent.wording, stored.consent.withdrawal_method) == (
        "withdrawn",
        "May I?",
        "keypad",
    )
    assert (stored.call.tools, stored.end_reason) == (["lookup"], "hung_up")


@pytest.mark.parametrize("way", ["call", "number", "retention"])
async def test_erasing_later_leaves_the_outcome_alone(phone, way):
    session = await consented_call(phone)
    await recover(phone.database, phone.settings.home.spool, 60)

    if way == "retention":
        await phone.lines.save(phone.line.number, Change({"retention_days": 2}))
        for days, kept in ((1, True), (3, False)):
            async with phone.database.operator() as scope:
                await scope.connection.execute(
                    f"UPDATE sessions SET ended_at = now() - interval '{days} days'"
                )
            await recover(phone.database, phone.settings.home.spool, 60)
            assert bool((await phone.latest()).turns) is kept
    else:
        async with phone.scope() as scope:
            assert (
                await calls.erase(scope, **({"session_id": session.id} if way == "call" else {"number": ANN}))
                == 1
            )

    assert MARKER not in await everything_stored(phone.database)
    call = (await phone.latest()).call
    assert (call.number, call.tools, call.consent.status) == (ANN, ["lookup"], "erased")


async def test_a_call_is_summarised_and_its_signed_webhook_checks_consent_at_each_attempt(phone):
    received, status = [], [503]

    async def hook(request):
        received.append((request.headers, await request.read()))
        return web.Response(status=status[0])

    app = web.Application()
    app.router.add_post("/", hook)
    async with Server(app, host="127.0.0.1") as server:
        secret = (
            await phone.lines.save(phone.line.number, Change({}, webhook=str(server.make_url("/"))))
        ).new_webhook_secret
        session = await consented_call(phone)
        job = jobs.Job(
            kind="after_call", account_id=session.account_id, agent_id=session.agent_id, session_id=session.id
        )
        phone.models.replies.append(f"They spoke of {MARKER}.")
        await after_call.follow_up(phone.database, phone.settings, job)
        with pytest.raises(UnavailableError):
            await after_call.send_webhook(phone.database, phone.settings, job)
        async with phone.scope() as scope:
            await calls.erase(scope, number=ANN)
        status[0] = 204
        await after_call.follow_up(phone.database, phone.settings, job)
        await after_call.send_webhook(phone.database, phone.settings, job)

    (_, first), (headers, second) = received
    assert json.loads(first)["data"]["summary"] == f"They spoke of {MARKER}."
    assert (MARKER not in second.decode(), len(phone.models.chats)) == (True, 1)
    signed = f"{headers['webhook-id']}.{headers['webhook-timestamp']}.".encode() + second
    expected = hmac.digest(base64.b64decode(secret.removeprefix("whsec_")), signed, "sha256")
    assert headers["webhook-signature"] == f"v1,{base64.b64encode(expected).decode()}"


async def test_after_a_new_webhook_secret_the_old_one_also_signs_for_a_day(phone):
    received = []

    async def hook(request):
        received.append((request.headers, await request.read()))
        return web.Response()

    app = web.Application()
    app.router.add_post("/", hook)
    async with Server(app) as server:
        old = await phone.lines.save(phone.line.number, Change({}, webhook=str(server.make_url("/"))))
        new = await phone.lines.save(phone.line.number, Change({}, new_webhook_secret=True))
        session = await consented_call(phone)
        ids = {"account_id": session.account_id, "agent_id": session.agent_id, "session_id": session.id}
        await after_call.send_webhook(phone.database, phone.settings, jobs.Job(kind="after_call", **ids))

    [(headers, body)] = received
    signed = f"{headers['webhook-id']}.{headers['webhook-timestamp']}.".encode() + body
    assert [base64.b64decode(one.removeprefix("v1,")) for one in headers["webhook-signature"].split()] == [
        hmac.digest(base64.b64decode(saved.new_webhook_secret.removeprefix("whsec_")), signed, "sha256")
        for saved in (new, old)
    ]
    credentials = new.line.opened(addresses.vault(phone.settings))
    assert credentials.webhook_secrets(datetime.now(UTC) + timedelta(hours=25)) == [new.new_webhook_secret]


async def test_each_call_gets_its_notices_once(phone):
    await consented_call(phone)
    abandoned = await begun(phone)
    abandoned.record(Progress(message_begun=True))
    await abandoned.close(EndReason.HUNG_UP, wait_seconds=60)

    for _ in range(2):
        await recover(phone.database, phone.settings.home.spool, 60)

    async with phone.scope() as scope:
        posted = await notices.recent(scope)
        assert await scope.connection.fetchval("SELECT count(*) FROM pgqueuer") == 2
    assert sorted(notice.kind for notice in posted) == ["call_back", "message"]
    assert all(ANN in notice.text and MARKER not in notice.text for notice in posted)


async def test_a_contact_has_ten_pin_tries_a_day_and_the_pin_is_stored_hashed(phone):
    await phone.add_contact(pin="90817263")

    async with phone.scope() as scope:
        contact = await contacts.with_number(scope, ANN)
        tries = [await contacts.spend_pin_try(scope, contact, 10) for _ in range(11)]

    assert [bool(one) for one in tries] == [True] * 10 + [False]
    assert [await pins.among(digits, tries[:1]) for digits in ("90817263", "90817264")] == [tries[:1], []]


async def test_digits_are_compared_with_the_pins_only_so_often_a_day(database, agent):
    async with database.account(agent.account_id) as scope:
        assert [await contacts.hashes_to_screen(scope, 2) for _ in range(3)] == [[], [], []]
        ann = await contacts.find(scope, str(await contacts.create(scope, "Ann", ["+12025550143"])))
        await contacts.set_pin(scope, ann, "926535")
        [first], [_], third = [await contacts.hashes_to_screen(scope, 2) for _ in range(3)]

    assert (await pins.among("926535", [first]), third) == ([first], None)


async def test_a_plugins_chat_model_writes_the_summary_with_the_options_of_the_conversation(phone):
    session = await consented_call(phone)
    job = jobs.Job(
        kind="after_call", account_id=session.account_id, agent_id=session.agent_id, session_id=session.id
    )
    async with Anthropic() as anthropic:
        anthropic.replies.append("They spoke of jam.")
        async with phone.scope() as scope:
            await secrets.store(scope, addresses.vault(phone.settings), "anthropic", KEY)
            await agents.choose_model(scope, phone.agent, Stage.LLM, anthropic.choice({"max_tokens": 500}))
        await after_call.follow_up(phone.database, phone.settings, job)

    assert (await phone.latest()).call.summary == "They spoke of jam."
    assert anthropic.requests[0]["max_tokens"] == 500


@pytest.mark.parametrize("is_fallback", [False, True])
async def test_the_trial_model_is_never_asked_for_a_summary(phone, monkeypatch, is_fallback):
    session, asked = await consented_call(phone), []

    async def ask(database, account_id, selection, *_):
        asked.extend(one.provider for one in selection[Stage.LLM])
        return "They spoke of jam.", []

    monkeypatch.setattr("voice_agent.conversation.text_model.ask", ask)
    trial, hosted = ModelChoice(provider="local"), phone.agent.models[Stage.LLM].primary
    async with phone.scope() as scope:
        await agents.choose_model(scope, phone.agent, Stage.LLM, trial, fallback=is_fallback)
    ids = {"account_id": session.account_id, "agent_id": session.agent_id, "session_id": session.id}
    await after_call.follow_up(phone.database, phone.settings, jobs.Job(kind="after_call", **ids))

    assert asked == [hosted.provider] * is_fallback
    assert bool((await phone.latest()).call.summary) is is_fallback


async def test_an_unconfirmed_message_needs_consent_and_goes_with_it(phone):
    recorder = await begun(phone)
    with pytest.raises(asyncpg.CheckViolationError):
        async with phone.scope() as scope:
            await UnconfirmedMessage(text=MARKER).write(scope, recorder.session.id)
    recorder.settle_consent(yes())
    recorder.record(ConfirmedMessage(text="Ring me."))
    recorder.record(UnconfirmedMessage(text=MARKER))

    async def listed():
        async with phone.scope() as scope:
            return [message.marked for message in await calls.messages(scope)]

    assert await eventually(listed) == ["Ring me.", f"(not confirmed) {MARKER}"]
    recorder.withdraw("spoken")
    await recorder.close(EndReason.HUNG_UP, wait_seconds=60)
    assert (await listed(), MARKER in await everything_stored(phone.database)) == (["Ring me."], False)


@pytest.mark.parametrize(("then", "stored"), [("resume", True), ("withdraw", False), ("end", False)])
async def test_speech_waits_in_memory_while_storing_is_paused(phone, then, stored):
    recorder = await begun(phone)
    recorder.settle_consent(yes())
    recorder.pause()
    for entry in speech():
        recorder.record(entry)
    assert not [path for path in phone.settings.home.spool.iterdir() if MARKER.encode() in path.read_bytes()]

    {"resume": recorder.resume, "withdraw": lambda: recorder.withdraw("spoken"), "end": lambda: None}[then]()
    await recorder.close(EndReason.HUNG_UP, wait_seconds=60)

    assert (MARKER in await everything_stored(phone.database)) is stored
    assert len((await phone.latest()).tool_events) == 2


def tool(name, status):
    return ToolEvent(tool=name, status=status, reason="allowed")


@pytest.mark.parametrize(
    ("entries", "end", "status", "notice"),
    [
        ([tool(TRANSFER_CALL, "failed")], "hung_up", "unresolved", "nobody answered it"),
        ([tool(TRANSFER_CALL, "failed"), tool(TRANSFER_CALL, "ok")], "transferred", "completed", None),
        ([tool("book", "timed_out")], "hung_up", "completed", "could not be done: book"),
        ([tool("book", "invalid"), tool("book", "caller_declined")], "hung_up", "completed", None),
        ([tool("book", "caller_declined"), tool("book", "failed")], "hung_up", "completed", "be done: book"),
        ([tool("book", "invalid"), tool("book", "ok")], "hung_up", "completed", None),
        ([Progress(problem="They hung up while waiting.")], "hung_up", "completed", "while waiting"),
        ([], "error", "failed", "cut short"),
        ([], "hung_up", "completed", None),
    ],
)
async def test_a_caller_who_did_not_get_what_they_asked_for_leaves_a_notice(
    phone, entries, end, status, notice
):
    recorder = await begun(phone)
    for entry in (Progress(answered_at=datetime.now(UTC)), *entries):
        recorder.record(entry)
    await recorder.close(EndReason(end), wait_seconds=60)
    await recover(phone.database, phone.settings.home.spool, 60)

    async with phone.scope() as scope:
        posted = [one.text for one in await notices.recent(scope) if one.kind == "unresolved_call"]
    assert (await phone.latest()).call.status == status
    assert [notice in text and ANN in text for text in posted] == ([True] if notice else [])


async def test_a_pin_whose_call_could_not_be_raised_is_checked_again(phone):
    await phone.add_contact(pin="90817263")
    recorder = await begun(phone)
    async with phone.scope() as scope:
        owner = OwnerPin(
            phone.database, recorder.session, await calls.get(scope, recorder.session.id), phone.settings
        )
        pin = PinCheck(
            phone.database, recorder, await contacts.all_with_number(scope, ANN), phone.settings, owner
        )

    entries = [(await pin.check("90817263#")).entry]
    pin.take_back()
    entries += [(await pin.check("90817263#")).entry for _ in range(2)]
    await recorder.close(EndReason.HUNG_UP, wait_seconds=60)

    assert entries == [Entry.ACCEPTED, Entry.ACCEPTED, Entry.ALREADY_ACCEPTED]


async def test_a_webhook_is_tried_for_days_and_then_kept_until_its_owner_resumes_it(phone):
    statuses = [503, 503, 204]

    async def hook(request):
        return web.Response(status=statuses.pop(0))

    async def tried_after(hours):
        async with phone.database.operator() as scope:
            await jobs.discard(scope)
            await scope.connection.execute(
                "UPDATE sessions SET status = 'ended', end_reason = 'hung_up', ended_at = now() - $1::interval",
                timedelta(hours=hours),
            )
            await scope.connection.execute("UPDATE calls SET wrapped_up = true")
        await after_call.send_webhook(phone.database, phone.settings, job)
        async with phone.scope() as scope:
            told = [one for one in await notices.recent(scope) if "webhook resume" in one.text]
            return (await jobs.waiting(scope)).count(job), len(await pauses.webhooks(scope)), len(told)

    app = web.Application()
    app.router.add_post("/", hook)
    async with Server(app, host="127.0.0.1") as server:
        await phone.lines.save(phone.line.number, Change({}, webhook=str(server.make_url("/"))))
        session = await consented_call(phone)
        ids = {"account_id": session.account_id, "agent_id": session.agent_id, "session_id": session.id}
        job = jobs.Job(kind="call_webhook", **ids)

        assert await tried_after(hours=48) == (1, 0, 0)
        assert await tried_after(hours=73) == (0, 1, 1)
        await pauses.resume_webhooks(phone.database, session.account_id)
        async with phone.scope() as scope:
            assert job in await jobs.waiting(scope)
        assert (await tried_after(hours=99), statuses) == ((0, 0, 1), [])
