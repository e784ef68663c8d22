"""What a role has as `self.agent`. But for local paths, the host does the work."""

import base64
from collections.abc import Awaitable, Callable, Mapping
from pathlib import Path
from typing import Any

from voice_agent.fleet.role_runtime.errors import RoleError
from voice_agent.fleet.role_runtime.ipc import ORIGIN

Ask = Callable[..., Awaitable[Any]]


class _Capability:
    def __init__(self, ask: Ask, folder: Path) -> None:
        self._ask = ask
        self._folder = folder


class Llm(_Capability):
    """The capability `ai.llm`."""

    async def generate(self, prompt: str, *, system: str = "") -> str:
        """Ask the agent's chat model. Its tokens count against the account's daily limit."""
        return str(await self._ask("generate", prompt=prompt, system=system))


class Gateway(_Capability):
    """The capability `comm.gateway`. Require `comm.gateway.webhook` or `comm.gateway.telegram` to have that
    channel's settings checked beforehand.
    """

    async def send_text(self, channel: str, recipient: str | int, text: str) -> None:
        """Send a text on the channel `chat`, `webhook` or `telegram`.

        On `chat` it becomes a notice, and the recipient is ignored. `webhook` needs `WEBHOOK_URL` and
        `WEBHOOK_SECRET`, and posts `{"type": "agent.text", "data": {"agent", "recipient", "text",
        "call_id"}}` once, signed as Standard Webhooks specifies. `telegram` needs `TELEGRAM_BOT_TOKEN`, takes
        `TELEGRAM_API_URL`, and its recipient is a chat id.
        """
        await self._ask("send_text", channel=channel, recipient=str(recipient), text=text)


class Assets(_Capability):
    """The capability `store.assets`: files of up to about 10 MB, kept in Postgres and so in backups. A call's
    work shares no asset with other work.
    """

    async def write(self, name: str, content: str | bytes) -> None:
        text = base64.b64encode(content).decode() if isinstance(content, bytes) else content
        await self._ask("write_asset", name=name, content=text, is_binary=isinstance(content, bytes))

    async def read(self, name: str) -> str | bytes | None:
        if (asset := await self._ask("read_asset", name=name)) is None:
            return None
        return base64.b64decode(asset["content"]) if asset["is_binary"] else str(asset["content"])

    async def names(self, prefix: str = "") -> list[str]:
        return list(await self._ask("asset_names", prefix=prefix))

    async def delete(self, name: str) -> bool:
        return bool(await self._ask("delete_asset", name=name))

    def safe_path(self, *parts: str) -> Path:
        """A path in the agent's own folder on this machine, which is in no backup. A call's work gets none."""
        if ORIGIN.get()[0]:
            raise RoleError("A local file could not be erased with its call. Use write() for a call's data.")
        try:
            root = self._folder.resolve()
            path = root.joinpath(*parts).resolve()
        except (OSError, RuntimeError, ValueError):
            raise RoleError("That is no usable path.") from None
        if ".." in Path(*parts).parts or not path.is_relative_to(root):
            raise RoleError("That path leaves the agent's folder.")
        (path.parent if path != root else root).mkdir(parents=True, exist_ok=True)
        return path


class Ledger(_Capability):
    """The capability `store.ledger`. It cannot be changed or erased, so it takes only numbers, booleans, and
    texts that stand in the roles' files. Work that has a caller's words can add no computed numbers either.
    """

    async def append(self, kind: str, /, **facts: bool | float | str | None) -> None:
        await self._ask("append", kind=kind, facts=facts)

    async def entries(self, kind: str | None = None, limit: int = 50) -> list[dict[str, Any]]:
        return list(await self._ask("entries", kind=kind, limit=limit))


CAPABILITIES = {"ai.llm": Llm, "comm.gateway": Gateway, "store.assets": Assets, "store.ledger": Ledger}


class _Mounted(dict[str, Any]):
    def __missing__(self, name: str) -> Any:
        raise RoleError(f"{name} is not mounted. Name it in the role's REQUIRES.")


class OwnAgent:
    """What a role has as `self.agent`. Its `name`, `id`, `rules` and `messages` come from agent.yml, and
    `capabilities[NAME]` gives a capability that the role requires.
    """

    def __init__(self, ask: Ask, about: Mapping[str, Any]) -> None:
        self._ask = ask
        self.name: str = about["name"]
        self.id: str = about["id"]
        self.rules: str = about["rules"]
        self.messages: Mapping[str, str] = about["messages"]
        self.capabilities: Mapping[str, Any] = _Mounted(
            {name: CAPABILITIES[name](ask, Path(about["folder"])) for name in about["capabilities"]}
        )

    @property
    def call_id(self) -> str | None:
        """The call that this work arose from, if any."""
        return ORIGIN.get()[0]

    async def emit(self, event: str, /, **data: Any) -> None:
        """Send an event to this agent's own handlers, with up to 64 KiB of JSON. It raises `RoleError` if no
        role handles the event, or if 10,000 are waiting.
        """
        await self._ask("emit", event=event, data=data)

    async def tell_parent(self, /, **data: Any) -> None:
        """Send the event `child_message` to this agent's parent."""
        await self._ask("tell_parent", data=data)

    async def tell_child(self, child: str, /, **data: Any) -> None:
        """Send the event `parent_message` to the child of that name."""
        await self._ask("tell_child", child=child, data=data)

    async def children(self) -> list[str]:
        """The names of this agent's children."""
        return list(await self._ask("children"))
