"""The values that providers take for the common options. One out of range would fail every request."""

import math
from typing import NamedTuple

from knowledge.model_choices import ModelChoice, Stage
from policy.errors import InvalidInputError
from voice_agent.models.keys import LOCAL, OPENAI


class _Range(NamedTuple):
    least: float
    most: float = math.inf
    whole: bool = False

    def admits(self, value: object) -> bool:
        return (
            not isinstance(value, bool)
            and isinstance(value, int | float)
            and self.least <= value <= self.most
            and not (self.whole and value % 1)
        )

    def __str__(self) -> str:
        until = f"to {self.most:g}" if self.most < math.inf else "up"
        return f"a {'whole ' * self.whole}number from {self.least:g} {until}"


class _OneOf(NamedTuple):
    values: tuple[object, ...]

    def admits(self, value: object) -> bool:
        return any(type(value) is type(one) and value == one for one in self.values)

    def __str__(self) -> str:
        *first, last = (str(one).lower() for one in self.values)
        return f"{', '.join(first)} or {last}"


_Limits = dict[str, _Range | _OneOf]

_ANYWHERE: _Limits = {
    "temperature": _Range(0),
    "top_p": _Range(0, 1),
    "max_completion_tokens": _Range(1, whole=True),
    "parallel_tool_calls": _OneOf((True, False)),
}
_UP_TO_TWO: _Limits = {"temperature": _Range(0, 2)}
_SPEED: _Limits = {"speed": _Range(0.25, 4)}
_OWN: dict[tuple[str, Stage], _Limits] = {
    (LOCAL, Stage.LLM): _UP_TO_TWO,
    (LOCAL, Stage.TTS): _SPEED,
    (OPENAI, Stage.LLM): {
        **_UP_TO_TWO,
        "reasoning_effort": _OneOf(("none", "minimal", "low", "medium", "high", "xhigh", "max")),
        "verbosity": _OneOf(("low", "medium", "high")),
    },
    (OPENAI, Stage.TTS): _SPEED,
    (OPENAI, Stage.REALTIME): {"speed": _Range(0.25, 1.5)},
    ("anthropic", Stage.LLM): {"temperature": _Range(0, 1)},
    ("google", Stage.LLM): _UP_TO_TWO,
    ("google", Stage.REALTIME): _UP_TO_TWO,
    ("groq", Stage.LLM): _UP_TO_TWO,
}


def check(stage: Stage, choice: ModelChoice) -> None:
    """What else a provider refuses shows only when it is sent a request."""
    for name, limit in (_ANYWHERE | _OWN.get((choice.provider, stage.served_as), {})).items():
        if (value := choice.options.get(name)) is not None and not limit.admits(value):
            raise InvalidInputError(
                f"This model takes {limit} as its {name.replace('_', ' ')}, and not {str(value)[:40]}.",
                "Change it, or leave it out for the default.",
            )
