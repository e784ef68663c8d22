"""Settings are read once, at a process's entry point, and passed down as an object."""

import ast
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]

ENTRY_POINTS = {
    "voice_agent/app.py",
    "voice_agent/cli/command.py",
    "voice_agent/runtime/settings.py",
}
WRITERS = {
    "voice_agent/runtime/environment.py",
    # A role finds its agent's `.env` there.
    "voice_agent/fleet/role_runtime/__main__.py",
}
READERS = {
    *WRITERS,
    "voice_agent/runtime/settings.py",
    # Entry points that have no Settings, or whose Settings may be what is wrong.
    "voice_agent/cli/main.py",
    "voice_agent/models/local/__main__.py",
    "voice_agent/testing",
    # Variables that others define: PG*, OTEL_*, TZ, EDITOR, TERM, HF_ENDPOINT, and those of providers' libraries.
    "knowledge/database_url.py",
    "voice_agent/runtime/tracing.py",
    "voice_agent/runtime/progress.py",
    "voice_agent/devstack/database.py",
    "voice_agent/cli/editor.py",
    "voice_agent/models/local/hub.py",
    "voice_agent/models/plugins/azure.py",
    "voice_agent/models/plugins/google",
    # What a child process inherits.
    "voice_agent/devstack/go_build.py",
    "voice_agent/devstack/service_specs.py",
    "voice_agent/fleet/process.py",
    "voice_agent/ingestion/reader_process.py",
    "voice_agent/services/autostart/",
    "voice_agent/services/mcp_servers.py",
    "voice_agent/tools/mcp/transport.py",
    # Variables that the owner names in an MCP server's configuration.
    "voice_agent/tools/mcp/config_files.py",
    "voice_agent/tools/mcp/descriptions.py",
}


def reads(node):
    match node:
        case ast.Attribute(value=ast.Name(id="os"), attr=name) | ast.alias(name=name):
            return name in ("environ", "environb", "getenv", "getenvb")
    return False


def writes(node):
    match node:
        case ast.Subscript(value=target, ctx=ast.Store() | ast.Del()) | ast.AugAssign(target=target):
            return reads(target)
        case ast.Attribute(value=target, attr="update" | "setdefault" | "pop" | "popitem" | "clear"):
            return reads(target)
        case ast.Attribute(attr=name) | ast.alias(name=name):
            return name in ("putenv", "unsetenv", "load_dotenv")
    return False


def loads_settings(node):
    match node:
        case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name)) if name != "load":
            return name in ("from_environment", "Settings")
        case ast.Attribute(value=ast.Name(id="settings"), attr="load"):
            return True
        case ast.ImportFrom(module="voice_agent.runtime.settings", names=names):
            return any(one.name == "load" for one in names)
    return False


@pytest.fixture(scope="module")
def modules():
    return {
        path.relative_to(ROOT).as_posix(): ast.parse(text)
        for package in ("voice_agent", "telephony", "knowledge", "policy")
        for path in (ROOT / package).rglob("*.py")
        if "node_modules" not in path.parts
        if "env" in (text := path.read_text("utf-8")) or "ettings" in text
    }


@pytest.mark.parametrize(
    ("does", "allowed"), [(reads, READERS), (writes, WRITERS), (loads_settings, ENTRY_POINTS)]
)
def test_only_the_listed_modules_touch_the_environment(modules, does, allowed):
    found = {name for name, tree in modules.items() if any(map(does, ast.walk(tree)))}

    assert {name for name in found if not name.startswith(tuple(allowed))} == set(), "Pass Settings down."
    assert {start for start in allowed if not any(name.startswith(start) for name in found)} == set()


@pytest.mark.parametrize(
    ("does", "source"),
    [
        (reads, "from os import environ"),
        (reads, "map(os.getenv, names)"),
        (writes, "os.environ['A'] = '1'"),
        (writes, "del os.environ['A']"),
        (writes, "os.environ |= more"),
        (writes, "os.putenv('A', '1')"),
        (loads_settings, "Settings()"),
        (loads_settings, "settings.from_environment()"),
        (loads_settings, "from voice_agent.runtime.settings import load"),
    ],
)
def test_each_way_to_touch_it_is_noticed(does, source):
    assert any(map(does, ast.walk(ast.parse(source))))
