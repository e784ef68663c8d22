"""The faults of the gateway, transfers, bookings and notifications."""

import asyncio
import math
import signal
from unittest import mock

from benchmarks.chaos.record import Errand
from benchmarks.chaos.traffic import ERRANDS, THROUGH_GATEWAY, TRANSFERS
from tests.rig.waiting import eventually


async def errands(site, traffic):
    """Stop Postgres at a message's read-back, and SIGKILL the job once it has promised to pass it on."""
    await site.have_machines(1)
    async with traffic.flowing(ERRANDS):
        [call, *_] = await eventually(lambda: _asking(traffic, Errand.MESSAGE))
        job = site.machines[0].worker.jobs()[call.session_id]
        with traffic.fault(refuses=True, stops_tools=True, stops_bookings=True):
            site.postgres().process.send_signal(signal.SIGQUIT)
            await eventually(lambda: min(call.confirmed_at, call.ended_at) < math.inf)
            with traffic.fault(victims=frozenset([call.session_id])):
                job.kill()
            await site.start_postgres()


async def calendar_and_mail(site, traffic):
    """SIGKILL the runner in the middle of a mail, refuse the next mails, and take the calendar down."""
    await site.have_machines(1)
    [machine] = site.machines

    async def kill_the_sender(*_):
        machine.runner.kill_family()
        return "451 Try again later"

    async with traffic.flowing(ERRANDS):
        with traffic.fault(repeats_mail=True, ends_runs_as={"lost"}):
            with mock.patch.object(site.mail, "handle_DATA", kill_the_sender):
                await eventually(lambda: not machine.runner.running)
            site.mail.refusals += ["451 Try again later"] * 2
        with traffic.fault(stops_bookings=True), mock.patch.object(site.calendar, "down", True):
            asked = len(site.calendar.requests)
            await machine.start_runner()
            await eventually(lambda: "REPORT" in site.calendar.requests[asked:])


async def gateway(site, traffic):
    """SIGKILL the gateway with calls on its lines, and start another."""
    await _open(site)
    service = site.gateway.service
    async with traffic.flowing(THROUGH_GATEWAY):
        await eventually(lambda: _on(traffic, "registered"))
        with traffic.fault(cuts_all=True):
            service.signal(signal.SIGKILL)
            await service.exited()
        with traffic.fault(refuses=True):
            await site.gateway.start()
            await site.gateway.ready()


async def far_ends(site, traffic):
    """On the gateway's lines: cut the carriers' tunnel, and SIGKILL the calls' jobs."""
    await _open(site)
    async with traffic.flowing(THROUGH_GATEWAY):
        await eventually(lambda: _on(traffic, "twilio", "telnyx"))
        with traffic.fault(victims=_on(traffic, "twilio", "telnyx"), refuses=True):
            site.gateway.tunnel.cut()
        jobs = await eventually(lambda: _on(traffic, "registered") and site.machines[0].worker.jobs())
        with traffic.fault(victims=frozenset(jobs)):
            for job in jobs.values():
                job.kill()


async def transfers(site, traffic):
    """Put callers through on each of the gateway's lines, and SIGKILL a job while two people talk."""
    await _open(site)

    def put_through():
        return [one for one in traffic.in_progress() if one.confirmed_at < math.inf]

    async with traffic.flowing(TRANSFERS):
        [call, *_] = await eventually(put_through)
        with traffic.fault(victims=frozenset([call.session_id])):
            site.machines[0].worker.jobs()[call.session_id].kill()


ALL = (errands, calendar_and_mail, transfers, far_ends, gateway)


async def _open(site):
    await asyncio.gather(site.have_machines(1), site.open_gateway())


def _asking(traffic, errand):
    """Those who have asked for it, and not said yes yet."""
    return [one for one in traffic.in_progress() if one.errand is errand and one.agreed_at == math.inf]


def _on(traffic, *ways):
    return frozenset(one.session_id for one in traffic.in_progress() if one.way in ways)
