import pytest

from policy.errors import InvalidInputError, NotFoundError
from voice_agent.runtime import manual


@pytest.mark.parametrize(
    ("question", "page"),
    [
        ("How do I undo a change to the soul?", "soul"),
        ("How do I add an MCP server?", "mcp"),
        ("How do I delete a call?", "consent"),
        ("How do I connect Twilio?", "carriers"),
        ("How can a caller withdraw consent?", "consent"),
        ("How do I mark a step of a plan as completed?", "plans"),
    ],
)
def test_a_question_finds_its_page(question, page):
    assert page in [passage.page for passage in manual.search(question, 3)]


def test_what_the_docs_do_not_have_is_not_made_up():
    assert manual.search("How do I xylophone?", 3) == []
    with pytest.raises(InvalidInputError):
        manual.search(" ", 3)
    with pytest.raises(NotFoundError, match="readme"):
        manual.page("../pyproject.toml")


def test_code_stays_whole_and_each_part_of_a_long_table_has_its_head():
    code, head = "```sh\n# no heading\n\nrun\n```", "| A | B |\n|---|---|"
    rows = [f"| row {number} | {'x' * 90} |" for number in range(30)]
    text = "\n".join(["# Top", "## Code", code, "## Table", head, *rows])
    first, *parts = manual.passages(manual.Page(name="p", title="Top", text=text))

    assert (first.heading, first.text) == ("Top > Code", code)
    assert {(part.heading, part.text[: len(head)]) for part in parts} == {("Top > Table", head)}
    assert [row for part in parts for row in part.text.splitlines()[2:]] == rows
    assert len(parts) == 3
