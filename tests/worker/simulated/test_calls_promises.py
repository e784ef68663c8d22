"""A caller never leaves believing that a message was taken when it was not."""

from tests.rig.models import Calls
from tests.rig.phone import phone_of
from tests.rig.waiting import eventually
from voice_agent.conversation.checked_reply import NOTHING
from voice_agent.language.claims import Act
from voice_agent.language.corrections import CORRECTIONS


async def test_a_promised_message_is_taken_even_after_a_goodbye_or_else_the_caller_is_told(simulation):
    promise, message = "I will pass it on.", Calls("take_message", {"message": "The parcel has come."})
    async with phone_of(simulation.home) as phone:
        await phone.call()
        await phone.say("Tell Sam to ring me.", promise, NOTHING)
        await eventually(lambda: CORRECTIONS["English"][Act.PASS_ON] in " ".join(phone.heard))
        await phone.say(
            "Tell Sam that the parcel has come. Bye.", Calls("end_conversation"), promise, message
        )
        await eventually(lambda: any("The parcel has come." in line for line in phone.heard))
        await phone.say("Yes.")
        stored = await phone.hang_up()

    assert stored.call.messages == ["The parcel has come."]
    assert phone.models.chats[1]["tool_choice"]["function"] == {"name": "take_message"}
    assert " ".join(phone.heard).count("I must correct") == 1
