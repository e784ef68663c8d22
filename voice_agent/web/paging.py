"""Cursor paging. A cursor holds the last item's key, so writes in between make a list neither skip nor repeat."""

import base64
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Generic, TypeVar

from pydantic import BaseModel, Field, TypeAdapter
from pydantic_core import to_json

from policy.errors import InvalidInputError
from voice_agent.web.routing import Input

Item = TypeVar("Item")
Key = TypeVar("Key")


class Page(BaseModel, Generic[Item], frozen=True):
    items: list[Item]
    next_cursor: str | None = Field(
        description="To give as `cursor`, with the same filters, if there are more."
    )


class Paging(Input, frozen=True):
    cursor: str | None = Field(None, max_length=2000)
    limit: int = Field(50, ge=1, le=100)

    def after(self, kind: type[Key]) -> Key | None:
        """The key of the last item of the page before, such as a `tuple[AwareDatetime, UUID]`."""
        if not self.cursor:
            return None
        try:
            return TypeAdapter(kind).validate_json(base64.urlsafe_b64decode(f"{self.cursor}=="))
        except ValueError:
            raise InvalidInputError(
                "The cursor is not one of this list's.", "Start again without it."
            ) from None

    def page(self, found: Sequence[Item], key: Callable[[Item], object]) -> Page[Item]:
        """Of up to `limit + 1` items that come after the cursor."""
        items = list(found[: self.limit])
        last = (
            base64.urlsafe_b64encode(to_json(key(items[-1]))).decode().rstrip("=")
            if found[self.limit :]
            else None
        )
        return Page[Item].model_construct(items=items, next_cursor=last)

    def among(
        self, every: Iterable[Item], key: Callable[[Item], str], *, reverse: bool = False
    ) -> Page[Item]:
        """For a list that is small enough to be read whole. It is sorted by the keys, which are unique."""
        after: Any = self.after(str)
        rest = [one for one in every if after is None or (key(one) < after if reverse else key(one) > after)]
        return self.page(sorted(rest, key=key, reverse=reverse), key)
