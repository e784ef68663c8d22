"""A moment as one person tells it to another, for the model to repeat."""

from datetime import datetime


def time_of_day(moment: datetime) -> str:
    return f"{moment.hour % 12 or 12}:{moment:%M} {'AM' if moment.hour < 12 else 'PM'}"


def day(moment: datetime) -> str:
    return f"{moment:%A} {moment.day} {moment:%B %Y}"


def place(zone: str) -> str:
    """Such as "New York time". A zone that is no place keeps its name."""
    area, _, name = zone.rpartition("/")
    if area == "Etc" and name.startswith(("GMT+", "GMT-")):
        # These zones have the opposite sign of the offset that people mean.
        return f"UTC {'minus' if '+' in name else 'plus'} {name[4:]}"
    return f"{name.replace('_', ' ')} time" if area not in ("", "Etc") else name
