"""Tool calls from a model that has none: it classifies what was said, and then fills in a JSON schema.

It sees the user's last message alone, so a follow-up such as "And in Tokyo?" is unreliable. A turn makes at
most one call, and the list of tools must fit in about 1,500 tokens.
"""

import asyncio
import hashlib
import json
import math
import secrets
from contextlib import suppress
from itertools import zip_longest
from pathlib import Path
from typing import Any

from policy.errors import InvalidInputError, VoiceAgentError
from voice_agent.models.local.chat import arguments
from voice_agent.models.local.chat.engine import ROUTER_CONTEXT, ROUTER_SLOT, Engine, Usage
from voice_agent.models.local.chat.request import CalledFunction, Function

# The model leans towards some tool whatever is said, and a wrong call is worse than a missed one.
_CONFIDENCE = 0.7
_NO_TOOL = (
    "Hello, are you there?",
    "and the river was wider than before",
    "Thank you.",
    "Who wrote Emma?",
    "Stop.",
    "Good evening.",
    "Okay.",
)
_MAX_SAID = 600
_MAX_DESCRIPTION = 160
_MAX_ARGUMENT_TOKENS = 128
# Room for what was said and for the chosen tool's arguments.
_TURN_TOKENS = 400
_SAVED_PROMPTS = 4


class Router:
    def __init__(self, engine: Engine, saved_prompts: Path | None, *, by_cues: bool) -> None:
        """`by_cues` is for a model that is spoken to in the languages of `arguments.is_cued`."""
        self._engine = engine
        self._by_cues = by_cues
        self._saved_prompts = saved_prompts
        self._slot = asyncio.Lock()
        self._prefix = ""

    async def prefill(self, functions: list[Function], said: str) -> None:
        said = _one_line(said, _MAX_SAID)
        async with self._slot:
            await self._load(_prefix(functions))
            if said and self._meant(functions, said):
                await self._engine.read(f"{self._prefix} {said}", ROUTER_SLOT)

    async def route(
        self, functions: list[Function], said: str, *, forced: list[Function], usage: Usage
    ) -> CalledFunction | None:
        """The call that `said` asks for, if any; with `forced`, always a call of one of those."""
        said = _one_line(said, _MAX_SAID)
        meant = self._meant(functions, said)
        if not (forced or meant):
            return None
        async with self._slot:
            await self._load(_prefix(functions))
            prompt = f"{self._prefix} {said}\nTool:"
            candidates = forced or await self._likely(prompt, meant, usage)
            if not candidates:
                return None
            function = await self._choose(prompt, candidates, usage)
            proposed = (
                await self._fill(prompt, function, usage) if arguments.worth_asking(function, said) else {}
            )
        if proposed is None:
            if forced:
                raise InvalidInputError(
                    f"The model could not fill in {function.name}.", "Use a larger model."
                )
            return None
        return CalledFunction(
            name=function.name, arguments=json.dumps(arguments.settled(function, said, proposed))
        )

    def _meant(self, functions: list[Function], said: str) -> list[Function]:
        return [
            function
            for function in functions
            if arguments.may_be_meant(function, said)
            and (not self._by_cues or arguments.is_cued(function, said))
        ]

    async def _likely(self, prompt: str, functions: list[Function], usage: Usage) -> list[Function]:
        """The tools whose names begin as the model is confident the answer does. Costs a single token."""
        result = await self._complete(prompt, usage, n_predict=1, n_probs=1)
        for first in result.get("completion_probabilities", []):
            start = first["token"].strip()
            if start and start != "none" and math.exp(first["logprob"]) >= _CONFIDENCE:
                return [function for function in functions if function.name.startswith(start)]
        return []

    async def _choose(self, prompt: str, candidates: list[Function], usage: Usage) -> Function:
        if len(candidates) == 1:
            return candidates[0]
        by_name = {function.name: function for function in candidates}
        grammar = f'root ::= " " ({" | ".join(json.dumps(name) for name in by_name)}) "\\n"'
        result = await self._complete(prompt, usage, n_predict=132, grammar=grammar, stop=["\n"])
        return by_name[result["content"].strip()]

    async def _fill(self, prompt: str, function: Function, usage: Usage) -> dict[str, Any] | None:
        schema = (function.parameters or {}) | {
            "type": "object",
            # Left a choice, the model gives no argument at all; a made-up one is dropped afterwards.
            "required": arguments.needed(function) or list(arguments.properties(function))[:1],
            "additionalProperties": False,
        }
        # No descriptions of the parameters: the model copies them into the values.
        prompt = f"{prompt} {function.name}\nArguments:"
        result = await self._complete(prompt, usage, n_predict=_MAX_ARGUMENT_TOKENS, json_schema=schema)
        try:
            return dict(json.loads(result["content"]))
        except ValueError:
            return None

    async def _complete(self, prompt: str, usage: Usage, **options: Any) -> Any:
        result = await self._engine.post(
            "/completion", {"prompt": prompt, "id_slot": ROUTER_SLOT, "temperature": 0, **options}
        )
        usage.add(result["timings"])
        return result

    async def _load(self, prefix: str) -> None:
        """Have the slot hold `prefix`. Reading it takes many seconds, so the result is kept on disk."""
        if prefix == self._prefix:
            return
        self._prefix = ""
        name = hashlib.sha256(f"{self._engine.fingerprint}\n{prefix}".encode()).hexdigest()[:32] + ".prompt"
        if not await self._restore(name):
            if await self._engine.count_tokens(prefix) > ROUTER_CONTEXT - _TURN_TOKENS:
                raise InvalidInputError(
                    "There are more tools than the local model can choose from.",
                    "Offer fewer tools, or use a model that was trained to call them.",
                )
            # This also empties the slot of what was last said, which must not reach the disk.
            await self._complete(prefix, Usage(), n_predict=1)
            await self._save(name)
        self._prefix = prefix

    async def _restore(self, name: str) -> bool:
        if self._saved_prompts is not None and (self._saved_prompts / name).exists():
            with suppress(VoiceAgentError, OSError):
                await self._engine.post(f"/slots/{ROUTER_SLOT}?action=restore", {"filename": name})
                (self._saved_prompts / name).touch()
                return True
        return False

    async def _save(self, name: str) -> None:
        if self._saved_prompts is None:
            return
        # Another server may share the folder, and must never see half a file.
        draft = self._saved_prompts / f"{secrets.token_hex(8)}.draft"
        with suppress(VoiceAgentError, OSError):
            await self._engine.post(f"/slots/{ROUTER_SLOT}?action=save", {"filename": draft.name})
            draft.rename(self._saved_prompts / name)
        with suppress(OSError):
            draft.unlink(missing_ok=True)
            for old in sorted(self._saved_prompts.iterdir(), key=lambda path: path.stat().st_mtime)[
                :-_SAVED_PROMPTS
            ]:
                old.unlink()


def _prefix(functions: list[Function]) -> str:
    """All that precedes what was said. Plain text, as a chat template would add tokens to every turn."""
    functions = sorted(functions, key=lambda function: function.name)
    lines = [
        "Each message is followed by the tool that it clearly asks for, or by none.\n\nTools:",
        *(
            f"{function.name}: {_one_line(function.description or '', _MAX_DESCRIPTION)}"
            for function in functions
        ),
        "none: Greetings, small talk, statements, general knowledge, anything else.\n",
    ]
    for said, function in zip_longest(_NO_TOOL, functions[: len(_NO_TOOL) - 1]):
        lines.append(f"Message: {said}\nTool: none")
        if function is not None:
            lines.append(f"Message: {function.name.replace('_', ' ').capitalize()}.\nTool: {function.name}")
    return "\n".join([*lines, "Message:"])


def _one_line(text: str, limit: int) -> str:
    return " ".join(text.split())[:limit]
