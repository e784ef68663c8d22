from livekit.agents import llm

from voice_agent.conversation.context_window import Window

PROMPT = llm.ChatMessage(role="system", content=["The prompt. " * 200])


def turn(number):
    ids = {"call_id": f"call {number}", "name": "look"}
    return [
        llm.ChatMessage(role="system", content=[f"Recalled for {number}."]),
        llm.ChatMessage(role="user", content=[f"Question {number}?"]),
        llm.FunctionCall(**ids, arguments="{}"),
        llm.FunctionCallOutput(**ids, output="x" * 60, is_error=False),
        llm.ChatMessage(role="assistant", content=[f"Answer {number}."]),
    ]


def test_a_long_call_shows_whole_latest_turns_within_the_bound_and_seldom_changes_its_opening():
    window, history, shown = Window(1000), [], []
    for number in range(60):
        history += turn(number)
        shown.append(window.fitted(llm.ChatContext([PROMPT, *history])).items)
        prompt, *rest = shown[-1]
        assert prompt is PROMPT
        assert rest == history[-len(rest) :]
        assert len(rest) in range(5, 55, 5)

    assert len({items[1].id for items in shown}) <= 11


def test_the_latest_turn_is_shown_however_long_it_is():
    latest = turn(2)
    assert Window(10).fitted(llm.ChatContext([PROMPT, *turn(1), *latest])).items == [PROMPT, *latest]
