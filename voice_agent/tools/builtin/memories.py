"""Memories and earlier conversations. What changes a memory is read back, and done only on the owner's yes."""

from typing import Any

from knowledge import forgetting, memories
from knowledge.memories import Kind, Memory
from knowledge.recall.prompt_text import render
from policy.channels import OWNER_CHANNELS, PHONE_CHANNELS, WITH_THE_OWNER, Audience, Capability
from policy.errors import NotFoundError, RefusedError
from policy.excerpts import shortened
from policy.tools import Risk
from voice_agent.tools.tool import Caller, Tool, arguments, built_in

SEARCH, RECALL = "search_memories", "recall_conversations"
REMEMBER, CORRECT, FORGET = "remember", "correct_memory", "forget_memory"
REMEMBERED = "It is remembered."
_PAGE = 30
# What a listener can take in, and a spoken read-back has room for.
_TURNS_READ, _TURN_CHARACTERS, _READ_CHARACTERS = 3, 120, 500


async def _search(caller: Caller, given: dict[str, Any]) -> str:
    found = await caller.recall.search(given["query"], turns=False)
    return render(found, caller.account.time_zone) or "No memory matches."


async def _recall(caller: Caller, given: dict[str, Any]) -> str:
    found = await caller.recall.search(given["query"], turns=True)
    return render(found, caller.account.time_zone) or "No earlier conversation matches."


async def _list(caller: Caller, given: dict[str, Any]) -> str:
    skip = (int(given.get("page", 1)) - 1) * _PAGE
    async with caller.scope() as scope:
        found = await memories.newest(scope, caller.agent.id, given.get("kind"), _PAGE + 1, skip)
    lines = [
        f"- {str(one.id)[:8]} ({one.kind}, for {one.audience}): {' '.join(one.text.split())[:300]}"
        for one in found[:_PAGE]
    ]
    return "\n".join([*lines, *["There is another page."] * (len(found) > _PAGE)]) or "There are none."


async def _archive(caller: Caller, given: dict[str, Any]) -> str:
    async with caller.scope() as scope:
        memory = await memories.find(scope, caller.agent.id, given["id"])
        if memory.agent_id != caller.agent.id or memory.status is not memories.Status.ACTIVE:
            raise RefusedError("Only an active memory of this agent's own can be archived.")
        await memories.retire(scope, memory)
    caller.recall.start_afresh()
    return "It is archived. The owner can restore it."


async def _sentence(caller: Caller, given: dict[str, Any]) -> dict[str, Any]:
    """Refused before the owner is asked, and not after."""
    draft = memories.Draft(text=given["text"]).checked(caller.settings.memory_characters)
    return given | {"text": " ".join(draft.text.split())}


async def _remember(caller: Caller, approved: dict[str, Any]) -> str:
    text = approved["text"]
    async with caller.scope() as scope:
        if known := await memories.with_text(scope, caller.agent.id, text):
            if known.source is memories.Source.LEARNED:
                await memories.confirm(scope, known)
            told = "" if known.audience is Audience.OWNER else " Callers may be told it too."
            return f"That was known already.{told}"
        details = await memories.said_in(scope, caller.session_id, text)
        kind, limit = approved.get("kind", Kind.FACT), caller.settings.memory_characters
        # An instruction is of no use if it has to be asked for.
        category = "rules" if kind == Kind.INSTRUCTION else None
        await memories.add(scope, caller.agent, text, limit=limit, kind=kind, category=category, **details)
    return REMEMBERED


async def _the_memory(caller: Caller, given: dict[str, Any]) -> dict[str, Any]:
    """The owner approves the memory's own words, and not the model's description of it."""
    async with caller.scope() as scope:
        exact = await memories.with_text(scope, caller.agent.id, given["memory"])
    found = [exact] if exact else await caller.recall.search(given["memory"], turns=False)
    if not found:
        raise NotFoundError("No memory matches.", f"Look with {SEARCH}, or use {REMEMBER} for something new.")
    checked = await _sentence(caller, given) if "text" in given else {}
    async with caller.scope() as scope:
        memory = _still_there(await memories.with_text(scope, caller.agent.id, found[0].text))
    # A correction is told to whom the old memory was, which the owner has to hear.
    public = {"callers_are_told": True} if checked and memory.audience is not Audience.OWNER else {}
    return checked | {"memory": memory.text} | public


async def _correct(caller: Caller, approved: dict[str, Any]) -> str:
    text, limit = approved["text"], caller.settings.memory_characters
    async with caller.scope() as scope:
        old = _still_there(await memories.with_text(scope, caller.agent.id, approved["memory"]))
        details = await memories.said_in(scope, caller.session_id, text)
        await memories.correct(scope, caller.agent, old, text, limit=limit, **details)
    caller.recall.start_afresh()
    return "It is corrected."


async def _with_alike_turns(caller: Caller, given: dict[str, Any]) -> dict[str, Any]:
    """The read-back has them too, so that the owner hears of them whatever the model makes of the result."""
    exact = await _the_memory(caller, given)
    if given.get("keep_conversations") or caller.channel not in OWNER_CHANNELS:
        return given | exact
    async with caller.scope() as scope:
        memory = _still_there(await memories.with_text(scope, caller.agent.id, exact["memory"]))
        alike = await forgetting.alike_of_active(scope, caller.agent, memory)
    room = max(0, _READ_CHARACTERS - len(memory.text)) // _TURN_CHARACTERS
    if not (turns := [one for one in alike if one.source == "turn"][: min(room, _TURNS_READ)]):
        return exact
    caller.note_read(one.session_id for one in turns)
    printable = ("".join(letter if letter.isprintable() else " " for letter in one.text) for one in turns)
    return exact | {
        "said_alike": "; ".join(shortened(text, _TURN_CHARACTERS).rstrip(".") for text in printable),
        "turns": [one.reference for one in turns],
    }


async def _forget(caller: Caller, approved: dict[str, Any]) -> str:
    turns = approved.get("turns", [])
    async with caller.scope() as scope:
        memory = _still_there(await memories.with_text(scope, caller.agent.id, approved["memory"]))
        alike = await forgetting.alike_of_active(scope, caller.agent, memory)
        await forgetting.forget(scope, caller.agent, [str(memory.id), *turns])
    caller.recall.start_afresh()
    # On a call, some of it may be sensitive.
    left = [one for one in alike if one.reference not in turns and caller.channel in OWNER_CHANNELS]
    told = ["It is forgotten. Do not use it again."]
    if others := [one.text for one in left if one.source == "memory"]:
        told.append("These memories are alike, and stay. Ask the owner whether to forget them too:")
        told += [f"- {' '.join(text.split())[:300]}" for text in others[:_TURNS_READ]]
        left = [one for one in left if one.text not in others[:_TURNS_READ]]
    if left and not approved.get("keep_conversations"):
        told.append(
            f"Tell the owner that more is alike ({len(left)}), which this memory's page in the console lists."
        )
    return "\n".join(told)


def _still_there(memory: Memory | None) -> Memory:
    if memory is None:
        raise NotFoundError("That memory was changed meanwhile, and nothing was done.")
    return memory


def _words(description: str) -> dict[str, Any]:
    return {"type": "string", "minLength": 1, "description": description}


_QUERY = arguments({"query": _words("What to look for.")}, "query")
_TEXT = _words("One whole sentence, in the owner's own words.")
_WHICH = _words("The memory, or words from it.")
_KEEP = {"type": "boolean", "description": "Only if the owner wants to keep what was said alike."}
_KIND = {"type": "string", "enum": [kind.value for kind in Kind]}
_CHANGES = (
    Tool(
        REMEMBER,
        "Store something new, when the owner asks you to remember it.",
        arguments({"text": _TEXT, "kind": _KIND}, "text"),
        _remember,
        complete=_sentence,
    ),
    Tool(
        CORRECT,
        "Replace a memory, when the owner corrects it.",
        arguments({"memory": _WHICH, "text": _TEXT}, "memory", "text"),
        _correct,
        complete=_the_memory,
    ),
    Tool(
        FORGET,
        "Drop a memory, when the owner asks you to forget it.",
        arguments({"memory": _WHICH, "keep_conversations": _KEEP}, "memory"),
        _forget,
        complete=_with_alike_turns,
    ),
)
TOOLS = (
    built_in(
        Tool(SEARCH, "Search what the owner asked you to remember.", _QUERY, _search),
        Capability.KNOWLEDGE,
        OWNER_CHANNELS | PHONE_CHANNELS,
        read_only=True,
    ),
    built_in(
        Tool(
            RECALL,
            "Search your earlier conversations with the owner, however old.",
            _QUERY,
            _recall,
            private=True,
        ),
        Capability.HISTORY,
        OWNER_CHANNELS,
        read_only=True,
    ),
    built_in(
        Tool(
            "list_memories",
            "List your memories with their ids, newest first.",
            arguments({"kind": _KIND, "page": {"type": "integer", "minimum": 1, "maximum": 10_000}}),
            _list,
        ),
        Capability.LEARNING,
        OWNER_CHANNELS,
        read_only=True,
    ),
    built_in(
        Tool(
            "archive_memory",
            "Archive a memory that no longer holds.",
            arguments({"id": _words("Its id.")}, "id"),
            _archive,
        ),
        Capability.LEARNING,
        read_only=False,
        risk=Risk.MEDIUM,
    ),
    *(built_in(tool, Capability.REMEMBERING, WITH_THE_OWNER, read_only=False) for tool in _CHANGES),
)
