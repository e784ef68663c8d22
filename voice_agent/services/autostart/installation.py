"""Installing a home's units, taking them away, and how they are doing."""

import getpass
import os
from datetime import time
from pathlib import Path

from pydantic import BaseModel, Field, ValidationError

from policy.errors import InvalidInputError, RefusedError
from voice_agent.devstack import service_specs, stack
from voice_agent.runtime import processes
from voice_agent.runtime.home import Home
from voice_agent.runtime.progress import say
from voice_agent.runtime.settings import Settings
from voice_agent.services.autostart import shell_variables, units
from voice_agent.services.autostart.systemd import Manager
from voice_agent.services.backups import backup, daily


class Choices(BaseModel, frozen=True):
    """They stay in the home, so that installing again changes only what is named."""

    backups: Path = Field(default_factory=lambda: Path.home() / "backups")
    keep: int = Field(14, ge=1)
    at: time = time(3, 30)
    sip: bool = False


class Installed(BaseModel, frozen=True):
    units: list[Path]
    choices: Choices
    variables_saved: list[str]
    warnings: list[str]


class State(BaseModel, frozen=True):
    unit: str
    # In systemd's words, such as `active (running)`.
    state: str
    restarts: int
    next_backup: str | None
    last_backup: daily.Attempt | None
    backups_kept: int
    choices: Choices
    logs: str
    problems: list[str]


def choices(home: Home, **changes: object) -> Choices:
    path = _choices_file(home)
    try:
        saved = Choices.model_validate_json(path.read_bytes()) if path.exists() else Choices()
    except ValidationError:
        raise InvalidInputError(
            f"{path} is damaged.", "Delete it, and run `voice-agent service install` with your options."
        ) from None
    return saved.model_copy(update={name: value for name, value in changes.items() if value is not None})


def require_used(home: Home) -> None:
    """Under sudo, the default home is root's: an empty one, which would be served and backed up unnoticed."""
    if not (home.root / "erasures").is_dir():
        raise RefusedError(
            f"The home {home.root} has never been used.",
            "Run `voice-agent dev` once. If your data is elsewhere, set VOICE_AGENT_HOME, and use no sudo.",
        )
    if home.root.stat().st_uid != os.geteuid():
        raise RefusedError(f"The home {home.root} is another user's.", "Run this as that user, without sudo.")


def write(settings: Settings, chosen: Choices, folder: Path, *, user: bool) -> Installed:
    """All that the units need, and the units. Whatever can be refused is refused before anything is written."""
    home = settings.home
    require_used(home)
    if chosen.sip:
        service_specs.sip_media_ports(settings)
    shell = shell_variables.sort(settings)
    texts = units.texts(
        home, shell.for_unit, backup_at=chosen.at, drain_seconds=settings.drain_seconds, user=user
    )
    backup.make_folder(chosen.backups)
    if not os.access(chosen.backups, os.W_OK | os.X_OK):
        raise InvalidInputError(f"{chosen.backups} cannot be written to.", "Choose another with --backups.")
    folder.mkdir(parents=True, exist_ok=True)
    shell_variables.save(home, shell.for_home)
    _choices_file(home).write_text(chosen.model_dump_json(indent=2))
    for name, text in texts.items():
        (folder / name).write_text(text, encoding="utf-8")
        (folder / name).chmod(0o644)
    left_out = (
        f"The service will not have {', '.join(shell.left_out)} of this shell. "
        f"If a model or a tool needs one, add it to {home.root / '.env'}."
    )
    return Installed(
        units=[folder / name for name in texts],
        choices=chosen,
        variables_saved=sorted(shell.for_home),
        warnings=[left_out] if shell.left_out else [],
    )


def install(settings: Settings, chosen: Choices, manager: Manager) -> Installed:
    home, unit = settings.home, units.names(settings.home)
    require_used(home)
    own = manager.properties(unit.stack, "MainPID")["MainPID"]
    if (dev := processes.find(home, stack.DEV)) and str(dev.pid) != own:
        raise RefusedError(
            f"This home is running outside systemd (process {dev.pid}), and nothing was changed.",
            "Run `voice-agent stop` when no call is live, and then this again.",
        )
    done = write(settings, chosen, manager.folder, user=manager.user)
    manager.linger()
    manager.control("daemon-reload")
    manager.control("enable", unit.stack, unit.timer)
    manager.control("restart", unit.timer)
    say("Restarting, once live calls have ended." if dev else "Starting.")
    manager.control(
        "restart", unit.stack, remedy=f"It is installed, and is tried again. See `{_logs(manager, home)}`."
    )
    return done.model_copy(update={"warnings": [*done.warnings, *_unless_lingering(manager)]})


def uninstall(home: Home, manager: Manager) -> list[Path]:
    """Lingering stays on, since the user's other units may need it."""
    unit = units.names(home)
    present = [name for name in reversed(unit) if (manager.folder / name).exists()]
    if present:
        say("Stopping, once live calls have ended.")
        manager.control("stop", *present)
        manager.control("disable", *present)
        for name in present:
            (manager.folder / name).unlink()
        manager.control("daemon-reload")
    return [manager.folder / name for name in present]


def state(home: Home, manager: Manager) -> State:
    unit, chosen, last = units.names(home), choices(home), daily.last_attempt(home)
    if not (manager.folder / unit.stack).exists():
        raise RefusedError(f"No service is installed for {home.root}.", "Run `voice-agent service install`.")
    now = manager.properties(unit.stack, "ActiveState", "SubState", "UnitFileState", "NRestarts")
    timer = manager.properties(unit.timer, "ActiveState", "NextElapseUSecRealtime")
    in_hand = manager.properties(unit.backup, "SubState")["SubState"] == "start"
    last = None if in_hand else last
    again = "Run `voice-agent service install`."
    problems = {
        f"It is not running. See `{_logs(manager, home)}`. {again}": now["ActiveState"] != "active",
        f"It will not start after a reboot. {again}": now["UnitFileState"] != "enabled",
        f"No backup is planned. {again}": timer["ActiveState"] != "active",
        f"The last backup failed. {last and last.problem}": bool(last and last.problem),
    }
    return State(
        unit=unit.stack,
        state=f"{now['ActiveState']} ({now['SubState']})",
        restarts=int(now["NRestarts"]),
        next_backup="under way" if in_hand else timer.get("NextElapseUSecRealtime") or None,
        last_backup=last,
        backups_kept=len(daily.files_in(chosen.backups, home)),
        choices=chosen,
        logs=_logs(manager, home),
        problems=[*(text for text, applies in problems.items() if applies), *_unless_lingering(manager)],
    )


def _unless_lingering(manager: Manager) -> list[str]:
    if manager.starts_at_boot():
        return []
    return [f"It runs only while you are signed in. Run `sudo loginctl enable-linger {getpass.getuser()}`."]


def _logs(manager: Manager, home: Home) -> str:
    return manager.typed("journalctl", "--unit", units.names(home).stack)


def _choices_file(home: Home) -> Path:
    return home.root / "service.json"
