"""A written conversation without a model: a message names a command, which passes the gate like any call."""

import contextlib
import json
import shlex
from collections.abc import Awaitable, Callable
from typing import Any

from knowledge.journal.entries import ToolStatus, Turn
from policy.channels import Channel
from policy.errors import InvalidInputError, RefusedError
from voice_agent.conversation.join import Joined
from voice_agent.tools.pending_approvals import Approver
from voice_agent.tools.tool_call import ToolCall


def is_for_commands(joined: Joined, text: str) -> bool:
    """Every message to an agent that holds no conversations is, and to any other, one like `/command`."""
    return not joined.conversational or (text.startswith("/") and _split(text)[0] in joined.commands)


class CommandConversation:
    """It stands in for a TextConversation."""

    def __init__(
        self, joined: Joined, follow: Callable[[ToolCall], Awaitable[None]], approver: Approver
    ) -> None:
        self._joined = joined
        self._follow = follow
        self._approver = approver
        self._heard = ""
        self.written: list[str] = []

    def hear(self, text: str) -> None:
        self._joined.recorder.record(Turn(role="user", text=text, typed=True))
        self._heard = text

    def hear_later(self, text: str) -> None:
        """An answer to a read-back that is no yes has declined it, and there is no model to tell."""

    def tell(self, news: str) -> None:
        """There is no model to tell."""

    async def reply(self) -> str:
        """In a chat, what went wrong is the reply. With nobody present it fails the run."""
        try:
            text = await self._obey()
        except (InvalidInputError, RefusedError) as error:
            if self._joined.recorder.session.channel is not Channel.OWNER_TEXT:
                raise
            text = str(error)
        self._joined.recorder.record(Turn(role="agent", text=text))
        self.written.append(text)
        return text

    async def aclose(self) -> None:
        """It holds nothing open."""

    async def _obey(self) -> str:
        gate, (name, rest) = self._joined.gate, _split(self._heard)
        if name not in self._joined.commands:
            offered = ", ".join(self._usage(one) for one in self._joined.commands if gate.offers(one))
            raise InvalidInputError(
                "This agent answers commands only.",
                f"They are: {offered}."
                if offered
                else "None is allowed here: see `voice-agent agent describe`.",
            )
        arguments = (
            rest if rest.startswith("{") else json.dumps(self._arguments(name, rest), ensure_ascii=False)
        )
        await self._follow(call := gate.submit(name, arguments, self._approver))
        if call.status is not ToolStatus.OK:
            usage = f"Write {self._usage(name)}." if call.status is ToolStatus.INVALID else ""
            raise RefusedError(call.result or "", usage)
        return call.result or "Done."

    def _properties(self, name: str) -> dict[str, Any]:
        properties: dict[str, Any] = self._joined.commands[name].schema["properties"]
        return properties

    def _usage(self, name: str) -> str:
        return " ".join([f"/{name}", *(f"{argument}=…" for argument in self._properties(name))])

    def _arguments(self, name: str, rest: str) -> dict[str, Any]:
        """From `name=value` pairs. Any other text is the first argument, whole."""
        properties = self._properties(name)
        if not rest:
            return {}
        if not properties:
            raise InvalidInputError(f"/{name} takes no arguments.", "Write it alone.")
        pairs = [(next(iter(properties)), "=", rest)]
        if rest.partition("=")[0] in properties and "=" in rest:
            try:
                pairs = [word.partition("=") for word in shlex.split(rest)]
            except ValueError:
                pairs = []
            if not pairs or not all(sign for _, sign, _ in pairs):
                raise InvalidInputError(
                    "The arguments cannot be read.", 'Quote values with spaces: name="two words".'
                )
        return {key: _value(properties.get(key, {}), value) for key, _, value in pairs}


def _split(text: str) -> tuple[str, str]:
    name, rest, *_ = *text.removeprefix("/").split(None, 1), "", ""
    return name, rest.strip()


def _value(schema: dict[str, Any], written: str) -> Any:
    if not any(option.get("type") == "string" for option in schema.get("anyOf", [schema])):
        with contextlib.suppress(ValueError, RecursionError):
            return json.loads(written)
    return written
