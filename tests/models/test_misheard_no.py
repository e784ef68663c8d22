import pytest

from voice_agent.language.answers import Answer
from voice_agent.models import intent


@pytest.mark.parametrize("heard", ["Now.", "Down"])
def test_a_misheard_no_declines_consent_and_never_keeps_a_record_from_being_erased(heard):
    assert intent.answer(heard, intent.Question.CONSENT) == (Answer.NO, False)
    assert intent.answer_to_erasing(heard, "en").answer is Answer.UNCLEAR
