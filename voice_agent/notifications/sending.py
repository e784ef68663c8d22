"""Works off deliveries: one attempt at a time, with longer and longer waits between those that fail."""

import asyncio
import contextlib
import importlib
import logging
from collections import Counter
from datetime import UTC, datetime, timedelta
from typing import NamedTuple
from uuid import UUID

from knowledge import calls, costs, destinations, jobs, lines, notices, notifications, urgency
from knowledge.database import Database, DatabaseAwayError, Scope
from knowledge.destinations import Reach, Service
from knowledge.journal.wrap_up import settle_calls
from knowledge.notifications import Delivery, DeliveryStatus, Event
from policy.caller_sms import SmsMode
from policy.costs import sms_parts
from policy.errors import RefusedError, VoiceAgentError
from voice_agent.notifications import recipients, texts, urgent
from voice_agent.notifications.forms import Form
from voice_agent.notifications.texts import NotSentError, Text
from voice_agent.runtime import addresses
from voice_agent.runtime.settings import Settings

logger = logging.getLogger(__name__)

AT_ONCE = 60
NOTICE = "not_delivered"
# After each attempt that fails. Together they outlast a night.
WAITS = tuple(timedelta(seconds=seconds) for seconds in (5, 30, 120, 600, 1800, 3600, 3 * 3600, 8 * 3600))
# Whoever rings can cause one, and each is paid for.
SMS_A_DAY = 100
# So that a destination that does not answer cannot take every place.
_AT_ONCE_FOR_ONE = 3
_NOTICE_AT_ATTEMPT = 3
_LOOK_AGAIN = timedelta(seconds=2)
# Longer than a send may take.
_LEASE = timedelta(seconds=90)
_STORING_ATTEMPTS = 30
_FINISH_SECONDS = 60


class _Outgoing(NamedTuple):
    form: Form
    reach: Reach
    text: Text
    sms_to: str | None = None


class Sender:
    def __init__(self, database: Database, settings: Settings) -> None:
        self._database = database
        self._settings = settings
        self._in_hand: Counter[UUID] = Counter()

    async def handle(self, job: jobs.Job) -> None:
        assert job.delivery_id
        await self.attempt(job.account_id, job.delivery_id)

    async def attempt(self, account_id: UUID, delivery_id: UUID, *, early: bool = False) -> None:
        """Any number of processes may try at once, and one of them sends. `early` does not wait for a first one."""
        with contextlib.ExitStack() as places:
            async with self._database.account(account_id) as scope:
                wait = await notifications.hold(scope, delivery_id)
                if wait is None or not (delivery := await notifications.get(scope, delivery_id)):
                    return
                if early and not delivery.attempts:
                    wait = timedelta()
                elif await texts.awaits_intake(scope, delivery):
                    wait = wait or _LOOK_AGAIN
                place = delivery.destination_id or account_id
                if wait or self._in_hand[place] >= _AT_ONCE_FOR_ONE:
                    await notifications.enqueue(scope, delivery_id, wait or _LOOK_AGAIN)
                    return
                # Before the next wait, or others would find the same place free.
                self._in_hand[place] += 1
                places.callback(self._in_hand.subtract, [place])
                await notifications.begin_attempt(scope, delivery_id, _LEASE)
            status, error = await self._send(account_id, delivery)
        # What was sent and not written down would be sent again.
        for _ in range(_STORING_ATTEMPTS):
            with contextlib.suppress(DatabaseAwayError):
                async with self._database.account(account_id) as scope:
                    await _settle(scope, delivery, status, error)
                return
            await asyncio.sleep(_LOOK_AGAIN.total_seconds())
        raise DatabaseAwayError("What became of a notification could not be stored.")

    async def _send(
        self, account_id: UUID, delivery: Delivery
    ) -> tuple[DeliveryStatus, VoiceAgentError | None]:
        try:
            # In a thread, since Apprise takes long to import, and before the text is read, so that it is fresh.
            await asyncio.to_thread(importlib.import_module, f"{__package__}.transport")
            from voice_agent.notifications import plugins, transport  # noqa: PLC0415

            if delivery.event is Event.MESSAGE:
                # If it is urgent, that notification takes this one's place.
                await urgent.settle(self._database, account_id)
            async with self._database.account(account_id) as scope:
                read = self._for_owner if delivery.destination_id else self._for_caller
                if not (outgoing := await read(scope, delivery)):
                    return DeliveryStatus.DROPPED, None
            target = plugins.target_of(outgoing.form, self._settings, outgoing.sms_to)
            await transport.send(target, outgoing.reach, outgoing.text)
        except VoiceAgentError as error:
            return DeliveryStatus.FAILED, error
        except Exception as error:
            logger.exception("Delivery %s failed", delivery.id)
            cause = f"It could not be sent ({type(error).__name__}). The runner's log has more."
            return DeliveryStatus.FAILED, NotSentError(cause, may_have_arrived=True)
        if target.service is Service.SMS:
            with contextlib.suppress(DatabaseAwayError):
                async with self._database.account(account_id) as scope:
                    await costs.add_sms(scope, sms_parts(transport.sms_body(outgoing.text)))
        return DeliveryStatus.SENT, None

    async def _for_owner(self, scope: Scope, delivery: Delivery) -> _Outgoing | None:
        assert delivery.destination_id
        destination = await destinations.find(scope, delivery.destination_id)
        if delivery.event in urgent.EVENTS:
            text = await urgent.text_of(scope, delivery, destination, addresses.console_url(self._settings))
        else:
            text = await texts.for_owner(scope, delivery, destination)
        if not text or await urgency.says_the_same(scope, delivery.id):
            return None
        is_sms = destination.service is Service.SMS
        if is_sms and await notifications.sent_in_a_day(scope, destination.id) >= SMS_A_DAY:
            raise RefusedError(
                f"It has had its {SMS_A_DAY} SMS in 24 hours.", "Add a destination of another kind."
            )
        form = await recipients.form_of(scope, addresses.vault(self._settings), destination)
        return _Outgoing(form, destination.reach, text)

    async def _for_caller(self, scope: Scope, delivery: Delivery) -> _Outgoing | None:
        assert delivery.session_id
        if delivery.status is DeliveryStatus.SENDING:
            raise NotSentError("The runner stopped while sending it.", may_have_arrived=True)
        call = await calls.get(scope, delivery.session_id)
        line = await lines.get(scope, call.line_id)
        text = await texts.for_caller(scope, delivery, call, line)
        if not (text and call.number) or line.options.caller_sms.mode is SmsMode.OFF:
            return None
        form = await recipients.form_for_caller(scope, addresses.vault(self._settings), line, call.number)
        return _Outgoing(form, Reach.PUBLIC, text, call.number)

    async def finish_call(self, account_id: UUID, session_id: UUID) -> list[Delivery]:
        """Gives each of a call's deliveries its first attempt, for a command that is about to stop the runner."""
        await settle_calls(self._database)
        await urgent.settle(self._database, account_id)
        found: list[Delivery] = []
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(_FINISH_SECONDS):
                while True:
                    async with self._database.account(account_id) as scope:
                        found = await notifications.recent(scope, session_id=session_id)
                    fresh = [
                        one for one in found if one.status is DeliveryStatus.WAITING and not one.attempts
                    ]
                    if not fresh and all(one.status is not DeliveryStatus.SENDING for one in found):
                        break
                    await asyncio.gather(*(self.attempt(account_id, one.id, early=True) for one in fresh))
                    await asyncio.sleep(0.2)
        return found


async def look(database: Database) -> None:
    async with database.operator() as scope:
        await notifications.start_digests(scope)


async def forget_old(database: Database) -> None:
    async with database.operator() as scope:
        await notifications.forget_old(scope)


async def _settle(
    scope: Scope, delivery: Delivery, status: DeliveryStatus, error: VoiceAgentError | None
) -> None:
    """`delivery` is as it was before this attempt."""
    wait = _wait_after(delivery, error) if error else None
    problem = str(error) if error else None
    await notifications.settle(
        scope,
        delivery.id,
        DeliveryStatus.WAITING if wait else status,
        problem,
        wait or timedelta(),
    )
    if wait:
        await notifications.enqueue(scope, delivery.id, wait)
    if (
        error
        and delivery.event is not Event.TEST
        and (not wait or delivery.attempts + 1 == _NOTICE_AT_ATTEMPT)
    ):
        what = f"A notification to {delivery.destination}" if delivery.destination else "An SMS to a caller"
        # One a day, or the notice that fails to reach the same destination would cause the next.
        subject = f"{delivery.destination_id} {datetime.now(UTC):%F}"
        await notices.post(
            scope, NOTICE, subject, f"{what} was not sent. {problem} See `voice-agent notify log`."
        )


def _wait_after(delivery: Delivery, error: VoiceAgentError) -> timedelta | None:
    """An owner would rather hear twice than never. A caller's SMS is worth little later, and is paid for."""
    waits = () if delivery.event is Event.TEST or isinstance(error, RefusedError) else WAITS
    if not delivery.destination_id:
        waits = () if isinstance(error, NotSentError) and error.may_have_arrived else waits[:3]
    return waits[delivery.attempts] if delivery.attempts < len(waits) else None
