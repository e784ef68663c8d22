"""What is said while the user waits. It goes to standard error, which leaves standard output to results."""

import contextlib
import sys
from pathlib import Path


def say(line: str) -> None:
    # A closed terminal must not stop the cleaning up that follows.
    with contextlib.suppress(OSError):
        print(line, file=sys.stderr, flush=True)


def last_line(log: Path) -> str:
    """What a program said last, which is usually why it failed."""
    lines = log.read_bytes()[-2000:].decode(errors="replace").strip().splitlines()
    return lines[-1].strip()[:300] if lines else "it wrote nothing"
