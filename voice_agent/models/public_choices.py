"""What a model choice that came through the API may not hold, beside a private URL."""

import re

from knowledge.model_choices import ModelChoice
from policy.errors import RefusedError
from voice_agent.runtime.public_urls import OPERATOR_CAN

# An option is an argument to a plugin's class, where any unknown one may be an address or a path.
HARMLESS_OPTIONS = (
    "instructions",
    "max_completion_tokens",
    "parallel_tool_calls",
    "prompt",
    "reasoning_effort",
    "speech_region",
    "speed",
    "temperature",
    "top_p",
    "verbosity",
)
# Such as nova-3, org/model or model:0, and neither a URL nor a path that starts anywhere.
_PLAIN_NAME = re.compile(r"(?!.*(\.\.|:/|//))\w[\w .:/+-]*(?<!\.gguf)", re.I)
# Azure's plugin makes a host name of it.
_REGION = re.compile(r"[a-z0-9]+")


def check(choice: ModelChoice) -> None:
    if other := next((name for name in choice.options if name not in HARMLESS_OPTIONS), None):
        raise RefusedError(
            f"The option {other[:80]!r} cannot be set through the API, "
            f"which takes {', '.join(HARMLESS_OPTIONS)}.",
            OPERATOR_CAN,
        )
    region = choice.options.get("speech_region")
    if region is not None and not (isinstance(region, str) and _REGION.fullmatch(region)):
        raise RefusedError(
            "Through the API, speech_region is one word such as westeurope, not an address.", OPERATOR_CAN
        )
    # With a URL these are only sent to that server, where a model may well be called by its file.
    if not choice.url and not all(
        _PLAIN_NAME.fullmatch(name) for name in (choice.model, choice.voice, choice.language) if name
    ):
        raise RefusedError(
            "Through the API, a model, a voice or a language is a name, not a file or an address.",
            OPERATOR_CAN,
        )
