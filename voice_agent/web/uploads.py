"""A file that a request brings."""

import contextlib
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path

from pydantic import Base64Bytes, Field

from policy.errors import InvalidInputError, VoiceAgentError
from voice_agent.runtime.settings import Settings
from voice_agent.web.routing import Input


class Upload(Input, frozen=True):
    name: str = Field(max_length=255, description="Its ending helps to tell its format.")
    content: Base64Bytes

    @contextlib.contextmanager
    def as_file(self, settings: Settings) -> Iterator[Path]:
        """For the readers that the command line uses. Their errors then name the file, and not our folder."""
        name = re.sub(r"[^\w. -]", "_", self.name)[-60:].strip(". ") or "upload"
        with tempfile.TemporaryDirectory(dir=settings.home.folder("uploads")) as folder:
            (path := Path(folder, name)).write_bytes(self.content)
            try:
                yield path
            except VoiceAgentError as error:
                if folder not in str(error):
                    raise
                raise InvalidInputError(*(part.replace(f"{folder}/", "") for part in error.args)) from None
