"""A line's lists of people for warm transfers, from what the owner gave."""

import re
from collections.abc import Mapping, Sequence

from knowledge.lines import Options
from knowledge.transfers import CONSOLE
from policy.errors import InvalidInputError
from policy.transfer_rules import PEOPLE_A_LIST
from telephony import destinations, numbers

_SIP_URI = re.compile(r"sips?:[\w.+*#-]+@[\w.:\[\]-]+(?:;[\w=.-]+)*", re.ASCII)
_MOST_LISTS = 20
_LONGEST_NAME, _LONGEST_TARGET = 80, 200


def checked(given: Mapping[str, Sequence[str]], line: str, before: Options) -> dict[str, tuple[str, ...]]:
    """Whether the line may ring someone is asked of new people alone, and again at each transfer."""
    if len(given) > _MOST_LISTS:
        raise InvalidInputError(f"A line has at most {_MOST_LISTS} transfer lists.", "Remove one.")
    known = {target for targets in before.transfer_lists.values() for target in targets}
    lists: dict[str, tuple[str, ...]] = {}
    for written, people in given.items():
        name = _name(written, [*lists, *before.transfers])
        if not 0 < len(people) <= PEOPLE_A_LIST:
            raise InvalidInputError(
                f"The list {name!r} has {len(people)} people.", f"Give it between 1 and {PEOPLE_A_LIST}."
            )
        lists[name] = tuple(_target(one.strip(), line) for one in people)
        for target in set(lists[name]) - known - {CONSOLE}:
            destinations.check(target, line, before)
    return lists


def _name(written: str, taken: Sequence[str]) -> str:
    name = written.strip()
    if not (name and name.isprintable() and len(name) <= _LONGEST_NAME):
        raise InvalidInputError(
            f"{written[:40]!r} cannot be the name of a list.",
            "Name it as a caller would ask, like 'front desk'.",
        )
    if name.casefold() in map(str.casefold, taken):
        raise InvalidInputError(f"The line has a transfer named {name!r} already.", "Choose another name.")
    return name


def _target(written: str, line: str) -> str:
    if written.lower() == CONSOLE:
        return CONSOLE
    if len(written) <= _LONGEST_TARGET and _SIP_URI.fullmatch(written):
        return written
    if re.search(r"[^\W\d]", written.removeprefix("tel:")):
        raise InvalidInputError(
            f"{written[:40]!r} is nobody that can be rung.",
            f"Give a number, an address like sip:ann@example.com, or `{CONSOLE}`.",
        )
    if (number := numbers.to_dial(written, line)) == line:
        raise InvalidInputError(f"{number} is the line itself.", "Give the number of a person.")
    return number
