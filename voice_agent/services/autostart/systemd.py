"""The systemd manager that runs this user's units: the system's for root, and otherwise the user's own."""

import os
import socket
import subprocess
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from policy.errors import UnavailableError

# What sd_booted(3) looks for. A container may have systemctl and still not run systemd.
_BOOTED = Path("/run/systemd/system")


@dataclass(frozen=True)
class Manager:
    folder: Path
    user: bool

    def typed(self, program: str, *words: str) -> str:
        """A command for the owner to run."""
        return " ".join(self._command(program, *words))

    def control(self, *words: str, remedy: str = "") -> str:
        done = _run(self._command("systemctl", *words))
        if done.returncode:
            no_session = self.user and " bus" in done.stderr
            raise UnavailableError(
                f"`{self.typed('systemctl', *words)}` failed: {done.stderr.strip()}",
                "Sign in as this user, by ssh or at the machine: `su` and `sudo -u` do not reach its systemd."
                if no_session
                else remedy,
            )
        return done.stdout

    def properties(self, unit: str, *names: str) -> dict[str, str]:
        shown = self.control("show", f"--property={','.join(names)}", unit)
        return dict(line.partition("=")[::2] for line in shown.splitlines())

    def starts_at_boot(self) -> bool:
        """A user's manager does only if it lingers. Otherwise it runs from sign-in to sign-out."""
        asked = ["loginctl", "show-user", str(os.geteuid()), "--property=Linger", "--value"]
        return not self.user or _run(asked).stdout.strip() == "yes"

    def linger(self) -> None:
        if not self.starts_at_boot():
            _run(["loginctl", "--no-ask-password", "enable-linger", str(os.geteuid())])

    def _command(self, program: str, *words: str) -> list[str]:
        return [program, *["--user"] * self.user, *words]


def is_for_user() -> bool:
    return os.geteuid() != 0


def manager() -> Manager:
    if not _BOOTED.is_dir():
        raise UnavailableError(
            "systemd does not run here, as on macOS, in most containers, and in WSL until it is turned on.",
            "Have your own supervisor run `voice-agent service run`, and cron `voice-agent service backup`. "
            "See `voice-agent docs show keep-running`.",
        )
    if is_for_user():
        return Manager(platformdirs.user_config_path("systemd") / "user", user=True)
    return Manager(Path("/etc/systemd/system"), user=False)


def report_ready() -> None:
    """As sd_notify(3) does, if systemd started this process."""
    if address := os.environ.get("NOTIFY_SOCKET"):
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as channel:
            channel.sendto(b"READY=1", "\0" + address[1:] if address.startswith("@") else address)


def _run(command: list[str]) -> "subprocess.CompletedProcess[str]":
    return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False)
