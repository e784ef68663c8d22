"""The library's way in: a developer's tools and hooks, and running the product with them."""

import sys
from collections.abc import Awaitable, Callable, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn, TypeVar, get_args, overload

from policy.channels import Channel
from policy.errors import InvalidInputError
from voice_agent.cli.main import main
from voice_agent.runtime import app_location, settings
from voice_agent.runtime.app_types import CallEnd, ChannelName, Context, Turn
from voice_agent.tools import app_registry, entrypoint_tools, toolbox
from voice_agent.tools.builtin import BUILT_IN
from voice_agent.tools.function_tool import FunctionTool

if TYPE_CHECKING:
    from livekit.agents import AgentServer

_Variables = Mapping[str, object] | None
_Function = TypeVar("_Function", bound=Callable[..., Any])
_StartHook = TypeVar("_StartHook", bound=Callable[[Context], object])
_TurnHook = TypeVar("_TurnHook", bound=Callable[[Context, Turn], object])
_EndHook = TypeVar("_EndHook", bound=Callable[[Context, CallEnd], object])
_VariablesHook = TypeVar("_VariablesHook", bound=Callable[[Context], _Variables | Awaitable[_Variables]])

_TAKEN = frozenset(
    {
        *(one.tool.name for one in BUILT_IN),
        *entrypoint_tools.NAMES,
        toolbox.SEARCH,
        toolbox.DESCRIBE,
        toolbox.CALL,
    }
)


class App:
    """Tools and hooks for every agent of an installation. Each function may be plain or `async`.

    The `async` ones share an event loop of their own, and each plain one gets a thread, so none can hold up
    the audio. At its deadline a coroutine is cancelled, and a plain function runs on. Hooks run in order, for
    10 seconds each at most, and a failure is logged. Turns that still wait for a slow hook 10 seconds after
    the call are dropped.
    """

    def __init__(self) -> None:
        self._registry = app_registry.Registry()
        self._module = sys._getframe(1).f_globals

    @overload
    def tool(self, function: _Function, /) -> _Function: ...

    @overload
    def tool(
        self, /, *, channels: Iterable[ChannelName] = ..., approval: bool = ..., read_only: bool = ...
    ) -> Callable[[_Function], _Function]: ...

    def tool(
        self,
        function: Callable[..., Any] | None = None,
        /,
        *,
        channels: Iterable[ChannelName] = ("owner_voice", "owner_text"),
        approval: bool = True,
        read_only: bool = False,
    ) -> Any:
        """Offer a function to the model, described by its types and its docstring.

        `channels` are where it needs no grant, and `approval` is whether the owner approves each call. The
        owner's grants override both. `read_only` says that it changes nothing. A parameter of type `Context`
        is filled in for you and hidden from the model. A string result goes to the model as it is, and any
        other as JSON. A role's command of the same name takes the tool's place for that agent.
        """
        names = [channels] if isinstance(channels, str) else list(channels)
        if unknown := [name for name in names if name not in get_args(ChannelName)]:
            raise InvalidInputError(
                f"No tool can be offered on {unknown[0]!r}.",
                f"Choose from: {', '.join(get_args(ChannelName))}.",
            )

        def add(function: _Function) -> _Function:
            tool = FunctionTool(
                function, frozenset(map(Channel, names)), approval=approval, read_only=read_only
            )
            if tool.name in _TAKEN or tool.name in self._registry.tools:
                raise InvalidInputError(
                    f"There is already a tool called {tool.name}.", "Rename the function."
                )
            self._registry.tools[tool.name] = tool
            return function

        return add if function is None else add(function)

    def on_call_start(self, hook: _StartHook, /) -> _StartHook:
        """Call `hook(context)` when the agent joins its owner's room, or a phone call before it is answered."""
        self._registry.on_call_start.append(hook)
        return hook

    def on_turn(self, hook: _TurnHook, /) -> _TurnHook:
        """Call `hook(context, turn)` after each turn of either side. On the phone, only with consent."""
        self._registry.on_turn.append(hook)
        return hook

    def on_call_end(self, hook: _EndHook, /) -> _EndHook:
        """Call `hook(context, end)` when the call is over, unless its process was killed."""
        self._registry.on_call_end.append(hook)
        return hook

    def variables(self, hook: _VariablesHook, /) -> _VariablesHook:
        """Put the mapping that `hook(context)` returns into the call's prompt, as data.

        It is called at the start, and again after a PIN. The model gets the values as JSON from its next
        reply on, and may tell them to the caller. They are not stored. A mapping that would take them past
        4,000 characters is left out. A line that declares variables waits for the hook until its deadline,
        and puts the values in its greeting.
        """
        self._registry.variables.append(hook)
        return hook

    def run(self) -> NoReturn:
        """Be the `voice-agent` program, with this App. Without arguments, the command is `dev`."""
        location = self._activate()
        sys.argv[1:] = sys.argv[1:] or ["dev"]
        main(location)
        raise SystemExit

    def mount(self, server: "AgentServer") -> None:
        """Make `server` a worker of this installation, with this App. Call it once, before the server runs.

        It registers our entrypoint, points the server at the installation's LiveKit, and gives job processes
        120 seconds to start and 30 to end. Your `setup_fnc` still runs. livekit-agents allows a server no
        second entrypoint.
        """
        from voice_agent.services.mount import mount  # noqa: PLC0415

        location = self._activate()
        mount(server, loaded := settings.load(location))
        app_location.announce(loaded.home, location)

    def _activate(self) -> str:
        """Returns the location from which other processes import the App again."""
        for module in (self._module, vars(sys.modules["__main__"])):
            name = next((name for name, value in module.items() if value is self), None)
            if name and (file := module.get("__file__")):
                app_registry.activate(self._registry)
                return f"{Path(file).resolve()}:{name}"
        raise InvalidInputError(
            "Other processes cannot import this App.", "Write `app = App()` at the top level of a file."
        )
