"""The tools and hooks of this process's App. Without an App there are none."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from policy.errors import InvalidInputError
from voice_agent.runtime import app_location

if TYPE_CHECKING:
    from voice_agent.tools.function_tool import FunctionTool

Hook = Callable[..., Any]


@dataclass
class Registry:
    tools: dict[str, "FunctionTool"] = field(default_factory=dict)
    on_call_start: list[Hook] = field(default_factory=list)
    on_turn: list[Hook] = field(default_factory=list)
    on_call_end: list[Hook] = field(default_factory=list)
    variables: list[Hook] = field(default_factory=list)


_active: Registry | None = None
_location: str | None = None


def use(location: str | None) -> None:
    """Name this process's App. Most commands never need it, so it is not imported yet."""
    global _location
    _location = location


def active() -> Registry:
    """The first use imports the App that was named."""
    if _active is None and _location:
        activate(_load(_location))
    return _active or Registry()


def activate(registry: Registry | None) -> Registry | None:
    """Returns the one that was active."""
    global _active
    before, _active = _active, registry
    return before


def _load(location: str) -> Registry:
    remedy = 'Check VOICE_AGENT_APP, and call app.run() only under `if __name__ == "__main__":`.'
    try:
        registry = getattr(app_location.imported(location), "_registry", None)
    except (Exception, SystemExit) as error:
        cause = f"The App {location} cannot be imported ({type(error).__name__}: {error})."
        raise InvalidInputError(cause, remedy) from error
    if not isinstance(registry, Registry):
        raise InvalidInputError(f"{location} is not a voice_agent.App.", remedy)
    return registry
