"""What is refused when something is given twice, or is added although it exists."""

from collections.abc import Iterable

from policy.channels import Audience
from policy.errors import InvalidInputError, RefusedError

TOLD = {Audience.OWNER: "you alone", Audience.VERIFIED: "verified callers", Audience.ANYONE: "any caller"}


def check_names(names: Iterable[str], things: str) -> None:
    """Before they become the keys of a mapping, where the last would win."""
    seen = set()
    for name in names:
        if (plain := " ".join(name.casefold().split())) in seen:
            raise InvalidInputError(
                f"Two {things} are named {name.strip()[:80]!r}.", "Rename or remove one of them."
            )
        seen.add(plain)


def exists(what: str, audience: Audience) -> RefusedError:
    return RefusedError(
        f"This {what} exists already, for {TOLD[audience]}. Nothing was changed.",
        "To change who may be told, edit the one that exists.",
    )
