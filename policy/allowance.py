"""Whether an account may spend more on the operator's provider keys today."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

from policy.errors import RefusedError, UnavailableError

WARN_AT = 0.8
_OWN = "Use a key or a model of its own (`voice-agent key set`, `voice-agent model set`)"


class AllowanceError(RefusedError, UnavailableError):
    """A refusal, and for whatever can do without a model, a model that is not to be had."""


class Measure(StrEnum):
    TOKENS = "tokens"
    SPEECH_MINUTES = "minutes of speech"


@dataclass(frozen=True)
class Amount:
    tokens: int = 0
    # Heard and spoken.
    speech_minutes: float = 0

    def __add__(self, other: "Amount") -> "Amount":
        return Amount(self.tokens + other.tokens, self.speech_minutes + other.speech_minutes)

    def of(self, measure: Measure) -> float:
        return self.tokens if measure is Measure.TOKENS else self.speech_minutes


DEFAULT_CAP = Amount(tokens=1_000_000, speech_minutes=120)


def covers(cap: Amount | None, measures: Iterable[Measure]) -> bool:
    """A cap of nothing grants nothing."""
    return cap is not None and all(cap.of(measure) > 0 for measure in measures)


def refusal(cap: Amount | None, used: Amount, measures: Iterable[Measure]) -> AllowanceError | None:
    for measure in measures:
        if cap is None or not cap.of(measure):
            return AllowanceError(
                f"This account has no grant {f'of {measure} on' if cap else 'to use'} the operator's keys.",
                f"{_OWN}, or ask the operator to run `voice-agent key grant`.",
            )
        if used.of(measure) >= cap.of(measure):
            return AllowanceError(
                f"This account has used today's {cap.of(measure):,.0f} {measure} on the operator's keys.",
                f"{_OWN}, wait until midnight UTC, or ask the operator to raise the cap with "
                "`voice-agent key grant`.",
            )
    return None


def nearly_used(cap: Amount | None, used: Amount) -> list[Measure]:
    """Also those that are used up."""
    return [one for one in Measure if cap and cap.of(one) and used.of(one) >= WARN_AT * cap.of(one)]
