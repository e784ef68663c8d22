"""What is said while the user waits. It goes to standard error, which leaves standard output to results.

Imports only the standard library, since `make setup` uses it before anything is installed.
"""

import contextlib
import os
import sys
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

_SECONDS_BETWEEN_LINES = 5.0
_SECONDS_BETWEEN_LOOKS = 0.5
_ERASE_LINE = "\r\x1b[K"


@dataclass(eq=False)
class Step:
    # What is being done, which its owner may change at any time.
    text: str
    overall: bool


class _Status:
    """The steps under way, on one line: rewritten in place on a terminal, and repeated now and then in a log."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._steps: list[Step] = []
        self._idle = threading.Event()
        self._began = self._written = 0.0
        self._on_screen = False

    def add(self, step: Step) -> None:
        with self._lock:
            if not self._steps:
                self._began = self._written = time.monotonic()
                self._idle = threading.Event()
                # A thread goes on while an import holds up the event loop.
                threading.Thread(target=self._show_until, args=[self._idle], daemon=True).start()
            self._steps.append(step)

    def remove(self, step: Step) -> None:
        with self._lock:
            self._steps.remove(step)
            if not self._steps:
                self._idle.set()
                self.write("")

    def write(self, text: str) -> None:
        # A closed terminal must not stop the cleaning up that follows.
        with self._lock, contextlib.suppress(OSError):
            print(_ERASE_LINE * self._on_screen + text, end="", file=sys.stderr, flush=True)
            self._on_screen, self._written = False, time.monotonic()

    def _show_until(self, idle: threading.Event) -> None:
        while not idle.wait(_SECONDS_BETWEEN_LOOKS):
            with self._lock:
                if not idle.is_set():
                    self._show()

    def _show(self) -> None:
        shown = [step for step in self._steps if not step.overall] or self._steps
        line = f"[{time.monotonic() - self._began:.0f} s] {'; '.join(step.text for step in shown)}"
        if columns := _terminal_columns():
            # A line that wrapped could not be erased.
            self.write(line[: columns - 1])
            self._on_screen = True
        elif time.monotonic() - self._written >= _SECONDS_BETWEEN_LINES:
            self.write(f"{line}\n")


_status = _Status()


def say(line: str) -> None:
    _status.write(f"{line}\n")


@contextlib.contextmanager
def step(text: str, *, overall: bool = False) -> Iterator[Step]:
    """Show that this is under way. An `overall` step is shown only while there is no other."""
    _status.add(current := Step(text, overall))
    try:
        yield current
    finally:
        _status.remove(current)


def last_line(log: Path) -> str:
    """What a program said last, which is usually why it failed."""
    lines = log.read_bytes()[-2000:].decode(errors="replace").strip().splitlines()
    return lines[-1].strip()[:300] if lines else "it wrote nothing"


def _terminal_columns() -> int:
    """None of them unless standard error is a terminal that can erase a line."""
    try:
        return 0 if os.environ.get("TERM") == "dumb" else os.get_terminal_size(sys.stderr.fileno()).columns
    except (OSError, ValueError):
        return 0
