"""A self-hosted voice assistant, and the library for building on it. See docs/how-to/library.md."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from voice_agent.app import App
    from voice_agent.runtime.app_types import CallEnd, Context, ToolError, Turn

__all__ = ["App", "CallEnd", "Context", "ToolError", "Turn"]

if not TYPE_CHECKING:
    # Every command imports this package, and most need none of these.
    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        module = "app" if name == "App" else "runtime.app_types"
        return getattr(import_module(f"{__name__}.{module}"), name)
