import pytest

from policy.read_back import read_back
from policy.tools import Offered, Risk

TOOL = Offered("mail__sendMessage", "mail", "sendMessage", True, Risk.HIGH, False, "1", "")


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
