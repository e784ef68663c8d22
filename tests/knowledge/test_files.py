"""Memories and conversations, from files as people save them."""

import json
from datetime import UTC, datetime
from types import SimpleNamespace
from uuid import uuid4
from zoneinfo import ZoneInfo

import pytest

from knowledge import imported, memories
from knowledge.files import history_files, memory_files
from knowledge.files.memory_files import Format
from knowledge.journal import transcripts
from policy.errors import InvalidInputError
from tests.rig.recall import remember, talked
from voice_agent.runtime.text_files import read_text

BOTH = ["I like tea, black.", "The key is in the café."]
BERLIN = ZoneInfo("Europe/Berlin")


def read(text, suffix):
    return memory_files.read(text, suffix, 100, {})


@pytest.mark.parametrize(
    ("suffix", "text"),
    [
        (".txt", "I like tea, black.\n\n  The key is in the café.  \n"),
        (".txt", "# Notes\n1. I like tea, black.\n2) The key is in the café."),
        (
            ".md",
            "---\ntitle: x\n---\nMine\n====\n<!-- a\nb -->\n- [ ] I like **tea**,\n  black.\n"
            "---\nThe key is\nin the café.",
        ),
        (
            ".md",
            "# Mine\n\n| Text | Kind |\n|---|:-:|\n| I like tea, black. | fact |\n| The key is in the café. | |",
        ),
        (".csv", 'text,kind\n"I like tea, black.",Preference\nThe key is in the café.,\n'),
        (
            ".CSV",
            "My export;;\n;;\nKind ; Memory;Confidence\nfact;I like tea, black.;0,9\n\n;The key is in the café.;90 %",
        ),
        (".csv", "sep=\t\nTEXT\tkind\nI like tea, black.\nTEXT\tkind\nThe key is in the café.\t"),
        (".csv", "text\nI like tea, black.\nThe key is in the café."),
        (".csv", '"I like tea, black."\nThe key is in the café.'),
        (".txt", "kind\ttext\nfact\tI like tea, black.\nfact\tThe key is in the café."),
        (".json", json.dumps(BOTH, indent=2)),
        (".json", json.dumps({"results": [{"Memory": text, "id": 1} for text in BOTH]})),
        (".txt", "\n".join(json.dumps({"text": text}) for text in BOTH)),
    ],
)
def test_each_form_gives_the_same_memories(suffix, text):
    drafts, problems = read(text, suffix)

    assert ([draft.text for draft in drafts], problems) == (BOTH, [])


@pytest.mark.parametrize(
    ("suffix", "text", "lines"),
    [
        (".csv", 'text,kind\nOne.,fact\nTwo.,whim\n"Open,fact\nA,b,c\n,fact\nLast.,task', [3, 4, 5, 6]),
        (
            ".json",
            '[\n"One.",\n{"text": "Two.", "audience": "all"},\n7,\n{"text": \n{"text": "Last."}\n]',
            [3, 4, 5],
        ),
        (".json", '["One.",\n"Last.",', [2]),
        (".json", '{"a": {"items": ["One.", "Last."]},\n"b": {"items": ["Lost?"]}}', [2]),
        (".txt", f"One.\n{'long ' * 30}\nLast.", [2]),
    ],
)
def test_a_bad_row_is_named_by_its_line_and_costs_no_other(suffix, text, lines):
    drafts, problems = read(text, suffix)

    assert ([draft.text for draft in drafts], [problem.line for problem in problems]) == (
        ["One.", "Last."],
        lines,
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (" \n", "empty"),
        ("PK\x03\x04", "workbook"),
        ("a;b\nc;d", "none is headed"),
        ("Likes tea,preference\nHas a dog,fact", "none is headed"),
        ("kind,audience\nfact,owner", "none is headed"),
        ("I like tea.,fact\nSo do you.,fact", "none is headed"),
    ],
)
def test_a_file_that_cannot_be_read_says_why(text, cause):
    with pytest.raises(InvalidInputError, match=cause):
        read(text, ".csv")


@pytest.mark.parametrize("as_format", list(Format))
async def test_an_export_is_read_back_whole_and_a_second_import_adds_nothing(database, agent, as_format):
    texts = ['=SUM(A1) is "text"; so, too', "- 5 degrees is cold.", "# 1 is best."]
    for text in texts:
        await remember(database, agent, text, kind="preference", audience="anyone")

    async with database.account(agent.account_id) as scope:
        written = memory_files.written(await memories.of_agent(scope, agent.id), as_format)
        drafts, problems = read(written.lstrip("\ufeff").replace("\r\n", "\n"), as_format)
        await memories.clear(scope, agent, for_good=False)
        assert await memories.add_new(scope, agent, drafts) == []

    assert ([draft.text for draft in drafts], problems) == (texts, [])
    assert {draft.audience for draft in drafts} == {"anyone"}
    assert {draft.kind for draft in drafts} == {"preference"}
    assert ("'=SUM" in written) == (as_format == "csv")


def turn(**changes):
    return json.dumps(
        {"conversation": 1, "id": 7, "speaker": "Ann", "text": "Hi.", "at": "2023-05-18"} | changes
    )


@pytest.mark.parametrize(
    "at",
    [
        "2023-05-18T11:56:00Z",
        "2023-05-18 13:56",
        "1:56 pm on 18 May, 2023",
        "18.05.2023 13:56",
        "5/18/23 1:56 PM",
        "Thu, 18 May 2023 11:56:00 GMT",
        "Thu May 18 2023 13:56:00 GMT+0200 (Central European Summer Time)",
        1684410960,
        "1684410960000",
    ],
)
def test_each_spelling_of_a_time_is_the_same_moment(at):
    [said], problems = history_files.read(turn(at=at), BERLIN)

    assert (said, problems) == (("1", "7", "Ann", "Hi.", datetime(2023, 5, 18, 11, 56, tzinfo=UTC)), [])


def test_a_doubtful_turn_is_named_by_its_line_and_not_guessed_at():
    rows = [
        turn(),
        turn(at="01/02/2023"),
        "{broken",
        turn(text="Other."),
        turn(),
        turn(at="May"),
        turn(text=["a"]),
    ]

    turns, problems = history_files.read("\n".join(rows), BERLIN)

    assert (len(turns), [problem.line for problem in problems]) == (1, [2, 3, 4, 6, 7])
    assert "--day-first" in problems[0].message
    settled, _ = history_files.read(f"{rows[1]}\n{turn(id=8, at='18/05/2023')}", UTC)
    assert [one.at.month for one in settled] == [2, 5]
    assert [
        next(iter(history_files.read(rows[1], UTC, first).turns)).at.month for first in (True, False)
    ] == [2, 1]


async def test_importing_again_adds_only_what_is_new_and_keeps_the_order(database, agent):
    lines = [f"{speaker}: Line {n}." for n, speaker in enumerate(["Ann", "assistant", "user"] * 4)]

    first, second = [
        await talked(database, agent, "a", *part) for part in (lines[:5], ["Ann: Changed.", *lines[1:]])
    ]

    assert (first, second.new, [one.text for one in second.differing]) == (
        imported.Added(5, []),
        7,
        ["Changed."],
    )
    async with database.account(agent.account_id) as scope:
        stored = await transcripts.conversation(scope, "latest")
    assert [one.text for one in stored.turns] == [f"Line {n}." for n in range(12)]
    assert [(one.role, one.speaker) for one in stored.turns[:3]] == [
        ("user", "Ann"),
        ("agent", None),
        ("user", None),
    ]


async def test_the_commands_import_report_bad_lines_and_recall(home):
    (home.folder / "old.jsonl").write_text(
        f"{turn(text='I adopted a puppy.')}\n{turn(id=8, at='soon')}", "utf-16"
    )
    (home.folder / "notes.md").write_text("## Preferences\n- I drink oolong.\n")
    (home.folder / "queries").write_text("Any dogs?\n\nWhich tea?\n")

    line = await home.fails("history", "import", "old.jsonl")
    [memory] = await home.json("memory", "import", "notes.md")
    dogs, tea = await home.json("recall", "--queries", "queries", "--limit", "1")

    assert "line 2: 'soon' is not a date" in line
    assert "imported: 1" in line
    assert (memory["kind"], dogs[0]["source_id"], tea[0]["source_id"]) == ("preference", "7", memory["id"])


def test_a_line_of_notes_is_no_header_and_nothing_that_narrows_a_memory_is_dropped():
    ann = SimpleNamespace(id=uuid4(), name="Ann Lee")
    table = "text,audience,contact,sensitive\nA,verified,ann lee,no\nB,verified,Bob,\nC,anyone,,yes"

    [named], problems = memory_files.read(table, ".csv", 100, {}, [ann])

    assert (named.contacts, [problem.line for problem in problems]) == ((ann.id,), [3, 4])
    assert len(read("Likes tea\nPrefers email, text, or chat", ".txt")[0]) == 2
    assert "no `speaker`" in history_files.read(turn(speaker=None), BERLIN).problems[0].message


def test_one_damaged_byte_is_named_and_does_not_garble_the_rest(tmp_path):
    (file := tmp_path / "notes.txt").write_bytes("Müller\nJörg\n".encode() + b"caf\xe9")
    with pytest.raises(InvalidInputError, match="but for line 3"):
        read_text(file, 100)


def test_a_windows_file_is_read_rightly_or_refused_and_never_garbled(tmp_path):
    def read(text, encoding):
        (file := tmp_path / "names.csv").write_bytes(text.encode(encoding))
        return read_text(file, 100)

    for text, encoding in (
        ("Jörg Müller", "cp1252"),
        ("Hélène Lefèvre", "cp1252"),
        ("Иван Петров", "cp1251"),
    ):
        assert read(text, encoding) == text
    for text in ("Małgorzata Dąbrowska", "Jiří Dvořák"):
        with pytest.raises(InvalidInputError, match="Windows-1250"):
            read(text, "cp1250")
