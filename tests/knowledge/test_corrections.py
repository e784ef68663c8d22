"""Of a memory and its corrections one is active at most, and an export gives back what it took."""

import contextlib
import json
import random

import pytest

from knowledge import imports, memories
from knowledge.files import memory_files
from knowledge.files.memory_files import Format
from policy.errors import RefusedError


@pytest.fixture
async def scope(database, agent):
    async with database.account(agent.account_id) as scope:
        yield scope


async def corrected(scope, agent, first, *later):
    memory = await memories.add(scope, agent, first)
    for text in later:
        memory = await memories.correct(scope, agent, memory, text)
    return await memories.own(scope, agent.id)


async def active(scope, agent):
    return [one.text for one in await memories.own(scope, agent.id) if one.status == "active"]


async def exported(scope, agent, as_format):
    written = memory_files.written(await memories.own(scope, agent.id), as_format)
    return written.lstrip("\ufeff").replace("\r\n", "\n")


async def bring_in(scope, agent, text, as_format):
    drafts, problems = memory_files.read(text, as_format, 4000, {})
    assert problems == []
    for part in imports.in_parts([], drafts):
        await imports.store(scope, agent, imports.Part.model_validate_json(part.model_dump_json()))


async def test_deleting_the_middle_of_a_chain_leaves_its_ends_linked(scope, agent):
    a, b, c = await corrected(scope, agent, "A", "B", "C")
    await memories.delete(scope, b)

    with pytest.raises(RefusedError, match="correction of this memory is active"):
        await memories.restore(scope, a)
    await memories.undo(scope, await memories.find(scope, agent.id, c.id))
    assert await active(scope, agent) == ["A"]


async def test_two_corrections_of_a_deleted_memory_are_not_both_active(scope, agent):
    _, b = await corrected(scope, agent, "A", "B")
    await memories.correct(scope, agent, a := await memories.undo(scope, b), "C")
    await memories.delete(scope, a)

    with pytest.raises(RefusedError, match="is active"):
        await memories.restore(scope, await memories.find(scope, agent.id, b.id))


@pytest.mark.parametrize("kind", ["json", "csv", "released json"])
async def test_an_import_after_deleting_all_has_the_links_again(scope, agent, kind):
    await corrected(scope, agent, "A", "B", "A", "C")
    text = await exported(scope, agent, as_format := Format(kind.split()[-1]))
    if kind == "released json":
        text = json.dumps([{name: row[name] for name in row.keys() - {"chain"}} for row in json.loads(text)])
    await memories.clear(scope, agent, for_good=True)

    await bring_in(scope, agent, text, as_format)

    back = await memories.own(scope, agent.id)
    assert [one.text for one in back] == ["A", "B", "A", "C"]
    assert [one.supersedes for one in back] == [None, *(one.id for one in back[:-1])]
    with pytest.raises(RefusedError, match="is active"):
        await memories.restore(scope, back[0])


@pytest.mark.parametrize("as_format", list(Format))
async def test_an_older_export_does_not_revive_what_has_been_corrected_since(scope, agent, as_format):
    _, b = await corrected(scope, agent, "A", "B")
    text = await exported(scope, agent, as_format)
    await memories.correct(scope, agent, b, "C")
    await memories.delete(scope, b)

    await bring_in(scope, agent, text, as_format)

    assert await active(scope, agent) == ["C"]


@pytest.mark.parametrize("seed", range(6))
async def test_no_order_of_changes_makes_two_of_a_chain_active(scope, agent, seed):
    chance, files = random.Random(seed), []
    await corrected(scope, agent, "First", "Second")
    for step in range(40):
        as_format = chance.choice(list(Format))
        files += [(text, as_format)] if (text := await exported(scope, agent, as_format)) else []
        every = await memories.own(scope, agent.id)
        change = chance.choice(["correct", "correct", "undo", "retire", "restore", "delete", "import"])
        if change == "import" or len(every) < 2:
            await bring_in(scope, agent, *chance.choice(files[:1] if len(every) < 2 else files))
        else:
            one = chance.choice([one for one in every if one.status == "active"] * 3 + every)
            arguments = (agent, one, f"Version {step}") if change == "correct" else (one,)
            with contextlib.suppress(RefusedError):
                await getattr(memories, change)(scope, *arguments)
        assert len(await active(scope, agent)) <= 1


@pytest.mark.parametrize("as_format", list(Format))
async def test_each_format_gives_back_the_text_and_who_may_hear_it(scope, agent, as_format):
    for text in (
        "3. May is my birthday",
        "Two\nlines, text, kind",
        "2**3 is **not** <!-- six --> at all",
        "[x] marks it",
        'It ends in {"kind": "task"}',
        "---",
    ):
        await memories.add(scope, agent, text)
    await memories.add(scope, agent, "I take insulin.", sensitivity="sensitive", confidence=0.5)
    await memories.add(scope, agent, "Be brief.", kind="instruction", category="rules", shared=True)
    await memories.add(scope, agent, "The code is 4711.", audience="verified", contacts=[agent.id])
    told = set(memories.Draft.model_fields) - {"source"}
    before = {one.text: one.model_dump(include=told) for one in await memories.own(scope, agent.id)}
    text = await exported(scope, agent, as_format)
    await memories.clear(scope, agent, for_good=True)

    await bring_in(scope, agent, text, as_format)

    assert {one.text: one.model_dump(include=told) for one in await memories.own(scope, agent.id)} == before


@pytest.mark.parametrize("suffix", ["txt", "md"])
@pytest.mark.parametrize(
    ("text", "stored"),
    [
        ("3. May is my birthday", None),
        ("I like tea.\n3. May is my birthday.\n4. July is a holiday.", None),
        ("1. May is a holiday.\n24. December is not.", None),
        ("I like tea.\n- 5 degrees is too cold.", None),
        ("- 5 cats live here.", ["5 cats live here."]),
        ("1. One.\n2. Two.\n5. Five.", ["One.", "Two.", "Five."]),
        ("1. One.\n1. Two.", ["One.", "Two."]),
        (
            "# A\n1. One.\n# B\n2. Two.\n\nAlso:\n9. May is mine.",
            ["One.", "Two.", "Also:", "9. May is mine."],
        ),
        ("- Pets\n  1. A cat.", ["Pets", "A cat."]),
    ],
)
def test_a_list_marker_is_stripped_only_in_a_list(text, stored, suffix):
    drafts, _ = memory_files.read(text, suffix, 100, {})

    assert [one.text for one in drafts] == (stored or text.split("\n"))
