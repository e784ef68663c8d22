"""Looks at everything that the product keeps or holds."""

import asyncio
import contextlib
import math
import re
import time
from collections import Counter

from benchmarks.chaos import outcomes
from benchmarks.chaos.installation import LOST_SECONDS
from benchmarks.chaos.record import StoredSession
from benchmarks.chaos.speech import MARKER, number_in
from tests.rig.tools import everything_stored
from voice_agent.calendars.appointments import HOLD_SECONDS
from voice_agent.calendars.upkeep import FOLLOW_SECONDS

# A slot that a dead process held is the last to be freed.
_SETTLE_SECONDS = HOLD_SECONDS + FOLLOW_SECONDS + LOST_SECONDS
_IN_BYTES = re.compile(MARKER.pattern.encode())


def search(folder, found):
    """Adds the files in which each marker stands."""
    for path in folder.rglob("*"):
        with contextlib.suppress(OSError):
            for marker in set(_IN_BYTES.findall(path.read_bytes())):
                found.setdefault(marker.decode(), set()).add(f"{folder.name}/{path.relative_to(folder)}")


async def keep_searching(installation, evidence):
    """A spool or a temporary file is gone by the end."""
    while True:
        for machine in installation.machines:
            search(machine.spool, evidence.traces)
            search(machine.temporary, evidence.traces)
        await asyncio.sleep(0.25)


async def gather(installation, played):
    """Once all is at rest, or has had its time."""
    evidence, deadline = played.evidence, time.monotonic() + _SETTLE_SECONDS
    while True:
        evidence.runs = await _runs(installation)
        evidence.open_sessions = await _open_sessions(installation)
        evidence.held_slots = await _held_slots(installation)
        working = any(
            {"queued", "running"} & {*evidence.runs.get(task.marker, ["queued"])} for task in played.tasks
        )
        working = working or await _errands_in_hand(installation)
        if not (working or evidence.open_sessions or evidence.held_slots) or time.monotonic() > deadline:
            break
        await asyncio.sleep(0.5)
    async with installation.scope() as scope:
        events, mails = await installation.calendar.events(), installation.mail.mails
        evidence.kept = await outcomes.kept_by_caller(scope, events, mails)
    for marker in MARKER.findall(f"{events} {[one.mails for one in evidence.kept.values()]}"):
        evidence.places[marker] = {"a mail or the calendar"}
    sessions = dict(await _fetch(installation, "SELECT number, session_id FROM calls"))
    for one in played.conversations:
        one.session_id = one.session_id or (
            sessions.get(one.caller_id) if one.greeted_at < math.inf else None
        )
    for session_id, end_reason, turns in await _fetch(
        installation,
        "SELECT id, end_reason, ARRAY(SELECT ARRAY[role, text] FROM turns WHERE session_id = s.id) FROM sessions s",
    ):
        evidence.sessions[session_id] = StoredSession(end_reason, [tuple(turn) for turn in turns])
    for marker in MARKER.findall(await everything_stored(installation.database)):
        evidence.places.setdefault(marker, set()).add("the tables")
    servers = installation.folder / "servers"
    for folder in (*installation.folder.glob("machine-*"), servers / "home" / "logs"):
        search(folder, evidence.places)
    for machine in installation.machines:
        search(machine.spool, evidence.places)
    search(servers / "home" / "postgres", evidence.traces)
    ours = {one.number for one in played.conversations} | {number_in(task.marker) for task in played.tasks}
    evidence.effects = Counter(marker for marker in installation.desk.effects if number_in(marker) in ours)


async def _fetch(installation, statement):
    async with installation.database.operator() as scope:
        return await scope.connection.fetch(statement)


async def _errands_in_hand(installation):
    return await _fetch(
        installation,
        "SELECT FROM deliveries WHERE status IN ('waiting', 'sending')"
        " UNION ALL SELECT FROM bookings WHERE status = 'pending' UNION ALL SELECT FROM calendar_removals",
    )


async def _runs(installation):
    runs = {}
    for brief, status in await _fetch(
        installation, "SELECT brief, status FROM runs WHERE kind IN ('manual', 'scheduled')"
    ):
        runs.setdefault(MARKER.search(brief)[0], []).append(status)
    return runs


async def _open_sessions(installation):
    """A call among them also holds a slot of its line."""
    found = await _fetch(installation, "SELECT channel, id FROM sessions WHERE status = 'active'")
    return [f"the {channel} session {session_id} is open" for channel, session_id in found]


async def _held_slots(installation):
    held = []
    for machine in installation.machines:
        if (sessions := (await machine.worker.health()).get("sessions")) != 0:
            held.append(f"a worker counts {sessions} sessions")
        held += [f"process {process.pid} has outlived its worker" for process in machine.left_behind()]
        held += [f"the spool {path.name} is left" for path in machine.spool.glob("*_*")]
    if gateway := installation.gateway:
        held += [f"process {process.pid} has outlived its gateway" for process in gateway.left_behind()]
        held += [
            f"process {process.pid} of the gateway has outlived its call" for process in gateway.in_rooms()
        ]
    picked = await _fetch(installation, "SELECT entrypoint FROM pgqueuer WHERE status = 'picked'")
    return held + [f"a job of the kind {kind} is still in hand" for (kind,) in picked]
