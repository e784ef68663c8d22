"""The text of a home's systemd units. Every user of the machine can read them, so they hold no secret."""

import math
import re
import sys
from collections.abc import Mapping
from datetime import time
from pathlib import Path
from typing import NamedTuple

from policy.errors import InvalidInputError
from voice_agent.runtime.home import Home
from voice_agent.services.backups.daily import tag_of

_HEADING = (
    "# `voice-agent service install` writes this file anew. Put your own changes in `systemctl edit`.\n"
)
# After the calls have ended, for a backup in hand and for each service's own stop.
_SECONDS_TO_STOP = 300
# Control characters, and bytes that are not UTF-8.
_UNWRITABLE = re.compile("[\x00-\x1f\x7f\ud800-\udfff]")


class Names(NamedTuple):
    stack: str
    backup: str
    timer: str


def names(home: Home) -> Names:
    usual = home.root.resolve() == (Path.home() / ".local/share/voice-agent").resolve()
    stem = "voice-agent" if usual else f"voice-agent-{tag_of(home)}"
    return Names(f"{stem}.service", f"{stem}-backup.service", f"{stem}-backup.timer")


def texts(
    home: Home, variables: Mapping[str, str], *, backup_at: time, drain_seconds: float, user: bool
) -> dict[str, str]:
    """By file name. `user` is for a user's own manager, which knows none of the system's targets."""
    unit, root = names(home), _plain(str(home.root.resolve()))
    # The slash keeps a last space or backslash in the name. A home that is gone stops the unit here, before
    # an empty one is made in its place.
    shared = [
        f"WorkingDirectory={root}/",
        *(f"Environment={_quoted(f'{name}={value}')}" for name, value in variables.items()),
        "Restart=on-failure",
    ]
    network = [] if user else ["Wants=network-online.target", "After=network-online.target remote-fs.target"]
    stack = [
        "[Unit]",
        f"Description=voice-agent in {root}/",
        *network,
        "StartLimitIntervalSec=0",
        "\n[Service]",
        "Type=notify",
        f"ExecStart={_command('run')}",
        *shared,
        "RestartSec=10",
        "# A start may have models to download.",
        "TimeoutStartSec=30min",
        "# Only the supervisor gets SIGTERM. It lets calls finish, and stops Postgres last.",
        "KillMode=mixed",
        f"TimeoutStopSec={math.ceil(drain_seconds) + _SECONDS_TO_STOP}",
        "# The supervisor replaces a process that ran out of memory, and the other calls go on.",
        "OOMPolicy=continue",
        "\n[Install]",
        f"WantedBy={'default' if user else 'multi-user'}.target",
    ]
    backup = [
        "[Unit]",
        f"Description=Backup of voice-agent in {root}/",
        f"After={unit.stack}",
        "\n[Service]",
        "Type=oneshot",
        f"ExecStart={_command('backup')}",
        *shared,
        "RestartSec=1h",
        "TimeoutStartSec=6h",
        "KillMode=mixed",
    ]
    timer = [
        "[Unit]",
        f"Description=Daily backup of voice-agent in {root}/",
        "\n[Timer]",
        f"OnCalendar=*-*-* {backup_at:%H:%M}:00",
        "# A machine that was off at that time makes the backup when it is on again.",
        "Persistent=true",
        "\n[Install]",
        "WantedBy=timers.target",
    ]
    return {
        name: "\n".join([_HEADING, *lines, ""])
        for name, lines in zip(unit, (stack, backup, timer), strict=True)
    }


def _command(verb: str) -> str:
    if re.search(r"""["'\\]""", sys.executable):
        raise InvalidInputError(
            f"systemd runs no program with a quote or a backslash in its path, as {sys.executable} has.",
            "Install voice-agent in another folder.",
        )
    # The colon takes away the meaning of `$`.
    return f"{_quoted(':' + sys.executable)} -P -m voice_agent service {verb}"


def _quoted(word: str) -> str:
    return '"{}"'.format(_plain(word).replace("\\", "\\\\").replace('"', '\\"'))


def _plain(text: str) -> str:
    if _UNWRITABLE.search(text):
        raise InvalidInputError(
            f"{text!r} has a character that a systemd unit cannot hold.", "Give that folder another name."
        )
    return text.replace("%", "%%")
