import pytest

from voice_agent.conversation.trial_transfers import wanted


@pytest.mark.parametrize(
    ("language", "said", "name"),
    [
        ("en", "Could you put me through, please?", "Sam"),
        ("en", "I'd like to speak to a real person.", "Sam"),
        ("en", "Can I talk to the front desk?", "front desk"),
        ("en", "Transfer me to the front desk.", "front desk"),
        ("en", "Is Sam there?", "Sam"),
        ("de", "Kann ich bitte Sam sprechen?", "Sam"),
        ("de", "Können Sie mich bitte verbinden?", "Sam"),
        ("en", "When are you open?", None),
        ("en", "Sam ordered a cake.", None),
        ("en", "I don't want to speak to Sam.", None),
        ("en", "Can I talk to Samantha?", None),
        ("de", "Bitte verbinden Sie mich nicht.", None),
    ],
)
def test_a_caller_who_asks_for_someone_gets_that_list_or_the_first(language, said, name):
    assert wanted(said, ["Sam", "front desk"], language) == name
