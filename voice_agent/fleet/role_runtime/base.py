"""The base class of roles, their events, and the mark of their commands."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal, TypeVar, overload

from voice_agent.fleet.role_runtime.agent import OwnAgent

_Method = TypeVar("_Method", bound=Callable[..., Any])
_Risk = Literal["low", "medium", "high"]


@dataclass(frozen=True)
class Event:
    """What a handler is given."""

    name: str
    data: Mapping[str, Any]
    at: datetime
    sender: str | None = None
    """The name of the agent that sent a message."""
    call_id: str | None = None
    """The call that it arose from."""


class Role:
    """Its `@command` methods are tools, and each `on_NAME` method handles the event NAME.

    A handler takes an `Event`, or nothing. A method that is not `async` runs in a thread. `REQUIRES`,
    commands and handlers are read without running the file, so they cannot be computed. Shared code goes in
    files such as `_shared.py`, imported with `from ._shared import ...`.
    """

    def __init__(self, agent: OwnAgent) -> None:
        self.agent = agent


@overload
def command(method: _Method, /) -> _Method: ...
@overload
def command(*, read_only: bool = False, risk: _Risk | None = None) -> Callable[[_Method], _Method]: ...
def command(
    method: _Method | None = None, /, *, read_only: bool = False, risk: _Risk | None = None
) -> _Method | Callable[[_Method], _Method]:
    """Mark a method as a tool, which its docstring describes to the model.

    It is high risk, and so needs approval, unless `risk` says otherwise. `read_only` means low risk, and that
    a run may repeat it after a crash. Its arguments may be `str`, `int`, `float`, `bool`, `list`, `dict`,
    `Literal`, optional, or `Annotated` with a description.
    """
    return method or (lambda marked: marked)
