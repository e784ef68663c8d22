"""All that a role's file imports. These names are public, and docs/roles.md describes them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING, Any, Literal, TypeVar, overload

if TYPE_CHECKING:
    from voice_agent.fleet.inside.agent import OwnAgent

__all__ = ["Event", "Role", "RoleError", "command"]

_Method = TypeVar("_Method", bound=Callable[..., Any])
_Risk = Literal["low", "medium", "high"]


class RoleError(Exception):
    """A capability refused or failed. Raised by a command, its text is what the model is told."""


@dataclass(frozen=True)
class Event:
    name: str
    data: Mapping[str, Any]
    at: datetime
    # The agent that sent a message.
    sender: str | None = None
    # The call that it arose from.
    call_id: str | None = None


class Role:
    """Its `@command` methods are tools, and each `on_NAME` method handles the event NAME."""

    def __init__(self, agent: "OwnAgent") -> None:
        self.agent = agent


@overload
def command(method: _Method, /) -> _Method: ...
@overload
def command(*, read_only: bool = False, risk: _Risk | None = None) -> Callable[[_Method], _Method]: ...
def command(
    method: _Method | None = None, /, *, read_only: bool = False, risk: _Risk | None = None
) -> _Method | Callable[[_Method], _Method]:
    """Only a mark: `agent apply` reads it, and its options, from the syntax tree."""
    return method or (lambda marked: marked)
