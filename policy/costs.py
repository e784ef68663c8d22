"""Money: what a session cost, the owner's own prices, and the monthly cap. All amounts are US dollars."""

import math
from typing import Annotated, Literal

from pydantic import BaseModel, Field, computed_field

WARN_AT = 0.8
SMS = "carrier/sms"
# The alphabet of GSM 03.38 beyond ASCII, and the characters that take two places in it.
_GSM = "£¥èéùìòÇØøÅåÆæßÉ¤¡ÄÖÑÜ§¿äöñüà€"
_GSM_DOUBLE = "^{}\\[]~|€"
_Rate = Annotated[float, Field(ge=0, le=1_000_000, allow_inf_nan=False)] | None


class CostPart(BaseModel, frozen=True):
    """What one model, or the carrier, cost."""

    stage: str
    name: str
    """As `cost price` takes it."""
    amount: float | None
    """Null if no price was known."""
    source: Literal["local", "library", "owner", "unknown"]


class Cost(BaseModel, frozen=True):
    """By the prices of its time."""

    currency: Literal["USD"] = "USD"
    parts: list[CostPart]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def known(self) -> float:
        """The sum of the parts whose price was known."""
        return round(sum(part.amount or 0 for part in self.parts), 8)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def total(self) -> float | None:
        """Null if the price of any part was unknown."""
        return None if self.unknown else self.known

    @property
    def unknown(self) -> list[str]:
        return [part.name for part in self.parts if part.amount is None]


class Rates(BaseModel, frozen=True, extra="forbid"):
    """An owner's price. Those that are given are added up."""

    per_minute: _Rate = None
    per_million_characters: _Rate = None
    per_million_input_tokens: _Rate = None
    per_million_output_tokens: _Rate = None
    per_message: _Rate = None

    def of(
        self,
        *,
        minutes: float = 0,
        characters: int = 0,
        input_tokens: int = 0,
        output_tokens: int = 0,
        messages: int = 0,
    ) -> float | None:
        """None if it is a price for something that was not measured, which would make the use look free."""
        pairs = (
            (self.per_minute, minutes),
            (self.per_million_characters, characters / 1e6),
            (self.per_million_input_tokens, input_tokens / 1e6),
            (self.per_million_output_tokens, output_tokens / 1e6),
            (self.per_message, messages),
        )
        amount = sum(rate * used for rate, used in pairs if rate)
        return None if not amount and any(rate for rate, _ in pairs) else amount


# What the cap counts where no price is known, by stage. They are dear, so that it is reached early and not late.
_TOKENS = Rates(per_million_input_tokens=5, per_million_output_tokens=25)
_VOICE = Rates(per_million_characters=200)
_GUESSES = {
    "stt": Rates(per_minute=0.02),
    "tts": _VOICE,
    "caller_voice": _VOICE,
    "realtime": Rates(per_million_input_tokens=40, per_million_output_tokens=80),
    "embeddings": Rates(per_million_input_tokens=0.2),
    "carrier": Rates(per_minute=0.05),
    "sms": Rates(per_message=0.1),
}


def guess_for(stage: str) -> Rates:
    return _GUESSES.get(stage, _TOKENS)


def sms_parts(text: str) -> int:
    """How many messages a carrier bills it as."""
    if all((one.isascii() and one != "`") or one in _GSM for one in text):
        length, alone, joined = len(text) + sum(one in _GSM_DOUBLE for one in text), 160, 153
    else:
        length, alone, joined = len(text.encode("utf-16-le", "replace")) // 2, 70, 67
    return 1 if length <= alone else math.ceil(length / joined)


def money(amount: float) -> str:
    """A call can cost a fraction of a cent, which must not look like nothing."""
    if 0 < amount < 0.0001:
        return "<$0.0001"
    return f"${amount:.4f}" if amount < 1 and round(amount, 4) != round(amount, 2) else f"${amount:,.2f}"


def told(cost: Cost | None) -> str:
    if cost is None or (cost.total is None and not cost.known):
        return "unknown"
    return money(cost.known) if cost.total is not None else f"{money(cost.known)} + unknown"


def counted(known: float, guessed: float) -> str:
    return (
        f"{money(known)} and a guess of {money(guessed)} for what has no price" if guessed else money(known)
    )


def why_not_spend(known: float, guessed: float, cap: float | None) -> str | None:
    if cap is None or known + guessed < cap:
        return None
    return (
        f"This month's known cost is {counted(known, guessed)}, and the account's cap is {money(cap)}, so calls and "
        "paid models are refused. Wait for next month, or raise it with `voice-agent cost cap`."
    )


def guessed_at(name: str) -> str:
    return (
        f"No price is known for {name}, so the monthly cap counts it at a high guess. "
        "Give one with `voice-agent cost price`, or in the console under Settings, Cost."
    )
