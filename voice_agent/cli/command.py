"""What all commands share: their three options, their event loop, and whom they act for."""

import getpass
import inspect
import signal
import sys
from collections.abc import AsyncIterator, Callable, Coroutine, Iterator
from contextlib import asynccontextmanager, contextmanager
from enum import StrEnum
from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple, TypeVar

import typer
from typer.core import TyperCommand

from policy.errors import InvalidInputError
from voice_agent.cli import output

if TYPE_CHECKING:
    from knowledge.accounts import Account
    from knowledge.agents import Agent
    from knowledge.database import Database, Scope
    from voice_agent.runtime.settings import Settings

JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON alone on standard output.")]
AgentOption = Annotated[
    str | None, typer.Option("--agent", metavar="NAME", help="Another agent than the default.")
]
UserOption = Annotated[
    str | None, typer.Option("--user", metavar="ID", help="Another account than the first, by id or name.")
]
LimitOption = Annotated[int, typer.Option(min=1, max=100_000, metavar="N", help="How many to show.")]
NoStart = Annotated[bool, typer.Option("--no-start", help="Use only the services that are already running.")]
Yes = Annotated[bool, typer.Option("--yes", help="Needed, to confirm it.")]
Wait = Annotated[bool, typer.Option("--wait/--no-wait", help="For its result.")]
TimeZone = Annotated[
    str | None,
    typer.Option("--time-zone", "--timezone", "--tz", metavar="ZONE", help="Such as Europe/Berlin."),
]

Choice = TypeVar("Choice", bound=StrEnum)
Body = TypeVar("Body", bound=Callable[..., Coroutine[Any, Any, None]])
_ORDER = "option order"


class Opened(NamedTuple):
    database: "Database"
    account: "Account"
    agent: "Agent"


class CommandContext:
    """One run of a command."""

    def __init__(self, as_json: bool, agent: str | None, user: str | None, app: str | None) -> None:
        self.as_json = as_json
        self.agent = agent
        self.user = user
        # Where the App is, if the App itself is the program.
        self.app = app
        # The name of each option as it came on the command line, repeats included.
        self.option_order: list[str] = []

    @cached_property
    def settings(self) -> "Settings":
        from voice_agent.runtime import logs, settings
        from voice_agent.tools import app_registry

        loaded = settings.load(self.app)
        app_registry.use(loaded.app)
        # A command says what went wrong in its one line. The worker and the runner turn their logs on.
        logs.configure("DEBUG" if loaded.log_level == "DEBUG" else "CRITICAL")
        return loaded

    @asynccontextmanager
    async def opened(self, connections: int = 2) -> AsyncIterator[Opened]:
        from knowledge import accounts, agents
        from voice_agent.devstack.database import local_time_zone, opened

        async with opened(self.settings, connections) as database:
            account = await accounts.default(database, local_time_zone())
            if self.user is not None:
                account = await accounts.find(database, self.user)
            async with database.account(account.id) as scope:
                agent = await agents.find(scope, self.agent)
            yield Opened(database, account, agent)

    @asynccontextmanager
    async def scope(self) -> AsyncIterator[tuple["Scope", "Agent"]]:
        """One transaction in the chosen account, and the chosen agent."""
        async with self.opened() as (database, account, agent), database.account(account.id) as scope:
            yield scope, agent

    def show(self, data: object, text: str) -> None:
        print(output.as_json(data) if self.as_json else output.printable(text), flush=True)


class _Command(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _, _, order = self.make_parser(ctx).parse_args(list(args))
        ctx.meta[_ORDER] = [parameter.name for parameter in order]
        return super().parse_args(ctx, args)


def group(help_text: str = "") -> typer.Typer:
    return typer.Typer(
        help=help_text, add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False
    )


def command(app: typer.Typer, name: str | None = None) -> Callable[[Body], Body]:
    """Register `async def body(ctx, ...)` as a command that also takes --json, --agent and --user."""

    def register(body: Body) -> Body:
        def run(
            *,
            context: typer.Context,
            as_json: JsonOption = False,
            agent: AgentOption = None,
            user: UserOption = None,
            **own: object,
        ) -> None:
            before: CommandContext = context.obj
            ctx = CommandContext(
                as_json or before.as_json,
                before.agent if agent is None else agent,
                before.user if user is None else user,
                before.app,
            )
            ctx.option_order = context.meta[_ORDER]
            _run_until_signal(body(ctx, **own))

        _, *own_parameters = inspect.signature(body).parameters.values()
        *shared_parameters, _ = inspect.signature(run).parameters.values()
        run.__signature__ = inspect.Signature([*own_parameters, *shared_parameters])  # type: ignore[attr-defined]
        run.__annotations__ = {**body.__annotations__, **run.__annotations__}
        app.command(name or body.__name__, cls=_Command, help=inspect.getdoc(body))(run)
        return body

    return register


def one_of(choices: type[Choice], given: str, what: str) -> Choice:
    try:
        return choices(given.strip().lower().replace("-", "_"))
    except ValueError:
        raise InvalidInputError(
            f"There is no {what} {given!r}.", f"Choose from: {', '.join(choices)}."
        ) from None


def ask_secret(what: str) -> str:
    """From the keyboard without echo, or from standard input: an argument would stay in the shell's history."""
    with _interruptible():
        return getpass.getpass(f"{what}: ") if sys.stdin.isatty() else sys.stdin.readline(65536)


def ask(question: str) -> str:
    """Empty without a terminal: a script has nobody to ask, and must not wait."""
    if not sys.stdin.isatty():
        return ""
    print(f"{output.printable(question)}: ", end="", file=sys.stderr, flush=True)
    with _interruptible():
        return sys.stdin.readline(65536).strip()


@contextmanager
def _interruptible() -> Iterator[None]:
    """The event loop cannot act on Ctrl-C while a command waits for the keyboard."""
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)


def _run_until_signal(body: Coroutine[Any, Any, None]) -> None:
    """The first signal cancels the command. Later ones are ignored, so that its cleaning up finishes."""
    import asyncio

    async def guarded() -> None:
        task = asyncio.current_task()
        assert task is not None
        numbers = [signal.SIGINT, signal.SIGTERM]
        if signal.getsignal(signal.SIGHUP) is not signal.SIG_IGN:  # as under nohup
            numbers.append(signal.SIGHUP)

        def cancel() -> None:
            for number in numbers:
                task.get_loop().add_signal_handler(number, lambda: None)
            task.cancel()

        for number in numbers:
            task.get_loop().add_signal_handler(number, cancel)
        await body

    try:
        asyncio.run(guarded())
    except asyncio.CancelledError:
        raise typer.Exit(130) from None
