import pytest

from policy.answers import Answer, answer
from policy.read_back import read_back
from policy.tools import Offered, Risk

TOOL = Offered("mail__sendMessage", "mail", "sendMessage", True, Risk.HIGH, False, "1", "")


@pytest.mark.parametrize(
    "said",
    [
        "Yes.",
        "yes please",
        "Yeah, go ahead!",
        "OK",
        "Okay, do it.",
        "Um, yes.",
        "That\u2019s right.",
        "Sure, thanks.",
        "y",
    ],
)
def test_plain_assent_is_a_yes(said):
    assert answer(said) is Answer.YES


@pytest.mark.parametrize(
    "said",
    [
        *("", "...", "Yes?", "Yesterday.", "Thank you.", "Please.", "Maybe.", "I'm not sure.", "Is it okay"),
        *(
            "Yes, but send it to Ann.",
            "Yes, no.",
            "Yes, wait.",
            "Okay, stop.",
            "Yes 2",
            "yes \U0001f644",
            "Yes \u043d\u0435\u0442",
        ),
        *("He said yes.", "Go ahead and cancel it.", "yes " * 50),
    ],
)
def test_anything_else_is_no_yes(said):
    assert answer(said) is Answer.UNCLEAR


@pytest.mark.parametrize(
    "said", ["No.", "Oh, no thanks", "Don't do it.", "No, yes.", "Cancel that", "Not okay."]
)
def test_a_refusal_is_a_no(said):
    assert answer(said) is Answer.NO


def test_a_read_back_holds_every_argument():
    spoken = read_back(
        TOOL, {"to": ["ann", "bob"], "body": "Hi\nthere", "options": {"dry_run": False, "cc": None}}
    )

    assert spoken.text == (
        "I am about to use send Message on mail, with to: ann, bob; body: Hi there; "
        "options: (dry run: off; cc: nothing). Shall I go ahead?"
    )
    assert spoken.was_said_in(spoken.text.removesuffix(" go ahead?"))
    assert not spoken.was_said_in(spoken.text[:60])


@pytest.mark.parametrize("body", ["word " * 200, "pay\u200b ann", "a\u202eb"])
def test_what_cannot_be_read_out_whole_cannot_be_approved_by_a_yes(body):
    spoken = read_back(TOOL, {"body": body})

    assert "voice-agent approval" in spoken.text
    assert not spoken.was_said_in(spoken.text)
