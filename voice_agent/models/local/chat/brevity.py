"""When to end a reply that a small model would not end by itself."""

import re

# Without a limit in the request: stop at the first sentence end past the one, and anyhow at the other.
ENOUGH_CHARACTERS = 200
DEFAULT_TOKEN_LIMIT = 96

_SENTENCE_END = re.compile(r"[^\W\d_]{4}[.!?][\"')]?$")
_LOOP = re.compile(r"(.{12,}?)\1\1$|(.{40,}?)\2$", re.DOTALL)


def is_long_enough(reply: str, following: str) -> bool:
    """Short words and numbers before a full stop ("Dr.", "3.") are not taken for a sentence's end."""
    return len(reply) >= ENOUGH_CHARACTERS and following[:1].isspace() and bool(_SENTENCE_END.search(reply))


def is_looping(reply: str) -> bool:
    """Checked on the text, because a sampler's penalties also punish quoting a memory or a tool's result."""
    return bool(_LOOP.search(reply[-300:]))
