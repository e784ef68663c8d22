"""A provider that rejects one tool's schema fails the whole request, and names the tool."""

import re

from livekit.agents import APIStatusError

from voice_agent.tools.gate import Gate
from voice_agent.tools.servers.listing import SEPARATOR


def withhold_rejected(gate: Gate, error: BaseException) -> bool:
    """Whether the request is worth making again."""
    if not (isinstance(error, APIStatusError) and error.status_code in (400, 422)):
        return False
    named = set(re.findall(r"[\w-]+", f"{error.message} {error.body}"))
    rejected = [
        d["name"] for d in gate.toolbox.definitions() if d["name"] in named and SEPARATOR in d["name"]
    ]
    for name in rejected:
        gate.withhold(name, "the model's provider rejects its schema")
    return bool(rejected)
