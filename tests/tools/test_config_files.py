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
