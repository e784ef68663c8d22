import os
import re
import subprocess
from pathlib import Path

import pytest

from knowledge import mcp_servers, skills
from knowledge.mcp_servers import Auth, Status, Transport
from policy.errors import VoiceAgentError
from voice_agent.skills import discovery, examples, folders
from voice_agent.tools.mcp import presets

ROOT = Path(__file__).parents[2]
LIMIT = 100_000


def test_every_offered_preset_has_an_example_that_names_only_its_real_tools():
    catalog = examples.catalog(LIMIT)

    assert {preset.name for preset in presets.offered()} <= set(catalog)
    for group, found in catalog.items():
        named = {tool for skill in found for tool in re.findall(r"`(\w+)`", skill.body)}
        assert named
        assert named <= set(presets.every()[group].tools)
    assert {skill.slug for found in catalog.values() for skill in found} == {
        path.parent.name for path in ROOT.glob("examples/skills/*/SKILL.md")
    }


@pytest.mark.parametrize("root", [folders.SHIPPED, ROOT / "examples/skills"], ids=["shipped", "examples"])
def test_our_own_skills_need_no_leniency(root):
    readings = list(discovery.readings(root, LIMIT))

    assert readings
    assert [(one.slug, one.problem, one.notes) for one in readings] == [
        (one.path.parent.name, None, ()) for one in readings
    ]


@pytest.mark.parametrize("wanted", ["", " , ", "all", "github,gthub"])
def test_there_is_no_implicit_all_and_a_wrong_group_loads_nothing(wanted):
    with pytest.raises(VoiceAgentError, match="Choose from: github"):
        examples.select([wanted], LIMIT)


async def test_loading_follows_the_mcp_records_and_overwrites_nothing_until_a_delete(shelf):
    selection = examples.select(["google-workspace, Brave,time,gmail"], LIMIT)

    async def load(**options):
        async with shelf.scope() as scope:
            return {one.slug: one.result for one in await examples.load(scope, selection, **options)}

    async with shelf.scope() as scope:
        for name, preset, status in (
            ("mail", "google-workspace:gmail", Status.NEEDS_LOGIN),
            ("search", "brave", Status.OK),
            ("clock", "time", Status.OK),
        ):
            server = await mcp_servers.add(scope, name, preset, Transport.STDIO, Auth.NONE, "", b"")
            await mcp_servers.note_status(scope, server, status)
        await mcp_servers.set_enabled(scope, server, False)

    planned = await load(dry_run=True)
    assert await shelf.listed() == []
    assert await load() == planned
    assert {slug: result for slug, result in planned.items() if result != "blocked"} == {
        "gmail-triage": "reconnect-warning",
        "brave-find-nearby": "created",
    }
    assert await shelf.listed() == ["brave-find-nearby", "gmail-triage"]
    assert len(selection.expanded["google-workspace"]) == 3

    mine = await shelf.change("brave-find-nearby", body="Mine.", status=skills.Status.ARCHIVED)
    assert (await load())["brave-find-nearby"] == "existing"
    assert await shelf.find("brave-find-nearby") == mine

    async with shelf.scope() as scope:
        await skills.delete(scope, mine)
        assert await scope.connection.fetchval("SELECT count(*) FROM grants") == 0
    assert (await load())["brave-find-nearby"] == "created"


@pytest.mark.slow
def test_make_hands_its_variables_over_as_text(tmp_path):
    def make(*variables):
        command = ["make", "-s", "-f", ROOT / "Makefile", "-o", "setup", "BIN=.", "example-skills-load"]
        environment = {"PATH": os.environ["PATH"]}
        return subprocess.run(
            [*command, *variables], cwd=tmp_path, env=environment, capture_output=True, text=True
        )

    (tmp_path / "voice-agent").write_text('#!/bin/sh\nprintf "%s\\n" "$@"\n')
    (tmp_path / "voice-agent").chmod(0o700)
    odd = 'O\'Neil "x"; `touch a` $(shell touch b) $HOME'

    given = make(f"USER_ID={odd}", f"MCP={odd}", "DRY_RUN=1").stdout.splitlines()

    assert given[3:] == [f"--user={odd}", "--dry-run", "--", odd]
    assert [path.name for path in tmp_path.iterdir()] == ["voice-agent"]
    assert "--dry-run" not in make("USER_ID=a", "MCP=b", "DRY_RUN=0").stdout
    assert "DRY_RUN" in make("USER_ID=a", "MCP=b", "DRY_RUN=maybe").stderr
    assert "USER_ID" in make("MCP=b").stderr
