import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from livekit.agents.voice.transcription.filters import filter_markdown

from tests.rig.fixtures import run
from voice_agent.conversation.clauses import FirstClause, without_markdown


async def pieces_of(parts, ended=True):
    stream = FirstClause().stream()
    for part in parts:
        stream.push_text(part)
    if ended:
        stream.end_input()
    await stream.aclose()
    return [piece.token async for piece in stream]


async def test_the_first_clause_is_passed_on_before_its_sentence_is_complete():
    assert await pieces_of(["I can ", "do that", ","], ended=False) == ["I can do that,"]


@pytest.mark.parametrize(
    "pieces",
    [
        ["I can do that,", " and then, if you like, I will call.", " Is that all, or is there more?"],
        ["Yes, it is on the shelf,", " by the door."],
        ["The bill comes to 1,200 euros at 10:30 today."],
        ["Your dentist is Dr. Patel of Elm Street.", " He is in, as ever, on Mondays."],
    ],
)
async def test_only_the_first_clause_stands_alone_and_no_number_or_title_is_cut(pieces):
    assert await pieces_of("".join(pieces)) == pieces


@given(
    st.lists(
        st.sampled_from(
            ["Well", " then", ",", ".", " ", "\n", " Dr", "?", " 1", "0", "好\uff0c", " a longer part"]
        )
    )
)
def test_no_word_is_lost_or_joined_to_another(parts):
    spoken = "".join(run(pieces_of(parts)))
    assert "".join(spoken.split()) == "".join("".join(parts).split())
    assert len(spoken.split()) >= len("".join(parts).split())


@pytest.mark.parametrize("alone", [True, False])
@pytest.mark.parametrize(
    "text", ["The total for today is 12.50 in all.", "Ihr Termin ist schon am 3. März um acht."]
)
async def test_a_full_stop_inside_a_figure_ends_no_sentence(text, alone):
    stream = FirstClause(alone=alone).stream()
    for character in text:
        stream.push_text(character)
    stream.end_input()
    assert [piece.token async for piece in stream] == [text]


@pytest.mark.parametrize(
    "text",
    [
        '"Well," she said; why?',
        "**Yes,** it is 1,200.",
        "- one,\n- *two, three*",
        "See [a, b](http://x/?y), then.",
    ],
)
async def test_letting_a_clauses_last_mark_through_changes_nothing_that_is_said(text):
    async def filtered(by):
        async def letters():
            for letter in text:
                yield letter

        return "".join([part async for part in by(letters())])

    assert await filtered(without_markdown) == await filtered(filter_markdown)


async def test_a_slow_models_first_phrases_are_passed_on_and_then_its_sentences():
    text = "You left your car on the third level of the station with the others in the row at the back."
    text += " It is there for now."
    stream = FirstClause(slow=True).stream()
    for word in re.findall(r"\s?\S+", text):
        stream.push_text(word)
    stream.end_input()
    assert [piece.token async for piece in stream] == [
        "You left your car",
        " on the third level of the station",
        " with the others in the row at the back.",
        " It is there for now.",
    ]
