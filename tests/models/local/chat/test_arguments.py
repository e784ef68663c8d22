import pytest

from voice_agent.models.local.chat.arguments import is_cued, may_be_meant, settled, worth_asking
from voice_agent.models.local.chat.request import Function

STRICT = Function(
    name="get_time", parameters={"properties": {"zone": {"type": ["string", "null"]}}, "required": ["zone"]}
)


def test_the_model_is_asked_for_an_optional_argument_only_when_more_was_said():
    assert not worth_asking(STRICT, "What time is it now?")
    assert worth_asking(STRICT, "What time is it in Lima?")


def test_an_optional_argument_that_nobody_said_is_dropped():
    assert settled(STRICT, "The time, dear?", {"zone": "Europe/Paris"}) == {"zone": None}
    assert settled(STRICT, "The time in Lima?", {"zone": "America/Lima"}) == {"zone": "America/Lima"}


def test_needed_text_that_was_made_up_is_replaced_by_what_was_said():
    schema = {"properties": {"text": {"type": "string"}}, "required": ["text"]}
    remember = Function(name="remember", parameters=schema)

    for proposed, kept in (("Hello, are you there?", "My dog is Rex."), ("The dog is Rex", "The dog is Rex")):
        assert settled(remember, "Please remember that my dog is Rex.", {"text": proposed}) == {"text": kept}


def test_a_tool_that_changes_memories_is_meant_only_if_its_verb_was_said():
    forget = Function(name="forget_memory")

    assert [may_be_meant(forget, said) for said in ("For is my dentist?", "Forget my dentist.")] == [
        False,
        True,
    ]
    assert may_be_meant(STRICT, "Is it late?")


@pytest.mark.parametrize(
    ("name", "said", "cued"),
    [
        ("get_time", "Is it Friday yet?", True),
        ("get_time", "Who is my dentist?", False),
        ("end_conversation", "Auf Wiederhören.", True),
        ("end_conversation", "My friend is tall.", False),
        ("a_tool_of_the_owners", "Anything.", True),
    ],
)
def test_a_built_in_tool_needs_a_cue_and_no_other_does(name, said, cued):
    assert is_cued(Function(name=name), said) is cued


@pytest.mark.parametrize(
    "said", ["¿Qué hora es?", "Quelle heure est-il ?", "Che ore sono?", "Que horas são?", "Hoe laat is het?"]
)
def test_a_tool_is_cued_in_every_language(said):
    assert [is_cued(Function(name=name), said) for name in ("get_time", "end_conversation")] == [True, False]
