import asyncio
import contextlib
import errno
import math
import os
import time
from types import SimpleNamespace

import pytest

from knowledge import notices, sessions, usage
from knowledge.database import Database
from knowledge.journal import recovery, transcripts
from knowledge.journal.entries import ENTRY, Heard, ToolEvent, ToolStatus, Turn, Usage
from knowledge.journal.recorder import Recorder
from knowledge.journal.recovery import recover
from knowledge.journal.spool import Spool
from knowledge.sessions import EndReason
from policy.errors import RefusedError
from tests.rig.waiting import eventually


@pytest.fixture
async def session(database, agent):
    async with database.account(agent.account_id) as scope:
        session, ticket = await sessions.invite(scope, agent.id, 300)
    return await sessions.claim(database, ticket, session.room)


@pytest.fixture
def recorder_on(session, tmp_path):
    def make(database, **limits):
        limits = {"spool_bytes": 2**20, "heartbeat_seconds": 60, "daily_tokens": 1000} | limits
        return Recorder(database, session, tmp_path, **limits)

    return make


@pytest.fixture
def stored(database, session):
    async def read():
        async with database.account(session.account_id) as scope:
            return await transcripts.conversation(scope, session.id)

    return read


def turns(*texts):
    return [Turn(role="user", text=text) for text in texts]


def texts(conversation):
    return [turn.text for turn in conversation.turns]


async def test_entries_land_in_order_and_once_across_an_outage(proxy, recorder_on, stored, tmp_path):
    said = turns(*map(str, range(250)))
    async with Database(proxy.url) as database:
        recorder = recorder_on(database)
        with proxy.down():
            for turn in said + said[:5]:
                recorder.record(turn)
            assert (await stored()).turns == []
        await recorder.close(EndReason.HUNG_UP, wait_seconds=60)

    assert (await stored()).turns == said
    assert list(tmp_path.iterdir()) == []


async def test_a_session_that_ends_during_an_outage_is_landed_later_with_its_true_end(
    database, proxy, recorder_on, stored, tmp_path
):
    async with Database(proxy.url) as away:
        with proxy.down():
            recorder = recorder_on(away)
            recorder.record(*turns("Last words."))
            await recorder.close(EndReason.HUNG_UP, wait_seconds=0.1)
    await recover(database, tmp_path / "another machine", lost_seconds=0)
    assert (await stored()).end_reason == "lost"

    await recover(database, tmp_path, lost_seconds=60)

    assert (texts(await stored()), (await stored()).end_reason) == (["Last words."], "hung_up")
    async with database.account(recorder.session.account_id) as scope:
        assert await notices.recent(scope) == []


async def test_a_full_spool_keeps_the_start_and_the_end_and_says_what_is_missing(
    proxy, recorder_on, stored, tmp_path
):
    async with Database(proxy.url) as database:
        recorder = recorder_on(database, spool_bytes=2000)
        with proxy.down():
            for turn in turns(*map(str, range(100))):
                recorder.record(turn)
            assert next(tmp_path.iterdir()).stat().st_size < 2600
        await recorder.close(EndReason.IDLE, wait_seconds=60)

    conversation = await stored()
    assert texts(conversation)[:3] == ["0", "1", "2"]
    assert [error.message for error in conversation.errors if "spool was full" in error.message]
    assert conversation.end_reason == "idle"


async def test_t5_rejected_text_and_a_rejected_row_take_nothing_with_them(database, recorder_on, stored):
    recorder = recorder_on(database)
    for entry in [
        *turns("nul \0", "half \ud83d pair", "\\u0000 as typed"),
        ToolEvent(
            tool="t\0", status=ToolStatus.OK, reason="r", arguments='{"a": "\\u0000"}', result="\0\udfff"
        ),
        Usage(stage="llm", provider="p", model="m", input_tokens=2**70),
        *turns("after"),
    ]:
        recorder.record(entry)
    await recorder.close(EndReason.HUNG_UP, wait_seconds=60)

    conversation = await stored()
    assert texts(conversation) == ["nul \ufffd", "half \ufffd pair", "\\u0000 as typed", "after"]
    assert [event.result for event in conversation.tool_events] == ["\ufffd\ufffd"]
    assert [error.message for error in conversation.errors] == ["Postgres rejected a usage entry."]


async def test_a_dead_processs_spool_is_landed_around_a_damaged_line(database, session, stored, tmp_path):
    spool = Spool.create(tmp_path, session.account_id, session.id)
    one, two = (ENTRY.dump_json(turn) for turn in turns("one", "two"))
    running = ENTRY.dump_json(ToolEvent(tool="t", status=ToolStatus.RUNNING, reason="r"))
    spool.append([one, two[:20], two, running])
    await recover(database, tmp_path, lost_seconds=60)
    assert (await stored()).status == "active"

    spool.release()
    await recover(database, tmp_path, lost_seconds=60)

    conversation = await stored()
    assert (texts(conversation), conversation.end_reason) == (["one", "two"], "lost")
    assert [event.status for event in conversation.tool_events] == ["outcome_unknown"]
    assert "damaged" in conversation.errors[0].message


@pytest.mark.parametrize(
    ("then", "left"),
    [
        ([], ["Call 555"]),
        ([Heard(text="Call 555 0100")], ["Call 555 0100"]),
        (turns("Call 555 0100."), ["Call 555 0100."]),
        ([Turn(role="user", text="Typed.", typed=True)], ["Call 555", "Typed."]),
        ([Turn(role="agent", text="Cut off")], ["Call 555", "Cut off"]),
    ],
)
@pytest.mark.parametrize("landed", [False, True])
async def test_words_of_an_open_turn_outlive_their_process_once(
    database, recorder_on, stored, tmp_path, then, left, landed
):
    recorder, orphans = recorder_on(database), tmp_path / "orphans"
    [spool] = tmp_path.iterdir()
    for entry in [Heard(text="Call 555"), *then]:
        recorder.record(entry)
    if landed:
        await eventually(lambda: b'"turn"' not in spool.read_bytes())
    orphans.mkdir()
    (orphans / spool.name).write_bytes(spool.read_bytes())

    await recover(database, orphans, lost_seconds=60)

    assert sorted(texts(await stored())) == left
    await recorder.close(EndReason.HUNG_UP)


async def test_a_live_session_that_was_taken_for_lost_revives_with_its_heartbeat(
    database, proxy, recorder_on, stored, tmp_path
):
    async def is_active():
        return (await stored()).status == "active"

    async with Database(proxy.url) as away:
        with proxy.down():
            recorder = recorder_on(away, heartbeat_seconds=0.05)
            await recover(database, tmp_path, lost_seconds=0)
            assert not await is_active()
        await eventually(is_active)
        await recorder.close(EndReason.HUNG_UP)


async def test_the_daily_tokens_bring_one_notice_at_four_fifths_and_a_refusal_when_spent(
    database, session, recorder_on
):
    recorder = recorder_on(database)
    for total in (700, 850, 900):
        recorder.record(Usage(stage="llm", provider="p", model="m", input_tokens=total))
    await recorder.close(EndReason.HUNG_UP, wait_seconds=60)

    async with database.account(session.account_id) as scope:
        assert [notice.kind for notice in await notices.recent(scope)] == ["token_limit"]
        await usage.refuse_past(scope, 901)
        with pytest.raises(RefusedError, match="VOICE_AGENT_DAILY_TOKENS"):
            await usage.refuse_past(scope, 900)


async def test_closing_ends_a_writer_whose_cancellation_is_swallowed(database, recorder_on, monkeypatch):
    entered = asyncio.Event()

    async def swallowing(*_):
        entered.set()
        with contextlib.suppress(asyncio.CancelledError):
            await asyncio.Future()

    monkeypatch.setattr("knowledge.journal.recorder.write_entries", swallowing)
    recorder = recorder_on(database)
    recorder.record(*turns("one"))
    await entered.wait()

    closing = asyncio.create_task(recorder.close(EndReason.HUNG_UP, wait_seconds=0))

    assert await eventually(closing.done, 10)


@pytest.fixture
def disk(monkeypatch):
    """Writes to a spool take `room` bytes in all. `make chaos` fills a real disk."""
    disk = SimpleNamespace(room=math.inf)

    def write(descriptor, data):
        if not disk.room:
            raise OSError(errno.ENOSPC, "No space left on device")
        written = os.write(descriptor, data[: min(len(data), disk.room)])
        disk.room -= written
        return written

    monkeypatch.setattr("knowledge.journal.spool.os", SimpleNamespace(**vars(os) | {"write": write}))
    return disk


async def test_a_session_whose_spool_cannot_be_made_is_stored_all_the_same(
    database, session, stored, tmp_path
):
    recorder = Recorder(
        database, session, tmp_path / "gone", spool_bytes=2**20, heartbeat_seconds=60, daily_tokens=1000
    )
    recorder.record(*turns("Hello."))
    await recorder.close(EndReason.HUNG_UP, wait_seconds=60)

    assert (texts(await stored()), (await stored()).end_reason) == (["Hello."], "hung_up")


@pytest.mark.parametrize("back_first", ["the disk", "Postgres"])
async def test_a_session_that_ends_without_postgres_on_a_full_disk_waits_for_either(
    database, proxy, recorder_on, stored, tmp_path, disk, back_first
):
    async with Database(proxy.url) as away:
        with proxy.down():
            recorder = recorder_on(away)
            recorder.record(*turns("One."))
            disk.room = 30
            for turn in turns("Two.", "Three."):
                recorder.record(turn)
            closing = asyncio.create_task(recorder.close(EndReason.HUNG_UP, wait_seconds=0))
            await asyncio.wait([closing], timeout=0.3)
            if back_first == "the disk":
                disk.room = math.inf
                await closing
        await closing
    await recover(database, tmp_path, lost_seconds=60)

    conversation = await stored()
    assert (texts(conversation), conversation.end_reason) == (["One.", "Two.", "Three."], "hung_up")
    assert (conversation.errors, list(tmp_path.iterdir())) == ([], [])


@pytest.mark.parametrize("room", [0, math.inf])
async def test_what_neither_postgres_nor_a_full_disk_takes_outlives_its_process(
    database, proxy, session, stored, tmp_path, monkeypatch, room
):
    """`room` is the disk's when the session begins. Later, only blocks that a file has can be written."""

    def write(descriptor, data):
        if not room and os.lseek(descriptor, 0, os.SEEK_CUR) + len(data) > os.fstat(descriptor).st_size:
            raise OSError(errno.ENOSPC, "No space left on device")
        return os.write(descriptor, data)

    (folder := tmp_path / "spool").mkdir()
    recovering = asyncio.create_task(recovery.keep_recovering(database, folder, lost_seconds=60))
    await eventually(lambda: list(tmp_path.glob("spool-reserve/[0-9]")))
    recovering.cancel()
    monkeypatch.setattr("knowledge.journal.spool.os", SimpleNamespace(**vars(os) | {"write": write}))
    monkeypatch.setattr("knowledge.journal.recorder._LAST_COPY_SECONDS", 0.1)
    async with Database(proxy.url) as away:
        with proxy.down():
            recorder = Recorder(
                away, session, folder, spool_bytes=2**20, heartbeat_seconds=60, daily_tokens=1000
            )
            recorder.record(*turns("One."))
            room = 0
            recorder.record(*turns("Two."))
            await recorder.close(EndReason.HUNG_UP, wait_seconds=0)
    await recover(database, folder, lost_seconds=60)

    conversation = await stored()
    assert (texts(conversation), conversation.end_reason) == (["One.", "Two."], "hung_up")
    assert conversation.errors == []
    assert not any(b"One." in path.read_bytes() for path in tmp_path.glob("spool*/*"))


@pytest.mark.slow
async def test_the_time_for_which_postgres_could_not_be_reached_is_no_sessions_silence(
    database, session, proxy, stored, tmp_path, monkeypatch
):
    async def is_lost():
        return (await stored()).end_reason == "lost"

    monkeypatch.setattr(recovery, "_EVERY_SECONDS", 0.05)
    async with Database(proxy.url) as away:
        with proxy.down():
            recovering = asyncio.create_task(recovery.keep_recovering(away, tmp_path, lost_seconds=2))
            async with database.account(session.account_id) as scope:
                await scope.run("sessions.heartbeat", session.id)
            await asyncio.sleep(2.1)
            back = time.monotonic()
        await eventually(is_lost)
        recovering.cancel()

    assert time.monotonic() - back > 1
