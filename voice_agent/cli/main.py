"""The entry point: it runs a command, and turns every failure into one line."""

import gc
import os
import sys
from typing import Annotated

import typer

from policy.errors import VoiceAgentError
from voice_agent.cli.command import AgentOption, CommandContext, JsonOption, UserOption, group
from voice_agent.cli.command_table import LazyGroup
from voice_agent.cli.output import printable

# Postgres's codes for a broken foreign key and a duplicate. Importing their classes would slow every start.
_LOST_RACE = ("23503", "23505")

app = group("A self-hosted voice assistant. Start with `voice-agent dev`, then `voice-agent talk`.")


def _version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version  # noqa: PLC0415

        print(version("voice-agent"))
        raise typer.Exit


@app.callback(cls=LazyGroup)
def _before_any_command(
    context: typer.Context,
    as_json: JsonOption = False,
    agent: AgentOption = None,
    user: UserOption = None,
    version: Annotated[bool, typer.Option("--version", callback=_version, help="Print the version.")] = False,
) -> None:
    context.obj = CommandContext(as_json, agent, user, app=context.obj)


def main(app_location: str | None = None) -> None:
    # Logs, spools and secrets are for this user alone.
    os.umask(0o077)
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="replace")  # type: ignore[union-attr]
    # Imports make many objects and little garbage. Searching them, then and at the exit, is a third of a start.
    gc.set_threshold(20_000)
    status = _run(app_location)
    gc.freeze()
    sys.exit(status)


def _run(app_location: str | None) -> int:
    try:
        status = app(
            sys.argv[1:] or ["--help"], prog_name="voice-agent", standalone_mode=False, obj=app_location
        )
        sys.stdout.flush()
    except VoiceAgentError as error:
        return _fail(str(error))
    except typer.TyperException as error:
        context = getattr(error, "ctx", None)
        path = context.command_path if context else "voice-agent"
        return _fail(f"{error.format_message()} See `{path} --help`.", 2)
    except (KeyboardInterrupt, typer.Abort):
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except OSError as error:
        where = f" ({error.filename})" if error.filename else ""
        return _fail(f"{error.strerror or type(error).__name__}{where}. Run `voice-agent doctor`.")
    except Exception as error:
        if os.environ.get("VOICE_AGENT_LOG_LEVEL", "").upper() == "DEBUG":
            sys.excepthook(type(error), error, error.__traceback__)
        if getattr(error, "sqlstate", None) in _LOST_RACE:
            return _fail("Something else changed this at the same moment. Try again.")
        return _fail(
            f"Unexpected {type(error).__name__}: {error}. "
            "Run `voice-agent doctor`; VOICE_AGENT_LOG_LEVEL=DEBUG shows where it happened."
        )
    return status if isinstance(status, int) else 0


def _fail(message: str, status: int = 1) -> int:
    print("Error:", printable(" ".join(message.split())), file=sys.stderr)
    return status
