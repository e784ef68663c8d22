"""Takes a model's reasoning out of its reply, where the server leaves it in the text.

Some models send only the closing tag. So a home's first reply from a server is not spoken until it is whole,
and a model that has sent a lone tag is always heard out to it. If one that usually sends none does so once,
the words before the tag may be spoken that once.
"""

import contextlib
import hashlib
import re
from pathlib import Path

_NAMES = ("think", "thinking", "thought", "reasoning")
_TAG = re.compile(rf"<(/?)({'|'.join(_NAMES)})>", re.I)
_TAGS = [f"<{slash}{name}>" for name in _NAMES for slash in ("", "/")]


class ReasoningFilter:
    """Some templates open the reasoning themselves, so that only its closing tag is sent.

    Until that comes, reasoning cannot be told from a reply. With `hold`, nothing is passed on before it or the end.
    """

    def __init__(self, *, hold: bool) -> None:
        self._hold = hold
        self._held = ""
        # What may be the start of a tag.
        self._rest = ""
        self._inside = ""
        self._begun = False
        self.saw_lone_tag = False
        # Whether text that was passed on has since proved to be reasoning. The reader clears it.
        self.retracted = False

    def push(self, text: str) -> str:
        text, position = self._rest + text, 0
        for tag in _TAG.finditer(text):
            self._take(text[position : tag.start()])
            position, closing, name = tag.end(), bool(tag[1]), tag[2].lower()
            if not closing:
                self._inside = self._inside or name
            elif not self._inside:
                self.retracted |= self._begun
                self._held, self._hold, self._begun, self.saw_lone_tag = "", False, False, True
            elif name == self._inside:
                self._inside, self._hold = "", False
        text = text[position:]
        start = text.rfind("<")
        cut = (
            start if start >= 0 and any(tag.startswith(text[start:].lower()) for tag in _TAGS) else len(text)
        )
        self._take(text[:cut])
        self._rest = text[cut:]
        return "" if self._hold else self._release()

    def finish(self) -> str:
        self._take(self._rest)
        self._rest = ""
        return self._release()

    def _take(self, text: str) -> None:
        if not self._inside:
            self._held += text

    def _release(self) -> str:
        text, self._held = self._held if self._begun else self._held.lstrip(), ""
        self._begun |= bool(text)
        return text


class LoneTags:
    """Which models have been seen to close their reasoning with a lone tag, and which to reply without.

    It is kept in the home, since each call has a process of its own. A full disk only loses the knowledge.
    """

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._known: dict[str, bool] = {}

    def sent_by(self, model: str) -> bool | None:
        if model not in self._known:
            with contextlib.suppress(OSError):
                self._known[model] = self._path(model).read_bytes() != b"plain"
        return self._known.get(model)

    def note(self, model: str, sent: bool) -> None:
        """Once it has sent one, it may again."""
        if self.sent_by(model) not in (True, sent):
            self._known[model] = sent
            with contextlib.suppress(OSError):
                self._folder.mkdir(mode=0o700, exist_ok=True)
                self._path(model).write_bytes(b"lone" if sent else b"plain")

    def _path(self, model: str) -> Path:
        return self._folder / hashlib.sha256(model.encode()).hexdigest()
