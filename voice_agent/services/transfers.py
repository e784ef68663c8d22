"""The owner's work on a line's transfer lists, and on whether they may listen in."""

from collections.abc import Mapping, Sequence
from typing import Self

from pydantic import BaseModel

from knowledge.database import Database
from knowledge.lines import Line
from policy.consent import Mode
from policy.errors import NotFoundError
from voice_agent.runtime.settings import Settings
from voice_agent.services.line_options import save_options


class TransferList(BaseModel, frozen=True):
    name: str
    """What a caller asks for."""
    people: list[str]
    """Tried in order. Each is a number, a `sip:` address or `console`."""


class LineTransfers(BaseModel, frozen=True):
    """A line's warm transfers, as `transfer list` prints them."""

    line: str
    lists: list[TransferList]
    listen_in: bool
    """Whether callers are asked to let the owner listen in and take over."""
    remarks: list[str]

    @classmethod
    def of(cls, line: Line) -> Self:
        options = line.options
        never_asked = options.listen_in and options.consent is Mode.OFF
        remark = "Nobody can listen until the line asks for consent: `voice-agent line set --consent ask`."
        return cls(
            line=line.number,
            lists=[
                TransferList(name=name, people=list(people))
                for name, people in options.ordered_transfer_lists.items()
            ],
            listen_in=options.listen_in,
            remarks=[remark] if never_asked else [],
        )


async def save(
    database: Database,
    settings: Settings,
    line: Line,
    lists: Mapping[str, Sequence[str]] | None = None,
    listen_in: bool | None = None,
    *,
    operator: bool,
) -> LineTransfers:
    """What is None stays as it is."""
    order = None if lists is None else [name.strip() for name in lists]
    options = {"transfer_lists": lists, "transfer_order": order, "listen_in": listen_in}
    return LineTransfers.of(await save_options(database, settings, line, options, operator=operator))


def with_list(line: Line, name: str, people: Sequence[str]) -> dict[str, Sequence[str]]:
    return {**line.options.ordered_transfer_lists, _as_stored(line, name) or name: people}


def without_list(line: Line, name: str) -> dict[str, Sequence[str]]:
    if (stored := _as_stored(line, name)) is None:
        raise NotFoundError(
            f"The line {line.number} has no list {name!r}.", "`voice-agent transfer list` shows them."
        )
    return {k: v for k, v in line.options.ordered_transfer_lists.items() if k != stored}


def _as_stored(line: Line, name: str) -> str | None:
    return next(
        (one for one in line.options.ordered_transfer_lists if one.casefold() == name.strip().casefold()),
        None,
    )
