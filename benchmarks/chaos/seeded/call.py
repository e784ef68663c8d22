"""One seed's call: an account of its own, its caller, and its faults."""

import asyncio
import contextvars
import time

from benchmarks.chaos.seeded.caller import Caller
from benchmarks.chaos.seeded.jobs import Postgres
from benchmarks.chaos.seeded.plan import Trouble
from benchmarks.chaos.seeded.servers import Models
from knowledge import lines
from policy import hours_text
from policy.hours import Hours
from policy.slots import BookingRules, Service
from tests.rig.fixtures import new_agent
from voice_agent.notifications.forms import Email
from voice_agent.runtime import addresses
from voice_agent.services import calendars, destinations

_HOURS = Hours(weekly=hours_text.weekly("Mon-Sun 9-17"), time_zone="UTC")
_BOOKING = BookingRules(services=(Service(name="Haircut", days_ahead=6),))
_OF_A_MODEL = (Trouble.MODEL_FAILS, Trouble.MODEL_HANGS)
# For a job whose caller has hung up.
_AFTERMATH_SECONDS = 4


class Call:
    def __init__(self, plan, site):
        self.plan, self._site = plan, site
        self.owner, self._user = f"owner{plan.seed}@example.com", f"user{plan.seed}"
        self.postgres, self.models = Postgres(), Models()
        self.jobs, self.struck = [], []
        # Every line that was ever in its spool.
        self.spooled = []
        self.killed_at = None
        self.recogniser_failed = False
        # What the caller or a fault raised. It fails this seed, and the others go on.
        self.errors = []
        self._moves = self._statements = 0
        self._armed, self._tasks = [], []

    async def set_up(self):
        site, plan = self._site, self.plan
        await self.models.__aenter__()
        agent = await new_agent(site.database, self.models, granted=False)
        self.account_id = agent.account_id
        options = lines.Options(consent=plan.consent_mode, hours=_HOURS, booking=_BOOKING)
        sealed = addresses.vault(site.settings).seal(lines.Credentials().model_dump_json())
        async with site.database.account(agent.account_id) as scope:
            self.line = await lines.put(scope, agent.id, f"+1202{2_000_000 + plan.seed}", options, sealed)
        given = site.database, site.settings, agent.account_id
        await destinations.add(*given, Email(to=self.owner, server=site.mail.address), operator=True)
        if plan.has_caldav:
            await calendars.connect(
                *given, "main", site.caldav.add_user(self._user), self._user, "-", operator=True
            )

    async def play(self):
        site = self._site
        self.caller = Caller(self.plan, self.models, addresses.running_livekit(site.settings), self._on_move)
        self._talking = asyncio.create_task(self.caller.converse(site.sip_api, self.line))
        await asyncio.wait([self._talking])
        await self.caller.hang_up()
        await asyncio.sleep(_AFTERMATH_SECONDS)
        self._armed = []
        ended = await asyncio.gather(self._talking, *self._tasks, return_exceptions=True)
        # The caller may be in the middle of a key when the line goes.
        self.errors = [
            one for one in ended if isinstance(one, Exception) and not isinstance(one, ConnectionError)
        ]

    def on_statement(self):
        self._statements += 1
        for fault in [one for one in self._armed if one.statement <= self._statements]:
            self._armed.remove(fault)
            # It is not the job's doing.
            contextvars.Context().run(self._strike, fault)

    def _on_move(self):
        overdue, self._armed, self._statements = self._armed, [], 0
        for fault in overdue:
            self._strike(fault)
        for fault in self.plan.faults:
            if fault.move == self._moves and fault.seconds_later is None:
                self._armed.append(fault)
            elif fault.move == self._moves:
                self._later(fault.seconds_later, self._strike, fault)
        self._moves += 1

    def _later(self, seconds, act, *arguments):
        async def later():
            await asyncio.sleep(seconds)
            act(*arguments)

        self._tasks.append(asyncio.create_task(later()))

    def _strike(self, fault):
        site, caller, until = self._site, self.caller, time.monotonic() + fault.lasts
        self.struck.append(fault.trouble)
        caller.note(
            f"FAULT {fault.trouble} ({fault.lasts} s, {fault.stage}), at statement {self._statements}"
        )
        self.recogniser_failed |= fault.stage == "stt" and fault.trouble in _OF_A_MODEL
        match fault.trouble:
            case Trouble.POSTGRES_REFUSES | Trouble.POSTGRES_STALLS:
                self.postgres.go_away(fault.lasts, stalls=fault.trouble is Trouble.POSTGRES_STALLS)
            case Trouble.COMMIT_UNANSWERED:
                self.postgres.after_next_commit = fault.lasts
            case Trouble.JOB_KILLED:
                self._kill()
            case Trouble.JOB_KILLED_WITHOUT_POSTGRES:
                self.postgres.go_away(fault.lasts + 10)
                self._later(min(fault.lasts, 8), self._kill)
            case Trouble.MODEL_FAILS:
                self.models.failing[fault.stage] = 503
                self._later(fault.lasts, self.models.failing.clear)
            case Trouble.MODEL_HANGS:
                self.models.hanging.add(fault.stage)
                self._later(fault.lasts, self.models.hanging.clear)
            case Trouble.HANG_UP:
                self._talking.cancel()
            case Trouble.WITHDRAWAL_BY_KEY:
                self._tasks.append(asyncio.create_task(caller.press_star()))
            case Trouble.WITHDRAWAL_IN_WORDS:
                caller.wants_to_withdraw = True
            case Trouble.CALDAV_FAILS:
                site.caldav.failing[self._user] = until
            case Trouble.CALDAV_LATE:
                # Just within the product's patience, or past it.
                site.caldav.late[self._user] = until + 2, 4 if fault.statement % 2 else 8
            case Trouble.MAIL_REFUSED:
                site.mail.refusals[self.owner] = 1 + fault.statement % 2
            case Trouble.MAIL_LATE:
                site.mail.late.add(self.owner)
                caller.owed.mail_may_repeat = True

    def _kill(self):
        for job in self.jobs:
            self.killed_at = time.monotonic()
            self.caller.note("(the job is killed)")
            job.kill()
