import pytest

from policy.errors import InvalidInputError, NotFoundError
from tests.rig import docs
from voice_agent.runtime import manual


@pytest.mark.parametrize(
    ("question", "page"),
    [
        ("How do I undo a change to the soul?", "soul"),
        ("How do I add an MCP server?", "mcp"),
        ("How do I delete a call?", "consent"),
        ("How do I connect Twilio?", "twilio"),
        ("How can a caller withdraw consent?", "consent"),
        ("How do I add a phone number?", "tutorial"),
        ("How do I make a backup?", "backup"),
        ("How long may a call last?", "settings"),
        ("How do I mark a step of a plan as completed?", "plans"),
    ],
)
def test_a_question_finds_its_page(question, page):
    assert page in [passage.page for passage in manual.search(question, 3)]


def test_every_page_has_a_name_of_its_own_and_the_released_names_still_open():
    released = """readme agents architecture backup call-tests carriers commands consent console development faults
        history learning local-models mcp memories models operations performance phone plans recall roles runs
        schedules settings skills soul tools"""

    assert len(manual.pages()) == len(docs.PAGES)
    assert set(released.split()) <= set(manual.pages())
    assert manual.page("docs/phone.md") == manual.page("docs/how-to/phone.md") == manual.page("Phone")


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
