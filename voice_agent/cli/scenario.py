"""Call tests."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from policy.errors import VoiceAgentError
from voice_agent.cli.command import CommandContext, NoStart, command, group, one_of
from voice_agent.cli.output import printable
from voice_agent.cli.talk import check_writable
from voice_agent.scenarios import junit, report
from voice_agent.scenarios.results import Result, Status

app = group()

_CHECKS_FAILED, _NOT_PLAYED = 1, 2


@command(app, "test")
async def play_scenarios(
    ctx: CommandContext,
    paths: Annotated[
        list[Path],
        typer.Argument(metavar="SCENARIO...", readable=False, help="YAML files, or folders of them."),
    ],
    mode: Annotated[str | None, typer.Option(help="text or audio, whatever the files say.")] = None,
    junit_file: Annotated[
        Path | None, typer.Option("--junit", metavar="FILE", help="Also write JUnit XML.")
    ] = None,
    verbose: Annotated[
        bool, typer.Option("--verbose", help="Print the conversations that pass, too.")
    ] = False,
    no_start: NoStart = False,
) -> None:
    """Play scripted owners or callers against an agent, and check what it does. Nothing real happens.

    The exit status is 0 if all passed, 1 if a check failed, and 2 if a scenario could not be played.
    """
    from voice_agent.devstack import stack  # noqa: PLC0415
    from voice_agent.scenarios.scenario import Mode  # noqa: PLC0415
    from voice_agent.scenarios.suite import Suite  # noqa: PLC0415

    def print_one(result: Result) -> None:
        if not ctx.as_json:
            print(printable(report.of_one(result, verbose=verbose)), flush=True)

    try:
        if junit_file:
            junit_file.parent.mkdir(parents=True, exist_ok=True)
            check_writable(junit_file, "JUnit report")
        suite = Suite(ctx.settings, print_one)
        suite.read(paths, one_of(Mode, mode, "mode") if mode else None)
        if suite.waiting:
            with suite.failing_all_on_error():
                async with stack.postgres_left_as_found(ctx.settings), ctx.opened() as (database, _, agent):
                    await suite.play(
                        database, agent, agent_is_chosen=ctx.agent is not None, start=not no_start
                    )
        results = suite.results
        ctx.show(results, f"\n{report.summary(results)}")
        if junit_file:
            junit_file.write_bytes(junit.xml(results))
    except (VoiceAgentError, OSError) as error:
        raise _failure(str(error), _NOT_PLAYED) from None
    if results.counts[Status.ERROR]:
        raise _failure(next(one.error for one in results.scenarios if one.error), _NOT_PLAYED)
    if results.counts[Status.FAILED]:
        raise _failure(
            f"{next(one.failures[0] for one in results.scenarios if one.failures)}.", _CHECKS_FAILED
        )


def _failure(message: str, status: int) -> typer.Exit:
    """Other commands end every failure with 1, which here has to mean a failed check."""
    print("Error:", printable(" ".join(message.split())), file=sys.stderr)
    return typer.Exit(status)
