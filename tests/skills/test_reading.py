import os

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from knowledge.skills import Document, Status, slug_of
from policy.channels import Audience
from policy.errors import InvalidInputError
from voice_agent.skills import files, skill_md

CLEAN = "---\nname: bin-day\ndescription: Say which bins go out, café included.\n---\n\n# Bins\n\n---\n\nTuesday.\n"
LIMIT = 100_000


@pytest.fixture
def read(tmp_path):
    def read(content):
        path = tmp_path / "Bin Day" / "SKILL.md"
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return files.read(path, LIMIT)

    return read


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace("\n", "\r\n").encode("utf-16"),
        CLEAN.replace("\n", "\r").encode("cp1252"),
        "\n\n" + CLEAN,
        CLEAN.replace("name:", "Name:"),
        CLEAN.replace("---\n", "---  \n", 2),
        CLEAN.replace("name:", "  name:").replace("description:", "  description:"),
        CLEAN.replace("name: bin-day\n", ""),
        CLEAN.replace("bin-day", "bin-day # the folder's"),
        CLEAN.replace("description: ", "description: >-\n  ").replace("out, ", "out,\n  "),
        CLEAN.replace("out, ", "out,\n"),
    ],
    ids=lambda saved: ascii(saved[:24]),
)
def test_k4_a_file_as_people_save_it_reads_like_a_clean_one(read, saved):
    assert read(saved).document == read(CLEAN).document
    assert read(CLEAN).document.body == "# Bins\n\n---\n\nTuesday."


@pytest.mark.parametrize(
    "description",
    [
        "Use when: bins",
        "Fix bug #12 first",
        "[Beta] Bins",
        "[Beta]",
        "*Always* ask",
        "@home",
        '"Bins" or "tips"',
        "no",
        "1.10",
        "!Urgent bins",
        "R&D: 100%",
    ],
)
def test_k4_a_description_is_kept_as_written_whatever_yaml_makes_of_it(read, description):
    document = read(f"---\nname: a\ndescription: {description}\nmetadata:\n  version: 1.10\n---\nB").document

    assert (document.description, document.extra) == (description, {"metadata": {"version": "1.10"}})


@pytest.mark.parametrize(
    ("content", "line", "cause"),
    [
        ("", 1, "empty"),
        ("\n---\nname: a\ndescription: b\n\nSteps.", 2, "never closed"),
        ("---\nname: a\ndescription: b\n\n# Title\n\nSteps.\n\n---\nMore.", 5, "not closed before"),
        ("---\njust words\n---\nSteps.", 2, "no key"),
        ("---\nname: a\ndescription:\n---\n", 3, "no description"),
        ("---\nname: a\n<<<<<<< HEAD\ndescription: b\n---\n", 3, "merge conflict"),
        ("x" * (LIMIT + 1), 1, "over the limit"),
    ],
    ids=lambda value: ascii(value)[:20],
)
def test_k4_a_file_that_cannot_be_read_names_itself_and_its_line(read, content, line, cause):
    reading = read(content)

    assert reading.document is None
    assert reading.problem.startswith(f"{reading.path}:{line}: ")
    assert cause in reading.problem


def test_plain_markdown_is_named_after_its_folder_and_says_what_was_guessed(read):
    reading = read("# Bins\n\nWhich bins\ngo out.\n\nTuesday.")

    assert (reading.slug, reading.document.description) == ("bin-day", "Which bins go out.")
    assert len(reading.notes) == 2


def test_yaml_aliases_and_tags_are_neither_expanded_nor_run(read):
    extra = read(
        "---\ndescription: d\na: &a [x, x]\nb: [*a, *a]\nc: !!python/name:os.getcwd x\n---\n"
    ).document.extra

    assert extra == {"a": ["x", "x"], "b": "[*a, *a]", "c": "x"}


_LINE = st.text(st.sampled_from("ab é日🎉:#-'\"[]{}&*!|>%@`\\,“”—"), min_size=1, max_size=30).map(
    lambda text: " ".join(text.split()) or "x"
)


@settings(max_examples=30)
@example("a", "\u201cQuoted\u201d", "b", Status.ACTIVE)
@given(_LINE, _LINE, _LINE, st.sampled_from(Status))
def test_whatever_is_exported_reads_back_the_same(name, description, other, status):
    skill = Document(
        slug=slug_of(name) or "x",
        name=name,
        description=description,
        category=other,
        status=status,
        body=f"---\nname: {other}\n---",
        extra={
            "license": f"{other}\n---\nname: b",
            "hidden": False,
            "metadata": {"tags": [other, "true", 3]},
        },
    )

    assert skill_md.parse(skill_md.render(skill), "folder").document == skill


def test_a_file_cannot_open_itself_to_callers(read):
    reading = read(
        skill_md.render(Document(slug="a", name="a", description="d", body="b", audience="anyone"))
    )

    assert reading.document.audience is Audience.OWNER
    assert "--audience" in reading.notes[0]


def test_a_folder_brings_its_own_files_and_names_those_left_out(tmp_path, write):
    main = write(tmp_path / "a")
    write(main.parent / "inner")
    (tmp_path / "private").write_text("secret")
    (main.parent / "link.md").symlink_to(tmp_path / "private")
    (main.parent / "big").write_bytes(b"x" * (LIMIT + 1))
    (main.parent / ".env").write_text("KEY=1")
    (main.parent / "table.md").write_text("rows")
    os.mkfifo(main.parent / "pipe")

    reading = files.with_files(files.read(main, LIMIT), LIMIT)

    assert reading.document.files == {"table.md": b"rows"}
    assert [note.split()[0] for note in reading.notes] == [
        str(main.parent / n) for n in ("big", "link.md", "pipe")
    ]


def test_an_export_stays_in_its_folder_and_overwrites_nothing(tmp_path):
    skill = Document(slug="../../up", name="n", description="d")
    with pytest.raises(InvalidInputError, match="outside its folder"):
        files.write_folder(skill.model_copy(update={"files": {"../x": b""}}), tmp_path)
    assert list(tmp_path.iterdir()) == []

    assert files.write_folder(skill, tmp_path) == tmp_path / "up"
    with pytest.raises(InvalidInputError, match="exists already"):
        files.write_folder(skill, tmp_path)


@pytest.mark.parametrize("depth", [30, 700])
def test_nesting_too_deep_to_follow_is_kept_as_text(read, depth):
    nested = "[" * depth + "]" * depth

    assert read(f"---\ndescription: d\na: {nested}\n---\n").document.extra == {"a": nested}


def test_an_archive_is_refused_as_what_it_is(read):
    assert "is not a text file: it looks like application/zip" in read(b"PK\x03\x04\x14\0\0\0").problem
