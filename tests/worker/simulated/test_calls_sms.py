"""Whether a caller is offered an SMS, and gets one."""

from uuid import uuid4

import pytest

from knowledge import notifications
from tests.rig.models import Calls
from tests.rig.phone import ANN, phone_of
from voice_agent.language.sms_phrases import sms_phrases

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
