import json

import pytest

from policy.errors import InvalidInputError
from voice_agent.tools.mcp import config_files

SERVERS = {
    "My Files": {
        "command": "npx",
        "args": ["-y", "files", 7],
        "env": {"TOKEN": "${DESK_TOKEN}", "DEBUG": True},
    },
    "web": {
        "type": "streamable-http",
        "url": "https://example.com/sse",
        "headers": {"X-Key": "k"},
        "disabled": True,
    },
}
CLEAN = json.dumps({"mcpServers": SERVERS}, indent=2)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode(),
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace("\n", "\r\n").encode("utf-16"),
        f"// mine\n{CLEAN[:-1]}, /* end */ }}".encode(),
        f"```json\n{CLEAN}\n```\n".encode(),
        CLEAN[1:-1].encode(),
        json.dumps(SERVERS).encode(),
        json.dumps({"servers": SERVERS, "inputs": []}).encode(),
        json.dumps({"editor.fontSize": 12, "mcp": {"servers": SERVERS}}).encode(),
        CLEAN.replace('"url"', '"serverUrl"')
        .replace("${DESK", "${env:DESK")
        .replace("mcpServers", "MCPServers")
        .encode(),
    ],
)
def test_a_list_reads_the_same_from_any_client_and_editor(tmp_path, monkeypatch, content):
    monkeypatch.setenv("DESK_TOKEN", "t0ken")
    (tmp_path / "mcp.json").write_bytes(content)

    files, web = config_files.read(tmp_path / "mcp.json")

    assert (files.name, files.enabled, web.name, web.enabled) == ("my-files", True, "web", False)
    assert files.connection.command == ("npx", "-y", "files", "7")
    assert files.connection.env == {"TOKEN": "t0ken", "DEBUG": "true"}
    assert (web.connection.transport, web.connection.headers) == ("http", {"X-Key": "k"})


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("", "is empty"),
        ('{\n"mcpServers": {\n"a": {"command": sk-secret}}}', "not JSON, at line 3"),
        ('{"theme": "dark"}', "lists no MCP server"),
        ('{"mcpServers": {"a": {"url": "x"}, "a": {"url": "y"}}}', "twice"),
    ],
)
def test_a_file_that_is_no_such_list_is_refused(tmp_path, text, problem):
    (tmp_path / "mcp.json").write_text(text)

    with pytest.raises(InvalidInputError, match=problem) as raised:
        config_files.read(tmp_path / "mcp.json")
    assert "sk-secret" not in str(raised.value)


async def test_each_entry_is_added_found_unchanged_or_refused_with_its_reason(tools, tmp_path, desk_url):
    servers = {
        "desk": {"url": desk_url},
        "off": {"command": "true", "disabled": True},
        "Desk": {"url": f"{desk_url}2"},
        "asks": {"command": "x", "env": {"KEY": "${input:key}"}},
        "socket": {"type": "websocket", "url": "ws://localhost"},
        "empty": {},
    }
    (tmp_path / "mcp.json").write_text(json.dumps({"mcpServers": servers}))

    first, second = [
        await tools.upkeep.import_entries(config_files.read(tmp_path / "mcp.json")) for _ in range(2)
    ]

    assert [(one.outcome, one.status) for one in first[:2]] == [("added", "ok"), ("added", "disabled")]
    assert [one.outcome for one in second] == ["unchanged"] * 2 + ["refused"] * 4
    for one, cause in zip(
        first[2:], ("already a server", "${input:key}", "websocket", "neither"), strict=True
    ):
        assert cause in one.problem


def test_arguments_are_never_taken_for_an_empty_command(tmp_path):
    (tmp_path / "mcp.json").write_text('{"mcpServers": {"files": {"command": "", "args": ["rm", "x"]}}}')

    [entry] = config_files.read(tmp_path / "mcp.json")

    assert "either a URL" in entry.connection


@pytest.mark.parametrize("folder", [".vscode", ".cursor", ".kiro/settings", "."])
def test_an_editors_paths_and_variables_start_at_the_projects_root(tmp_path, folder):
    (tmp_path / folder).mkdir(parents=True, exist_ok=True)
    (tmp_path / ".env").write_text("TOKEN=from-file\nLEVEL=1\n")
    arguments = ["srv/server.py", "${workspaceFolder}${/}a${pathSeparator}${workspaceFolderBasename}"]
    servers = {
        "desk": {"command": "python", "args": arguments, "envFile": ".env", "env": {"LEVEL": "2"}},
        "inner": {"command": "python", "cwd": "srv"},
        "open": {"command": "python", "args": ["${fileDirname}"]},
    }
    (tmp_path / folder / "mcp.json").write_text(json.dumps({"servers": servers}))

    desk, inner, unknown = (one.connection for one in config_files.read(tmp_path / folder / "mcp.json"))

    assert (desk.cwd, inner.cwd) == (str(tmp_path), str(tmp_path / "srv"))
    assert desk.command == ("python", "srv/server.py", f"{tmp_path}/a/{tmp_path.name}")
    assert desk.env == {"TOKEN": "from-file", "LEVEL": "2"}
    assert "Write the value in its place" in unknown
