from voice_agent.models.local.chat.history import as_dialogue, fit
from voice_agent.models.local.chat.request import Message

RULES = Message(role="system", content="Rules.")
CALL = Message(role="assistant", tool_calls=[{"id": "1", "function": {"name": "clock"}}])


def turns(count):
    return [Message(role=role, content=str(turn)) for turn in range(count) for role in ("user", "assistant")]


def test_old_turns_are_dropped_rarely_and_the_instructions_never():
    cuts = set()
    for count in range(1, 101):
        messages = [RULES, *turns(count)][:-1]
        kept = fit(messages, [10] * len(messages), 500)
        assert len(kept) <= 50
        assert (kept[0], kept[1].role, kept[-1]) == (RULES, "user", messages[-1])
        cuts.add(kept[1].content)
    assert len(cuts) <= 5


def test_a_tool_result_too_long_for_the_context_loses_its_end():
    messages = [RULES, turns(1)[0], CALL, Message(role="tool", tool_call_id="1", content="x" * 4000)]
    *before, result = fit(messages, [10, 10, 10, 1000], 530)
    assert before == messages[:3]
    assert 1000 < len(result.content) < 2000


def test_notes_and_tool_results_go_in_front_of_what_the_user_said():
    messages = [
        RULES,
        Message(role="assistant", content="Hi."),
        Message(role="system", content="Note."),
        Message(role="user", content="When?"),
        CALL,
        Message(role="tool", tool_call_id="1", content="Noon."),
    ]
    plain = as_dialogue(messages, keep_tools=False)
    assert [message.role for message in plain] == ["system", "user", "assistant", "user"]
    assert plain[-1].content == "Note.\n\nResult of clock: Noon.\n\nWhen?"
    assert as_dialogue(messages, keep_tools=True)[-2:] == messages[-2:]
