"""The folder that holds one installation's data, secrets and logs."""

import os
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from policy.errors import InvalidInputError

SYSTEM_CACHE = Path("/var/cache/voice-agent")


def default_home() -> Path:
    return platformdirs.user_data_path("voice-agent")


def default_cache() -> Path:
    # Root's own folder is closed to the unprivileged user that Postgres has to run as.
    if os.geteuid() == 0 and sys.platform == "linux":
        return SYSTEM_CACHE
    return platformdirs.user_cache_path("voice-agent")


def make_readable_folder(folder: Path) -> None:
    """Whatever the umask, other users can read what is made here. Existing folders keep their modes."""
    if not folder.is_dir():
        make_readable_folder(folder.parent)
        folder.mkdir(exist_ok=True)
        folder.chmod(0o755)


@dataclass(frozen=True)
class Home:
    root: Path

    def folder(self, name: str) -> Path:
        path = self.root / name
        try:
            self.root.mkdir(mode=0o700, parents=True, exist_ok=True)
            path.mkdir(mode=0o700, exist_ok=True)
        except OSError as error:
            raise InvalidInputError(
                f"The folder {path} cannot be made: {error.strerror}.",
                "Set VOICE_AGENT_HOME to a folder that you may write to.",
            ) from error
        return path

    @property
    def run(self) -> Path:
        return self.folder("run")

    @property
    def spool(self) -> Path:
        return self.folder("spool")

    @property
    def erasures(self) -> Path:
        return self.folder("erasures")

    @property
    def lone_tags(self) -> Path:
        return self.root / "reasoning"

    def kept_audio(self, account_id: object) -> Path:
        return self.root / "audio" / str(account_id)

    def log(self, name: str) -> Path:
        return self.folder("logs") / f"{name}.log"

    def secret(self, name: str, generate: Callable[[], str]) -> str:
        """The named secret, generated on first use. Processes that race all get the winner's."""
        path = self.folder("secrets") / name
        if not path.exists():
            with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft:
                draft.write(generate())
                draft.flush()
                os.fsync(draft.fileno())
                try:
                    os.link(draft.name, path)
                except FileExistsError:
                    return path.read_text().strip()
        return path.read_text().strip()
