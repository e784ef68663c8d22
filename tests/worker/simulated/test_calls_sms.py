"""Whether a caller is offered an SMS, and gets one."""

from uuid import uuid4

import pytest

from knowledge import notifications
from policy.caller_sms import SmsMode
from tests.rig.carriers.tunnel import Tunnel
from tests.rig.carriers.twilio import Twilio
from tests.rig.models import Calls
from tests.rig.notifications import Office
from tests.rig.phone import ANN, phone_of
from tests.worker.simulated.test_calls_bookings import BOOK, CANCEL, MOVE, at, salon
from voice_agent.language.sms_phrases import sms_phrases
from voice_agent.notifications.forms import Sms
from voice_agent.services import caller_sms

PHRASES = sms_phrases("en")


async def leaves_a_message(phone, answer=None, caller=ANN):
    """What they were told about an SMS, and how many are on their way."""
    await phone.call(caller)
    await phone.say(
        "Please take a message.", Calls("take_message", {"message": "The plumber comes on Tuesday."})
    )
    await phone.say("Yes.")
    if answer:
        await phone.say(answer)
    told = [line for line in (PHRASES.offer, PHRASES.promised) if line in " ".join(phone.heard)]
    stored = await phone.hang_up()
    assert stored.call.messages
    async with phone.scope() as scope:
        return told, len(await notifications.recent(scope, session_id=stored.session_id))


@pytest.mark.slow
async def test_a_caller_is_asked_and_gets_an_sms_only_after_a_yes_and_within_the_cap(simulation):
    async with phone_of(
        simulation.home, caller_sms={"mode": "ask", "through": uuid4(), "per_number": 1}
    ) as phone:
        assert await leaves_a_message(phone, "No, thank you.") == ([PHRASES.offer], 0)
        assert await leaves_a_message(phone, "Yes, please.") == ([PHRASES.offer, PHRASES.promised], 1)
        assert await leaves_a_message(phone) == ([], 0)


@pytest.mark.slow
async def test_a_line_can_send_one_unasked_but_not_abroad_and_by_default_sends_none(simulation):
    async with phone_of(simulation.home, caller_sms={"mode": "always", "through": uuid4()}) as phone:
        assert await leaves_a_message(phone) == ([PHRASES.promised], 1)
        assert await leaves_a_message(phone, caller="+447400123456") == ([], 0)
        await phone.add_line()
        assert await leaves_a_message(phone) == ([], 0)


@pytest.mark.slow
async def test_a_booking_its_move_and_its_cancellation_each_reach_the_caller_without_consent(
    simulation, tmp_path
):
    async with (
        Twilio(Tunnel(tmp_path)) as twilio,
        salon(simulation, consent="ask", owner_name="Oak Salon") as phone,
    ):
        twilio.add_number(phone.line.number)
        settings = phone.settings.model_copy(update={"twilio_api_url": twilio.api_url})
        office = Office(phone.database, settings, phone.agent)
        form = Sms(to="+12025550111", sender=phone.line.number, account=twilio.account, key=twilio.secret)
        await office.add(form, events=[])
        wanted = caller_sms.SmsChange(SmsMode.ASK, through="sms")
        await caller_sms.change(phone.database, settings, phone.line, wanted, operator=True)

        await phone.call()
        await phone.press("2#")
        await phone.say("This is Ann Smith, I'd like a haircut the day after tomorrow at ten.", BOOK)
        await phone.say("Yes.")
        assert phone.heard[-1].endswith(PHRASES.offer)
        await phone.say("Yes, please.")
        for request, tool in (("Can you move it to half past two?", MOVE), ("I have to cancel.", CANCEL)):
            with simulation.clock.paced():
                await office.send()
            await phone.say(request, tool)
            await phone.say("Yes.")
        assert [" ".join(phone.heard).count(line) for line in (PHRASES.offer, PHRASES.promised)] == [1, 3]
        stored = await phone.hang_up()
        with simulation.clock.paced():
            await office.send()

    reference = stored.call.booking_changes[0].booking.reference
    first, second = PHRASES.written(at(10)), PHRASES.written(at(14, 30))
    assert [
        (to, text.removeprefix("Oak Salon: your appointment (Haircut) ")) for _, to, text in twilio.texts
    ] == [
        (ANN, f"is booked for {first}. Reference: {reference}."),
        (ANN, f"has been moved to {second}. Reference: {reference}."),
        (ANN, f"on {second} has been cancelled."),
    ]
