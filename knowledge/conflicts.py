"""Keeps an edit that was made from an old view from overwriting a newer change."""

from datetime import datetime

from knowledge.documents import StaleError


def check(what: str, updated_at: datetime, seen: datetime | None) -> None:
    """`seen` is the `updated_at` that the edit was made from, if it was made from a view."""
    if seen is not None and seen != updated_at:
        raise StaleError(
            f"The {what} has been changed since you opened it, so nothing was saved.",
            "Open it again, and make your change to the newer one.",
        )
