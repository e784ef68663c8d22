"""Paths as users give them."""

import os
from pathlib import Path


def expanded(path: Path | str) -> Path:
    """With a leading `~` as a shell takes it: `~$list.csv` names no user, and so stays as it is."""
    return Path(os.path.expanduser(path))  # noqa: PTH111 (Path's raises for such a name)
