"""The entry point: it gathers the commands, and turns every failure into one line."""

import os
import sys
from typing import Annotated

import typer

from policy.errors import VoiceAgentError
from voice_agent.cli import (
    account,
    agent,
    approval,
    call,
    chat,
    console,
    contact,
    data,
    grant,
    history,
    import_export,  # noqa: F401 (it adds commands to other groups)
    improvement,
    key,
    learning,
    line,
    manual,
    mcp,
    memory,
    model,
    note,
    notice,
    plan,
    pronunciation,
    recall,
    route,
    run,
    scenario,
    schedule,
    session,
    skill,
    soul,
    stack,
    talk,
    understand,
)
from voice_agent.cli.command import AgentOption, CommandContext, JsonOption, UserOption, deferred, group
from voice_agent.cli.output import printable

app = group("A self-hosted voice assistant. Start with `voice-agent dev`, then `voice-agent talk`.")
app.add_typer(stack.app)
app.add_typer(console.app)
app.add_typer(talk.app)
app.add_typer(chat.app)
app.add_typer(scenario.app)
app.add_typer(deferred(run.app), name="run")
app.add_typer(deferred(schedule.app), name="schedule")
app.add_typer(deferred(session.app), name="session")
app.add_typer(deferred(line.app), name="line")
app.add_typer(deferred(call.app), name="call")
app.add_typer(deferred(call.message_app), name="message")
app.add_typer(deferred(contact.app), name="contact")
app.add_typer(deferred(memory.app), name="memory")
app.add_typer(recall.app)
app.add_typer(understand.app)
app.add_typer(deferred(history.app), name="history")
app.add_typer(deferred(skill.app), name="skill")
app.add_typer(deferred(improvement.app), name="improvement")
app.add_typer(deferred(learning.consolidation_app), name="consolidation")
app.add_typer(deferred(learning.reflection_app), name="reflection")
app.add_typer(deferred(plan.app), name="plan")
app.add_typer(deferred(soul.app), name="soul")
app.add_typer(deferred(note.app), name="note")
app.add_typer(deferred(manual.app), name="docs")
app.add_typer(data.app)
app.add_typer(deferred(agent.app), name="agent")
app.add_typer(deferred(account.app), name="account")
app.add_typer(deferred(model.app), name="model")
app.add_typer(deferred(key.app), name="key")
app.add_typer(deferred(pronunciation.app), name="pronunciation")
app.add_typer(deferred(console.token_app), name="token")
app.add_typer(deferred(mcp.app), name="mcp")
app.add_typer(deferred(grant.app), name="grant")
app.add_typer(deferred(route.app), name="route")
app.add_typer(deferred(approval.app), name="approval")
app.add_typer(deferred(grant.policy_app), name="policy")
app.add_typer(deferred(grant.audit_app), name="audit")
app.add_typer(deferred(notice.app), name="notice")
app.add_typer(deferred(stack.db_app), name="db")


def _version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(version("voice-agent"))
        raise typer.Exit


@app.callback()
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
    sys.exit(_run(app_location))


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
        return _fail(
            f"Unexpected {type(error).__name__}: {error}. "
            "Run `voice-agent doctor`; VOICE_AGENT_LOG_LEVEL=DEBUG shows where it happened."
        )
    return status if isinstance(status, int) else 0


def _fail(message: str, status: int = 1) -> int:
    print("Error:", printable(" ".join(message.split())), file=sys.stderr)
    return status
