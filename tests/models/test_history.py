from hypothesis import given
from hypothesis import strategies as st
from livekit.agents import llm

from tests.rig import contract
from voice_agent.models.llm import history

KINDS = ("system", "user", "assistant", "empty", "call", "two calls", "call without result")


def conversation(kinds):
    items = [llm.ChatMessage(role="system", content=["Prompt."])]
    for place, kind in enumerate(kinds):
        if "call" not in kind:
            role, text = ("assistant", " ") if kind == "empty" else (kind, f"Text {place}.")
            items.append(llm.ChatMessage(role=role, content=[text]))
            continue
        ids = [f"c{place}_{number}" for number in range(2 if kind == "two calls" else 1)]
        items += [
            llm.FunctionCall(id=f"r{place}/{one}", call_id=one, name="tool", arguments="{}") for one in ids
        ]
        if kind != "call without result":
            items += [
                llm.FunctionCallOutput(call_id=one, output=f"Text {place}.", is_error=False) for one in ids
            ]
    return llm.ChatContext(items)


def as_sent(kinds):
    return history.as_context(history.alternating(conversation(kinds))).to_provider_format("openai")[0]


@given(st.lists(st.sampled_from(KINDS), max_size=12))
def test_any_history_is_taken_by_the_strictest_template_with_every_text_in_its_order(kinds):
    messages = as_sent(kinds)

    contract.check_chat({"model": "m", "stream": True, "messages": messages})
    sent = " ".join(message.get("content", "") for message in messages)
    places = [
        sent.index(f"Text {at}.")
        for at, kind in enumerate(kinds)
        if kind not in ("empty", "call without result")
    ]
    assert places == sorted(places)


def test_a_calls_opening_and_what_was_recalled_become_turns_of_their_own_side():
    assert [
        (one["role"], one["content"]) for one in as_sent(["assistant", "assistant", "system", "user"])
    ] == [
        ("system", "Prompt."),
        ("user", "[The conversation begins.]"),
        ("assistant", "Text 0.\n\nText 1."),
        ("user", "<context>\nText 2.\n</context>\n\nText 3."),
    ]


def test_what_is_recalled_for_a_first_turn_leaves_the_prompt_as_providers_have_cached_it():
    assert [one["content"] for one in as_sent(["system", "user"])] == [
        "Prompt.",
        "<context>\nText 0.\n</context>\n\nText 1.",
    ]


def test_calls_of_one_reply_stay_together():
    assert [len(one.get("tool_calls", ())) for one in as_sent(["user", "two calls", "call"])] == [
        0,
        0,
        2,
        0,
        0,
        1,
        0,
    ]
