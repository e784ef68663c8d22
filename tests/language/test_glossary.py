import pytest

from voice_agent.language import glossary
from voice_agent.language.noise import is_hallucinated

TERMS = ["Niamh Okafor", "Kubernetes", "Zoë"]


def test_a_prompt_gives_its_terms_back_and_another_gives_none():
    assert glossary.terms_in(glossary.as_prompt(TERMS)) == TERMS
    assert glossary.terms_in("A talk about Kubernetes.") == []


@pytest.mark.parametrize(
    ("text", "alike"),
    [("Ring Mrs. Oak afore.", ["Niamh Okafor"]), ("Is Kubernetes up?", []), ("Turn the lights down.", [])],
)
def test_only_terms_that_were_nearly_heard_are_tried(text, alike):
    assert glossary.misheard(text, TERMS) == alike


@pytest.mark.parametrize(
    ("after", "taken"),
    [
        ("Ring Mrs. Okafor now.", True),
        ("Bring Mrs. Okafor now.", False),
        ("Ring Mrs. Niamh now.", False),
        ("Okafor.", False),
    ],
)
def test_a_second_reading_may_change_nothing_but_the_term(after, taken):
    assert glossary.only_adds(TERMS, "Ring Mrs. Oak afore now.", after) is taken


def test_noise_does_not_become_the_terms_but_a_clearly_spoken_name_is_heard():
    assert is_hallucinated("Niamh Okafor.", 0.6, 0.1, TERMS)
    assert is_hallucinated(glossary.as_prompt(TERMS), 2, 2, TERMS)
    assert not is_hallucinated("Niamh Okafor.", 0.8, 0.7, TERMS)
