"""How much of a long conversation the model is shown."""

from collections.abc import Iterable

from livekit.agents import llm


class Window:
    """Past its size, the older half goes at once. So requests keep their opening, which providers cache."""

    def __init__(self, characters: int, *, summarised: bool = False) -> None:
        """If it is `summarised`, the older half waits for `leave_out`, until the whole is twice the size."""
        self._characters = characters
        self._most = characters * (2 if summarised else 1)
        # The older half, while it waits.
        self.older: list[llm.ChatItem] = []
        self.left_out: set[str] = set()

    def shown(self, chat_ctx: llm.ChatContext) -> llm.ChatContext:
        return llm.ChatContext([item for item in chat_ctx.items if item.id not in self.left_out])

    def fitted(self, chat_ctx: llm.ChatContext) -> llm.ChatContext:
        """The prompt, which comes first, and the latest turn are always shown. A turn goes whole, with its tools."""
        prompt, *items = self.shown(chat_ctx).items
        size, cut = sum(map(_size, items)), 0
        overdue = size > self._most
        if size > self._characters:
            for start in _turns(items):
                size, cut = size - sum(map(_size, items[cut:start])), start
                if size <= self._characters // 2:
                    break
        self.older = items[:cut]
        if not overdue:
            return llm.ChatContext([prompt, *items])
        self.leave_out(self.older)
        return llm.ChatContext([prompt, *items[cut:]])

    def leave_out(self, items: Iterable[llm.ChatItem]) -> None:
        self.left_out.update(item.id for item in items)
        self.older = []


def _turns(items: list[llm.ChatItem]) -> list[int]:
    """Where each begins: with the user's words, or with what was recalled for them."""
    roles = [item.role if item.type == "message" else None for item in items]
    return [at - (at > 0 and roles[at - 1] == "system") for at, role in enumerate(roles) if role == "user"]


def _size(item: llm.ChatItem) -> int:
    if item.type == "message":
        return len(item.text_content or "")
    return len(getattr(item, "arguments", "")) + len(getattr(item, "output", ""))
