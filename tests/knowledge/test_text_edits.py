import pytest

from knowledge.text_edits import replaced, reverted
from policy.errors import InvalidInputError


def test_words_are_replaced_however_they_are_wrapped_and_taken_literally():
    assert replaced("Be warm\nand (brief).", "warm and (brief)", r"dry \1") == r"Be dry \1."
    assert replaced("- milk\n- eggs\n- tea", "- eggs", "") == "- milk\n- tea"


@pytest.mark.parametrize(("old", "told"), [("tea", "2 times"), ("milk", "not in the text"), ("", "empty")])
def test_an_edit_that_names_no_single_place_is_refused(old, told):
    with pytest.raises(InvalidInputError, match=told):
        replaced("tea, more tea", old, "")


def test_a_change_is_reverted_unless_later_work_is_on_or_beside_it():
    assert reverted("a\nb\nc", "a\nnew\nb\nc", "a\nnew\nb\nc\nlater") == "a\nb\nc\nlater"
    assert reverted("a\nb", "a\nnew\nb", "a\nnewer\nb") is None
    assert reverted("a\nb", "a\nnew\nb", "a\nnew\nand so\nb") is None
