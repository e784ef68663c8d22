import json
from types import SimpleNamespace

import pytest
from livekit.agents import llm

from voice_agent.conversation import trial_messages
from voice_agent.language.phrases import ENGLISH
from voice_agent.tools.entrypoint_tools import AMEND_MESSAGE, TAKE_MESSAGE

CALL_IN = SimpleNamespace(phrases=ENGLISH, gate=SimpleNamespace(offers=lambda name: name == TAKE_MESSAGE))


def step(asked, said, *between):
    items = [llm.ChatMessage(role="assistant", content=[asked]), *between]
    delta = trial_messages.step(CALL_IN, [*items, llm.ChatMessage(role="user", content=[said])])
    return delta and (delta.text or json.loads(delta.calls[0].arguments)["message"])


@pytest.mark.parametrize(
    ("asked", "said"),
    [
        (ENGLISH.how_can_i_help, "Can she call me back about the boiler?"),
        (ENGLISH.how_can_i_help, "Please tell him that I am late."),
        (ENGLISH.how_can_i_help, "412 555-0143"),
        (ENGLISH.which_message, "I can't make it tomorrow."),
        (ENGLISH.transfer_failed, "The boiler is broken."),
    ],
)
def test_the_callers_own_words_become_the_message(asked, said):
    assert step(asked, said) == said


def test_a_wish_to_leave_a_message_is_asked_about_and_other_talk_is_for_the_model():
    assert step(ENGLISH.how_can_i_help, "I'd like to leave a message.") == ENGLISH.which_message
    assert step(ENGLISH.how_can_i_help, "Then I'm leaving a message.") == ENGLISH.which_message
    assert step(ENGLISH.message_not_taken, "Yes, please.") == ENGLISH.which_message
    assert step(ENGLISH.message_not_taken, "No, thanks.") is None
    assert step(ENGLISH.how_can_i_help, "When do you open?") is None


def test_a_correction_does_not_take_the_place_of_its_message():
    result = llm.FunctionCallOutput(call_id="1", name=TAKE_MESSAGE, output=AMEND_MESSAGE, is_error=True)
    assert step(ENGLISH.message_again, "No, tell her it's Tuesday.", result) is None
