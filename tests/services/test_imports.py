import asyncio
import json
import zipfile
from types import SimpleNamespace

import pytest

from knowledge import accounts, imports, memories
from knowledge.imports import ImportKind
from policy.errors import InvalidInputError
from voice_agent.cli.command import Opened
from voice_agent.cli.file_import import bring_in
from voice_agent.services import imports as service

GRAPH = [
    {
        "type": "entity",
        "name": "Ann_Lee",
        "entityType": "person",
        "observations": ["Speaks Welsh", "Has a boat"],
    },
    {"type": "entity", "name": "Harbour Ltd", "entityType": "company", "observations": []},
    {"type": "relation", "from": "Ann_Lee", "to": "Harbour Ltd", "relationType": "works_at"},
]
either_command = pytest.mark.parametrize("expected", ImportKind)


def node(parent, role, *parts, at=None, content_type="text", **more):
    content = {"content_type": content_type, "parts": parts}
    return {
        "parent": parent,
        "message": {"author": {"role": role}, "create_time": at, "content": content} | more,
    }


def conversation(name="trip"):
    picture = {"content_type": "image_asset_pointer", "asset_pointer": "file-service://x"}
    speech = {"content_type": "audio_transcription", "text": "Book it."}
    answer = 'The \ue200entity\ue202["ship","Kestrel",0]\ue201 sails.\ue200cite\ue202turn0search1\ue201'
    mapping = {
        "root": {"parent": None, "message": None},
        "a": node("root", "system", "Be brief."),
        "b": node("a", "user", "My instructions.", metadata={"is_visually_hidden_from_conversation": True}),
        "c": node("b", "user", picture, "Which boat?", at=1700000010.5, content_type="multimodal_text"),
        "d": node("c", "assistant", "search(boat)", recipient="web"),
        "e": node("d", "tool", "Results."),
        "f": node("e", "assistant", "Hmm.", content_type="thoughts"),
        "g": node("f", "assistant", answer, at=1700000005, recipient="all"),
        "h": node("g", "user", speech, content_type="multimodal_text"),
        "edited": node("b", "user", "Which goat?", at=1700000001),
    }
    return {"title": "Trip", "id": name, "create_time": 1700000000, "current_node": "h", "mapping": mapping}


@pytest.fixture
def read(database, home, agent, tmp_path):
    async def contents(name, text=None, expected=ImportKind.HISTORY, **settings):
        if text is not None:
            (tmp_path / name).write_text(text)
        return await service.read(
            database, home.settings.model_copy(update=settings), agent, tmp_path / name, expected
        )

    return contents


@either_command
async def test_chatgpts_export_is_the_words_of_the_branch_that_was_shown(read, database, agent, expected):
    contents = await read("conversations.json", json.dumps([conversation()]), expected)

    assert [(turn.speaker, turn.text, turn.at.timestamp()) for turn in contents.parts[0].turns] == [
        ("user", "Which boat?", 1700000010.5),
        ("assistant", "The Kestrel sails.", 1700000010.5),
        ("user", "Book it.", 1700000010.5),
    ]
    first, again = [await service.store(database, agent, contents) for _ in range(2)]
    assert (first.imported, first.problems, again.imported, again.known) == (3, [], 0, 3)


async def test_the_zip_is_read_through_all_its_files_of_conversations_up_to_the_limit(read, tmp_path):
    with zipfile.ZipFile(tmp_path / "export.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("conversations-000.json", json.dumps([conversation("one")]))
        archive.writestr("conversations-001.json", json.dumps([{"title": "Odd"}, conversation("two")]))
        archive.writestr("shared_conversations.json", json.dumps([conversation("shared")]))
        archive.writestr("picture.png", bytes(20_000))

    contents = await read("export.zip", import_bytes=10_000)

    assert {turn.conversation for turn in contents.lines} == {"one", "two"}
    assert [problem.message for problem in contents.problems] == [
        "In conversations-001.json: The conversation 'Odd' has no `mapping` as ChatGPT writes it."
    ]
    with pytest.raises(InvalidInputError, match="larger than the limit"):
        await read("export.zip", import_bytes=2000)


async def test_a_loop_of_messages_ends_and_a_very_long_message_is_kept_whole(read):
    mapping = {"a": node("b", "user", "x" * 150_000, at=1700000000), "b": node("a", "assistant", "Yes.")}

    contents = await read("one.json", json.dumps({"id": "c", "current_node": "b", "mapping": mapping}))

    assert [len(turn.text) for turn in contents.lines] == [100_000, 50_000, 4]


@either_command
@pytest.mark.parametrize(
    "text", ["\n".join(map(json.dumps, GRAPH)), json.dumps({"entities": GRAPH[:2], "relations": GRAPH[2:]})]
)
async def test_the_mcp_memory_servers_graph_becomes_memories_that_stand_alone(read, expected, text):
    contents = await read("memory.jsonl", text, expected)

    assert contents.problems == []
    assert [(draft.kind, draft.text) for draft in contents.parts[0].drafts] == [
        ("fact", "Ann Lee (person): Speaks Welsh"),
        ("fact", "Ann Lee (person): Has a boat"),
        ("fact", "Harbour Ltd (company)"),
        ("relationship", "Ann Lee works at Harbour Ltd"),
    ]


async def test_a_memory_that_is_both_archived_and_active_is_both_however_the_file_is_divided(
    read, database, agent, monkeypatch
):
    monkeypatch.setattr(imports, "_ROWS", 1)
    rows = [{"text": "A cat.", "status": "archived"}, {"text": "A dog."}, {"text": "A cat."}]

    stored = await service.store(database, agent, await read("m.json", json.dumps(rows), ImportKind.MEMORIES))

    assert sorted((one.text, one.status) for one in stored.memories)[:2] == [
        ("A cat.", "active"),
        ("A cat.", "archived"),
    ]


async def test_an_interrupted_import_says_how_much_is_stored(
    database, home, agent, tmp_path, monkeypatch, capsys
):
    async def interrupt(*_):
        raise asyncio.CancelledError

    monkeypatch.setattr(imports, "_ROWS", 2)
    monkeypatch.setattr(service, "pause_for_calls", interrupt)
    (file := tmp_path / "notes.txt").write_text("A cat.\nA dog.\nA newt.\n")
    async with database.account(agent.account_id) as scope:
        opened = Opened(database, await accounts.current(scope), agent)

    with pytest.raises(asyncio.CancelledError):
        await bring_in(
            SimpleNamespace(settings=home.settings), opened, file, ImportKind.MEMORIES, embed=False
        )

    assert "Interrupted. At least 2 of 3 rows are stored. Run the same command" in capsys.readouterr().err
    async with database.account(agent.account_id) as scope:
        assert len(await memories.of_agent(scope, agent.id)) == 2
