"""Some seeds at once, with one virtual clock, one database and the real runner. Its process is not used again."""

import asyncio
import contextlib
import gc
import itertools
import logging
import re
import time
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace
from unittest import mock

import asyncpg
from livekit import local_inference, rtc

from benchmarks.chaos import outcomes
from benchmarks.chaos.seeded import backends, checks, jobs, postgres_clock
from benchmarks.chaos.seeded.call import Call
from benchmarks.chaos.seeded.plan import MARKER, plan_of
from benchmarks.chaos.seeded.servers import CalDav, Loudness, Mail, SteadyGain
from knowledge.database import Database
from tests.rig.carriers.stand_in import NOWHERE
from tests.rig.fake_livekit.server import FakeLiveKit
from tests.rig.home import UsedHome
from tests.rig.tools import everything_stored
from tests.rig.virtual_clock import VirtualClock
from voice_agent.conversation import invitation
from voice_agent.conversation.sip_api import sip_api
from voice_agent.runs import runner
from voice_agent.runtime import logs

_SETTLE_SECONDS = 600
# So that some sixty calls share the runner's polling, and the later ones find connections that are warm.
_SECONDS_BETWEEN_CALLS = 0.4
_OBJECTS_BETWEEN_COLLECTIONS = 200_000
_IN_HAND = """
    SELECT FROM sessions WHERE status = 'active'
    UNION ALL SELECT FROM calls WHERE NOT wrapped_up
    UNION ALL SELECT FROM deliveries WHERE status IN ('waiting', 'sending')
    UNION ALL SELECT FROM bookings WHERE held_until IS NOT NULL
    UNION ALL SELECT FROM calendar_removals
    UNION ALL SELECT FROM pgqueuer WHERE entrypoint = 'after_call' AND status <> 'failed'
"""


def play(url, folder, seeds):
    """A result for each seed. The loop is left as it is, since closing it would wake the killed jobs."""
    gc.freeze()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    loop, exits = asyncio.new_event_loop(), contextlib.AsyncExitStack()
    play.left_open = loop, exits
    return loop.run_until_complete(_play(url, folder, seeds, exits))


async def _play(url, folder, seeds, exits):
    site, by_id = await _site(url, folder, exits), {}
    exits.enter_context(backends.kept_warm())
    exits.enter_context(jobs.kept_apart(by_id, site.clock))
    working = asyncio.create_task(runner.work(site.runners_database, site.settings, asyncio.Event()))

    async def play_one(place, call):
        await asyncio.sleep(place * _SECONDS_BETWEEN_CALLS)
        await call.set_up()
        by_id[str(call.line.id)] = by_id[str(call.account_id)] = call
        await call.play()

    calls = [Call(plan_of(seed), site) for seed in seeds]
    await asyncio.gather(*itertools.starmap(play_one, enumerate(calls)))
    await _settle(site)
    if working.done():
        working.result()
    found = await _evidence(site, folder)
    return [_result(call, found) for call in calls]


async def _site(url, folder, exits):
    folder.mkdir()
    logging.basicConfig(filename=folder / "product.log", level=logging.WARNING, force=True)
    logging.getLogger("voice_agent").setLevel(logging.DEBUG)
    logging.getLogger("knowledge").setLevel(logging.DEBUG)
    logs.guard_handlers()
    exits.enter_context(mock.patch.object(local_inference, "VAD", Loudness))
    exits.enter_context(mock.patch.object(rtc, "AudioProcessingModule", SteadyGain))
    clock = exits.enter_context(VirtualClock())
    # So that a seed means the same at any hour, and no batch runs past midnight.
    now = datetime.now(UTC)
    await asyncio.sleep((now.replace(hour=10, minute=0, second=0) + timedelta(days=1) - now).total_seconds())
    ticker = await asyncpg.connect(url)
    await postgres_clock.tick(ticker)
    ticking = asyncio.create_task(postgres_clock.keep_ticking(ticker))
    database = await exits.enter_async_context(Database(url, connections=3))
    livekit = await exits.enter_async_context(FakeLiveKit(await invitation.dispatch_name(database)))
    settings = livekit.settings = UsedHome(
        folder / "machine",
        DATABASE_URL=url,
        LIVEKIT_URL=livekit.url,
        LIVEKIT_API_KEY=livekit.key,
        LIVEKIT_API_SECRET=livekit.secret,
        VOICE_AGENT_TWILIO_API_URL=NOWHERE,
        VOICE_AGENT_TELNYX_API_URL=NOWHERE,
    ).settings
    caldav, mail = CalDav(folder / "calendars"), Mail(clock)
    await asyncio.gather(caldav.start(), mail.start())
    return SimpleNamespace(
        clock=clock,
        ticking=ticking,
        database=database,
        runners_database=await exits.enter_async_context(Database(url, runner.CONNECTIONS)),
        settings=settings,
        sip_api=await exits.enter_async_context(sip_api(database, settings)),
        caldav=caldav,
        mail=mail,
    )


async def _settle(site):
    deadline = time.monotonic() + _SETTLE_SECONDS
    while time.monotonic() < deadline:
        async with site.database.operator() as scope:
            if not (await scope.connection.fetch(_IN_HAND) or any(site.settings.home.spool.glob("*.jsonl"))):
                return
        await asyncio.sleep(2)


async def _evidence(site, folder):
    async with site.database.operator() as scope:
        kept = await outcomes.kept_by_caller(scope, site.caldav.events(), site.mail.mails)
        turns = await scope.connection.fetch(
            "SELECT number, count(*) FROM turns JOIN calls USING (session_id) GROUP BY 1"
        )
        still_open = await scope.connection.fetch(
            "SELECT number FROM calls JOIN sessions ON id = session_id WHERE status = 'active'"
        )
        not_understood = await scope.connection.fetch(
            "SELECT number FROM calls WHERE withdrawal_method = 'not_understood'"
        )
    texts = {
        "the tables": await everything_stored(site.database),
        "a mail": " ".join(
            f"{mail['Subject']} {mail.get_body(('plain',)).get_content()}" for mail in site.mail.mails
        ),
        "a log, a spool or the calendar": " ".join(
            file.read_text(errors="replace")
            for file in folder.rglob("*")
            if file.is_file() and file.suffix != ".pcm"
        ),
    }
    return SimpleNamespace(
        kept=kept,
        turns=dict(turns),
        open_sessions={number for (number,) in still_open},
        not_understood={number for (number,) in not_understood},
        places={place: set(re.findall(MARKER, text.lower())) for place, text in texts.items()},
    )


def _result(call, found):
    caller, kept = call.caller, found.kept[call.plan.caller_id]
    private = checks.is_private(call, found)
    return {
        "seed": call.plan.seed,
        "struck": call.struck,
        "wrong": checks.wrong_with(call, found),
        "counts": {
            "private": int(private and bool(caller.markers)),
            "findable": len(caller.markers & found.places["the tables"]),
            "answered": 0 if private or caller.withdrew else len(caller.answered_markers),
            "messages": len(kept.messages),
            "bookings": len(kept.bookings),
            "doubts": caller.doubts,
            "mails": len(kept.mails),
            "items": len(kept.items),
        },
        "script": caller.script,
    }
