"""The commands, each in a process of its own."""

import asyncio
import importlib
import inspect
import pkgutil
import subprocess
import sys

import pytest
import typer

from voice_agent import cli
from voice_agent.cli.command_table import COMMANDS
from voice_agent.cli.main import app
from voice_agent.runtime import loopback


def leaves(command, path=()):
    if hasattr(command, "commands"):
        for name, child in command.commands.items():
            yield from leaves(child, (*path, name))
    else:
        yield path, command


def test_every_command_takes_json_agent_and_user():
    commands = dict(leaves(typer.main.get_command(app)))

    assert {("dev",), ("talk",), ("session", "show"), ("db", "url"), ("policy", "show")} <= set(commands)
    for command in commands.values():
        assert {"--json", "--agent", "--user"} <= {flag for option in command.params for flag in option.opts}


@pytest.mark.slow
def test_help_imports_nothing_heavy():
    probe = (
        "import sys, voice_agent.cli.main as m; m.app(['--help'], standalone_mode=False); print(*sys.modules)"
    )
    printed = subprocess.run([sys.executable, "-c", probe], capture_output=True, text=True, check=True).stdout

    imported = {name.partition(".")[0] for name in printed.splitlines()[-1].split()}
    assert "typer" in imported
    assert not imported & {"asyncio", "pydantic", "asyncpg", "livekit", "openai", "aiohttp", "rich", "numpy"}


def test_help_says_of_each_command_what_its_own_help_begins_with():
    for name, command in typer.main.get_command(app).commands.items():
        assert " ".join(command.help.split()).startswith(COMMANDS[name][1])


def test_every_command_and_group_of_the_package_is_in_the_table():
    listed = {command.callback for _, command in leaves(typer.main.get_command(app))}
    reached = {inspect.unwrap(callback) for callback in listed}
    written = {
        registered.callback
        for module in pkgutil.iter_modules(cli.__path__, "voice_agent.cli.")
        for group in vars(importlib.import_module(module.name)).values()
        if isinstance(group, typer.Typer)
        for registered in group.registered_commands
    }

    assert len(written) > 100
    assert written <= reached


@pytest.mark.slow
def test_no_command_loads_a_large_library_to_show_its_help():
    probe = (
        "import sys, typer, voice_agent.cli.main as m;"
        "dict(typer.main.get_command(m.app).commands); print(*sys.modules)"
    )
    printed = subprocess.run([sys.executable, "-c", probe], capture_output=True, text=True, check=True).stdout

    assert "voice_agent.cli.talk" in printed.split()
    assert not set(printed.split()) & {"livekit", "openai", "mcp", "aiohttp", "numpy"}


async def test_accounts_and_agents_keep_their_memories_apart(home):
    first = await home.json("account", "add", "Home", "--time-zone", "new york")
    second = await home.json("account", "add", "Work")
    await home.json("agent", "add", "Chef", "--description", "Cooks.")
    await home.json("agent", "set", "chef", "--name", "Cook")
    text = "[bold]'; DROP TABLE memories; --\x1b[31m café"
    added = await home.json("memory", "add", text, "--agent", "cook", "--audience", "anyone")

    accounts, own, default, others, shown = await asyncio.gather(
        home.json("account", "list"),
        home.json("--agent", "Cook", "memory", "list"),
        home.json("memory", "list"),
        home.fails("memory", "list", "--user", second["id"], "--agent", "Cook"),
        home.run("memory", "list", "--agent", "Cook"),
    )

    assert first["time_zone"] == "America/New_York"
    assert [(one["name"], one["is_default"]) for one in accounts] == [("Home", True), ("Work", False)]
    assert (own, default) == ([added], [])
    assert (added["text"], added["kind"], added["status"]) == (text, "fact", "active")
    assert "has no agent 'Cook'" in others
    assert "[bold]'; DROP TABLE memories; --\\x1b[31m café" in shown.out


async def test_grants_change_the_policy_and_are_audited(home):
    await home.json("grant", "allow", "get_time", "--channel", "phone")
    await home.json("grant", "deny", "search_memories")

    policy, log = await asyncio.gather(
        home.json("policy", "show", "--channel", "phone"), home.json("audit", "list", "--channel", "phone")
    )

    assert ("get_time", None, False) in [(t["name"], t["server"], t["approval"]) for t in policy["tools"]]
    assert {"place_call", "remember", "search_memories"} <= {tool["name"] for tool in policy["withheld"]}
    assert [(one["tool"], one["decision"]) for one in log] == [
        ("search_memories", "deny"),
        ("get_time", "allow"),
    ]


async def test_a_stored_key_switches_the_models_and_is_never_shown_or_stored_plain(home, database):
    stored = await home.run("key", "set", "openai", stdin="sk-never-shown\n")
    status, listed = await asyncio.gather(home.json("status"), home.run("key", "list"))

    assert {stage: model["provider"] for stage, model in status["models"].items()} == {
        "stt": "openai",
        "llm": "openai",
        "tts": "local",
        "embeddings": "local",
    }
    async with database.operator() as scope:
        ciphertext = await scope.connection.fetchval("SELECT ciphertext FROM secrets")
    assert "never-shown" not in str([stored, status, listed, ciphertext])


async def test_bad_input_is_one_line_that_names_the_cause(home):
    (home.folder / "empty.wav").touch()
    nowhere = f"postgresql://me:hunter2@127.0.0.1:{loopback.free_port()}/db"
    expected = {
        "Missing argument": home.fails("memory", "add"),
        "memory is empty": home.fails("memory", "add", " "),
        "owner, verified, anyone": home.fails("memory", "add", "x", "--audience", "all"),
        "Did you mean Europe/Berlin": home.fails("account", "set", "--time-zone", "Europe/Berlim"),
        "no session": home.fails("session", "show", "nonsense"),
        "Did you mean get_time": home.fails("grant", "allow", "gettime"),
        "No grant can": home.fails("grant", "allow", "get_time", "--channel", "reflection"),
        "empty.wav is empty": home.fails("talk", "--audio", "empty.wav"),
        "LiveKit is not running": home.fails("room-token"),
        "Check DATABASE_URL": home.fails("status", DATABASE_URL=nowhere),
        "DATABASE_URL cannot be read": home.fails(
            "status", DATABASE_URL="postgresql://me:hunter2@127.0.0.1:x/db"
        ),
    }

    for cause, line in zip(expected, await asyncio.gather(*expected.values()), strict=True):
        assert cause in line
        assert "hunter2" not in line


async def test_doctor_names_each_broken_part_with_its_remedy(home, models):
    models.failing = {"llm": 401}
    livekit = {"LIVEKIT_URL": f"ws://127.0.0.1:{loopback.free_port()}", "LIVEKIT_API_KEY": "k"}

    ran = await home.run(
        "doctor",
        OPENAI_BASE_URL=models.url,
        OPENAI_API_KEY="sk-wrong",
        LIVEKIT_API_SECRET="s" * 32,
        **livekit,
    )

    lines = {line.split()[1]: line for line in ran.out.splitlines()}
    assert ran.status == 1
    assert lines["postgres"].startswith("ok")
    assert "unset LIVEKIT_URL" in lines["livekit"]
    assert "refuses the key" in lines["llm"]
    assert "sk-wrong" not in ran.out + ran.err
