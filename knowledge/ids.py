"""Ids that are given by their start."""

from uuid import UUID


def starting_with(digits: str) -> tuple[UUID, UUID]:
    """The first and the last id with these hexadecimal digits in front: a range, which an index can serve."""
    return UUID(digits.ljust(32, "0")), UUID(digits.ljust(32, "f"))
