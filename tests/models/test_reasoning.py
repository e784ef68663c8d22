import pytest
from hypothesis import given
from hypothesis import strategies as st

from voice_agent.models.llm.reasoning import LoneTags, ReasoningFilter

REPLIES = {
    "<think>Hm.</think>Nine.": "Nine.",
    "<thinking>Hm, </think> or so.</thinking>\n\nNine.": "Nine.",
    "They ask when.\n</think>\nNine.": "Nine.",
    "Nine.<THOUGHT>Hm.</THOUGHT> Or ten.": "Nine. Or ten.",
    "<reasoning>It never ends": "",
    "3 < 4, and <b>5</b> <think": "3 < 4, and <b>5</b> <think",
}


@pytest.mark.parametrize(("written", "meant"), REPLIES.items())
@given(cuts=st.lists(st.integers(0, 60), max_size=8), hold=st.booleans())
def test_only_the_reply_is_left_however_the_text_is_cut(written, meant, cuts, hold):
    reasoning, text = ReasoningFilter(hold=hold), ""
    for start, end in zip([0, *sorted(cuts)], [*sorted(cuts), None], strict=True):
        more = reasoning.push(written[start:end])
        assert not (hold and reasoning.retracted)
        text, reasoning.retracted = more if reasoning.retracted else text + more, False

    assert text + reasoning.finish() == meant


def test_a_plain_reply_is_passed_on_at_once_and_a_held_one_from_its_closing_tag():
    held = ReasoningFilter(hold=True)

    assert ReasoningFilter(hold=False).push("We open") == "We open"
    assert [held.push(part) for part in ("Hm.", "</think>We", " open")] == ["", "We", " open"]


def test_another_process_knows_a_model_that_has_once_sent_a_lone_tag(tmp_path):
    for sent in (False, True, False):
        LoneTags(tmp_path / "tags").note("odd", sent)
    LoneTags(tmp_path / "tags").note("plain", False)

    assert [LoneTags(tmp_path / "tags").sent_by(model) for model in ("odd", "plain", "new")] == [
        True,
        False,
        None,
    ]
