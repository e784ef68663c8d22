"""`.env` files, as editors and shells on any system save them."""

import io
import re
from pathlib import Path

from dotenv.parser import parse_stream

from policy.errors import InvalidInputError
from voice_agent.runtime.text_files import read_text

_SHELL_PREFIX = re.compile(r"^[ \t]*(?:(?:set|export)[ \t]+|\$env:)(?=\w+[ \t]*=)", re.I | re.M)
_CURLY_QUOTES = re.compile(r"=[ \t]*[\u201c\u2018](.*)[\u201d\u2019][ \t]*$", re.M)
_NAME = re.compile(r"[A-Za-z_][\w.]*")
_FILE_BYTES = 1024 * 1024
_OURS = ("VOICE_AGENT_", "LIVEKIT_", "OPENAI_", "DATABASE_URL")


def read(path: Path) -> dict[str, str]:
    """The file's variables. `$` has no meaning in a value, since passwords contain it."""
    text = read_text(path, _FILE_BYTES).replace("\u00a0", " ")
    text = _CURLY_QUOTES.sub(r"='\1'", _SHELL_PREFIX.sub("", text))
    variables = {}
    for binding in parse_stream(io.StringIO(text)):
        name, value, source = binding.key, binding.value, binding.original.string
        if binding.error or (name and (value is None or "\0" in value or not _NAME.fullmatch(name))):
            blank_lines = source[: len(source) - len(source.lstrip())].count("\n")
            # The line itself is not shown: it may hold a key.
            raise InvalidInputError(
                f"Line {binding.original.line + blank_lines} of {path} is not NAME=value.",
                "Fix it, or start it with # to make it a comment.",
            )
        if name and value is not None:
            variables[name.upper() if name.upper().startswith(_OURS) else name] = value.strip()
    return variables
