"""What code knows of a session, for the parameters that a model may not set."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from policy import variables
from voice_agent.runtime.app_types import Context

VARIABLE = "var."
# Each with what a session is said to lack.
KNOWN = {
    "caller_number": "the other party's number",
    "verified_number": "a number whose PIN was accepted",
    "verified_contact": "a contact whose PIN was accepted",
    "line_number": "a line",
    "session_id": "an id",
    "channel": "a channel",
}
CHOICES = f"{', '.join(KNOWN)} or {VARIABLE}NAME"


@dataclass(frozen=True)
class CallFacts:
    context: Context
    line_number: str | None
    variable: Callable[[str], str]

    def __call__(self, fact: str) -> str:
        """Empty if this session has none."""
        if fact.startswith(VARIABLE):
            return self.variable(fact.removeprefix(VARIABLE))
        context = self.context
        # A caller chooses what is sent as their number.
        number = context.number if re.fullmatch(r"\+?[0-9]{3,15}", context.number or "") else None
        known = {
            "caller_number": number,
            "verified_number": context.verified_contact and number,
            "verified_contact": context.verified_contact,
            "line_number": self.line_number,
            "session_id": str(context.session_id),
            "channel": context.channel,
        }
        return known[fact] or ""


def exists(fact: str) -> bool:
    return fact in KNOWN or bool(re.fullmatch(re.escape(VARIABLE) + variables.NAME, fact))


def described(fact: str) -> str:
    return KNOWN.get(fact) or f"the variable {fact.removeprefix(VARIABLE)}"
