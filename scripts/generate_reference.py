"""Writes docs/reference from the code's own descriptions. `make docs` runs it."""

import ast
import inspect
import re
import textwrap
from collections.abc import Iterable, Iterator, Mapping
from enum import Enum
from functools import cache
from itertools import groupby, pairwise
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

import typer
from pydantic import BaseModel

import voice_agent
from knowledge import audit, calls, history_records, memories, plans, runs, sessions
from knowledge.journal import entries, transcripts
from policy import channels, improvements, lifecycle
from policy.plans import Step
from policy.tools import ALWAYS_APPROVED, Risk
from voice_agent import testing
from voice_agent.cli.main import app
from voice_agent.fleet import agent_tree, manifest, role
from voice_agent.fleet.role_runtime.agent import CAPABILITIES, OwnAgent
from voice_agent.models import openai_models
from voice_agent.models.local import catalog
from voice_agent.runtime import settings, spans
from voice_agent.scenarios import expectations, parser, results
from voice_agent.tools import entrypoint_tools
from voice_agent.tools.builtin import BUILT_IN
from voice_agent.tools.mcp import presets
from voice_agent.web import openapi, problems
from voice_agent.web.api import ROUTES, health

ROOT = Path(__file__).parents[1]
FOLDER = ROOT / "docs" / "reference"
_SHARED_OPTIONS = ("as_json", "agent", "user")
_JSON_TYPES = {"str": "text", "int": "number", "float": "number", "bool": "boolean", "NoneType": "null"}
_JSON_TYPES |= {"UUID": "id", "datetime": "time"}
# The records and the sets of values that get a section of their own, with its heading.
_RECORDS: dict[type, str] = {
    transcripts.Conversation: "Session",
    entries.Turn: "Turn",
    entries.ToolEvent: "Tool event",
    entries.ToolStatus: "Tool status",
    entries.Failure: "Error",
    entries.Usage: "Usage",
    transcripts.Snapshot: "Policy snapshot",
    sessions.EndReason: "End reason",
    calls.Call: "Call",
    calls.Consent: "Consent",
    calls.Message: "Message",
    runs.Run: "Run",
    runs.Status: "Run status",
    memories.Memory: "Memory",
    memories.Source: "Memory source",
    history_records.Record: "History record",
    history_records.Category: "History category",
    plans.Plan: "Plan",
    Step: "Plan step",
    plans.Event: "Plan event",
    agent_tree.Described: "Agent",
    agent_tree.DescribedRole: "Role",
    lifecycle.State: "Agent state",
    improvements.Kind: "Improvement kind",
    audit.Kind: "Audit kind",
    results.Results: "Call test report",
    results.Result: "Scenario result",
    results.StepResult: "Step result",
    results.Check: "Check result",
}


def pages() -> dict[str, str]:
    """The text of each page, by its file's name."""
    made = {
        "commands": ("Commands", "the commands' help", _commands()),
        "settings": ("Settings", "the class `Settings`", _settings()),
        "built-in-tools": ("Built-in tools, channels and presets", "their definitions", _tools()),
        "providers": ("Providers", "the modules of `voice_agent/models`", _providers()),
        "http-api": ("HTTP API", "`/api/openapi.json`, which also has every field", _http_api()),
        "metrics": ("Metrics and spans", "their definitions", _metrics()),
        "file-formats": ("File formats", "the keys that the parsers accept", _file_formats()),
        "json": ("JSON output", "the models that `--json` prints", _json()),
        "python-api": ("Python API", "signatures and docstrings", _python_api()),
    }
    return {
        f"{name}.md": "\n\n".join([f"# {title}", f"`make docs` generates this page from {source}.", *blocks])
        + "\n"
        for name, (title, source, blocks) in made.items()
    }


def _commands() -> Iterator[str]:
    root = typer.main.get_group(app)
    yield "Every command takes these options, before or after its name."
    yield _parameters(one for one in root.params if one.name in _SHARED_OPTIONS)
    described: dict[str, str] = {}
    for path, command in _tree(root):
        yield f"{'###' if ' ' in path else '##'} {path}"
        if hasattr(command, "commands"):
            yield command.help
            continue
        own = [one for one in command.params if one.name not in _SHARED_OPTIONS]
        text = f"{command.help}\n\n{_parameters(own)}" if own else command.help
        first = described.setdefault(text, path)
        yield text if first == path else f"It works as {_link(first)} does."


def _tree(group: Any, above: str = "") -> Iterator[tuple[str, Any]]:
    for name, command in group.commands.items():
        yield above + name, command
        if hasattr(command, "commands"):
            yield from _tree(command, f"{above}{name} ")


def _parameters(parameters: Iterable[Any]) -> str:
    rows = []
    for one in parameters:
        value = one.metavar or one.name.upper()
        if one.param_type_name == "option":
            value = " ".join([" / ".join(one.opts + one.secondary_opts), *([] if one.is_flag else [value])])
        notes = [one.help or "", "Required." * one.required]
        if one.default:
            notes.append(f"Default: {'on' if one.default is True else one.default}.")
        rows.append((f"`{value}`", " ".join(notes)))
    return _table(("Parameter", "Meaning"), rows)


def _settings() -> Iterator[str]:
    yield _doc(settings.Settings)
    meanings = _attribute_docs(settings.Settings)
    # A comment in the class heads the settings below it.
    _, *parts = re.split(r"^    # (.+)$", inspect.getsource(settings.Settings).partition("@")[0], flags=re.M)
    for heading, source in zip(parts[::2], parts[1::2], strict=True):
        rows = []
        for name in re.findall(r"^    (\w+): .+ = ", source, re.M):
            field = settings.Settings.model_fields[name]
            default = "" if field.default_factory or field.default is None else f"`{field.default}`"
            rows.append((f"`{settings.variable(name)}`", default, f"{meanings[name]} {_range(field)}"))
        yield f"## {heading}"
        yield _table(("Variable", "Default", "Meaning"), rows)


def _range(field: Any) -> str:
    least, most = (next((getattr(m, b) for m in field.metadata if hasattr(m, b)), None) for b in ("ge", "le"))
    return "" if least is None else f"At least {least}." if most is None else f"From {least} to {most}."


def _tools() -> Iterator[str]:
    yield "## Channels"
    known = _attribute_docs(channels.Channel)
    yield _table(
        ("Channel", "Who is there", "Audiences of the memories and skills that it gets"),
        [(f"`{one}`", known[one.name], _codes(sorted(channels.audiences(one)))) for one in channels.Channel],
    )
    yield "## Built-in tools"
    tools = [(one.facts, one.tool.description) for one in BUILT_IN]
    tools += [(facts, entrypoint_tools.SUMMARIES[facts.name]) for facts in entrypoint_tools.FACTS]
    rows = []
    for facts, description in tools:
        barred = [one for one in channels.Channel if facts.capability not in channels.ceiling(one)]
        approval = "always" if facts.name in ALWAYS_APPROVED else "by default" * (facts.risk is Risk.HIGH)
        default = _codes(sorted(facts.default_channels))
        rows.append((f"`{facts.name}`", description, default, _codes(barred), approval))
    yield _table(("Tool", "Description", "On by default for", "No grant gives it to", "Needs approval"), rows)
    yield "## MCP presets"
    yield _table(
        ("Preset", "Description", "Server", "Credentials", "Why it cannot be added by name"),
        [
            (
                f"`{one.name}`",
                one.description,
                f"`{one.url or ' '.join(one.command) or one.package}`",
                "key" if one.key_header or one.key_variable else one.auth,
                one.not_offered or "",
            )
            for one in presets.every().values()
        ],
    )


def _providers() -> Iterator[str]:
    yield "## Default models"
    yield _table(
        ("Stage", "Local", "OpenAI's, followed by what replaces it if it is gone"),
        [
            (f"`{stage}`", _codes(filter(None, [catalog.DEFAULTS.get(stage)])), _codes(names))
            for stage, names in openai_models.CURRENT.items()
        ],
    )
    # They are read and not imported, since importing a plugin takes seconds.
    for path in sorted((ROOT / "voice_agent" / "models" / "plugins").glob("*.py")):
        module = ast.parse(path.read_text("utf-8"))
        if any(isinstance(node, ast.FunctionDef) and node.name == "adapt" for node in module.body):
            yield f"## {path.stem}"
            yield ast.get_docstring(module) or ""


def _http_api() -> Iterator[str]:
    operations = [
        (operation["tags"][0], f"`{method.upper()} {path}`", operation)
        for path, methods in openapi.document(ROUTES)["paths"].items()
        for method, operation in methods.items()
    ]
    yield "## Error codes"
    meanings = _attribute_docs(problems.ErrorCode)
    yield _table(
        ("Code", "Status", "Meaning"),
        [(f"`{code}`", str(status), meanings[code.name]) for code, status in problems.STATUSES.items()],
    )
    for tag, tagged in groupby(sorted(operations, key=lambda one: one[0]), lambda one: one[0]):
        yield f"## {tag}"
        yield _table(
            ("Route", "Summary"),
            [
                (route, one["summary"] + " It needs no token." * ("security" in one))
                for _, route, one in tagged
            ],
        )


def _metrics() -> Iterator[str]:
    yield "## Prometheus metrics"
    rows = [(f"`voice_agent_{name}`", "gauge", about) for name, about in health.GAUGES.items()]
    rows += [(f"`voice_agent_{name}_total`", "counter", about) for name, about in health.COUNTERS.items()]
    yield _table(("Metric", "Type", "Meaning"), rows)
    yield "## OpenTelemetry spans"
    yield f"Names: {_codes(sorted(spans.SPAN_NAMES))}. Any other span is sent as `other`."
    yield f"Attributes, beside `session.id`: {_codes(sorted(spans.WORD_ATTRIBUTES | spans.NUMBER_ATTRIBUTES))}."


def _file_formats() -> Iterator[str]:
    for heading, keys in {
        "## agent.yml": manifest.TOP_KEYS,
        "### A model": manifest.MODEL_KEYS,
        "## Scenario": parser.TOP_KEYS,
        "### A step": parser.STEP_KEYS,
        "### Checks": expectations.KEYS,
    }.items():
        yield heading
        yield _meanings("Key", keys)


def _json() -> Iterator[str]:
    for kind, heading in _RECORDS.items():
        yield f"## {heading}"
        yield _doc(kind)
        docs = _attribute_docs(kind)
        if issubclass(kind, Enum):
            yield _meanings("Value", {one.value: docs[one.name] for one in kind})
            continue
        assert issubclass(kind, BaseModel)
        rows = [
            (f"`{name}`", _json_type(field.annotation), docs.get(name, ""))
            for name, field in kind.model_fields.items()
            if not field.exclude
        ]
        rows += [
            (f"`{name}`", _json_type(field.return_type, field.wrapped_property), field.description or "")
            for name, field in kind.model_computed_fields.items()
        ]
        yield _table(("Key", "Type", "Meaning"), rows)


def _json_type(kind: Any, getter: property | None = None) -> str:
    if getter and getter.fget:
        kind = getter.fget.__annotations__["return"]
    origin, arguments = get_origin(kind), get_args(kind)
    if kind in _RECORDS:
        return _link(_RECORDS[kind])
    if origin is Literal:
        return _codes(arguments)
    if origin in (list, tuple):
        return f"list of {_json_type(arguments[0])}"
    if type(None) in arguments:
        return " or ".join(map(_json_type, arguments))
    if hasattr(kind, "__metadata__"):
        return _json_type(arguments[0])
    if inspect.isclass(kind) and issubclass(kind, Enum):
        return _codes(one.value for one in kind)
    if inspect.isclass(kind) and issubclass(kind, BaseModel):
        return f"object with {_codes(name for name, one in kind.model_fields.items() if not one.exclude)}"
    return _JSON_TYPES.get(getattr(kind, "__name__", ""), "object")


def _python_api() -> Iterator[str]:
    for module in (voice_agent, testing, role):
        yield f"## {module.__name__}"
        for name in module.__all__:
            yield from _python_object(name, getattr(module, name))
    yield "## What a role is given"
    for name, given in {"self.agent": OwnAgent, **CAPABILITIES}.items():
        yield from _python_object(name, given)


def _python_object(name: str, thing: Any) -> Iterator[str]:
    yield f"### {name}"
    node = _syntax(thing)
    if not isinstance(node, ast.ClassDef):
        yield _signature(node)
    if doc := ast.get_docstring(node):
        yield doc
    if not isinstance(node, ast.ClassDef):
        return
    docs = _attribute_docs(thing)
    if fields := [(ast.unparse(one.target), one) for one in node.body if isinstance(one, ast.AnnAssign)]:
        rows = [
            (f"`{field}`", f"`{ast.unparse(one.annotation)}`", docs.get(field, "")) for field, one in fields
        ]
        yield _table(("Field", "Type", "Meaning"), rows)
    # Of a name with overloads, the last is the function itself.
    methods = {one.name: one for one in node.body if isinstance(one, ast.FunctionDef | ast.AsyncFunctionDef)}
    for method in methods.values():
        if not method.name.startswith("_"):
            yield f"{_signature(method)}\n{ast.get_docstring(method) or ''}".strip()


def _signature(function: Any) -> str:
    if "property" in map(ast.unparse, function.decorator_list):
        return f"**`{function.name}`**"
    # Neither `self` nor a private type would tell a reader anything.
    parameters = re.sub(r"^self(, /)?(, )?|: _\w+( \| None)?", "", ast.unparse(function.args))
    return f"**`{'async ' * isinstance(function, ast.AsyncFunctionDef)}{function.name}({parameters})`**"


@cache
def _syntax(thing: Any) -> Any:
    return ast.parse(textwrap.dedent(inspect.getsource(thing))).body[0]


def _attribute_docs(kind: type) -> dict[str, str]:
    """The strings that follow the attributes of a class and of our own classes above it."""
    docs = {}
    for one in reversed(kind.__mro__):
        if one.__module__.partition(".")[0] not in ("voice_agent", "telephony", "knowledge", "policy"):
            continue
        for statement, following in pairwise(_syntax(one).body):
            match statement, following:
                case (
                    ast.AnnAssign(target=ast.Name(name)) | ast.Assign(targets=[ast.Name(name)]),
                    ast.Expr(ast.Constant(str(text))),
                ):
                    docs[name] = " ".join(text.split())
    return docs


def _doc(kind: type) -> str:
    return inspect.cleandoc(kind.__doc__ or "")


def _link(heading: str) -> str:
    return f"[{heading}](#{heading.lower().replace(' ', '-')})"


def _codes(values: Iterable[object]) -> str:
    return ", ".join(f"`{value}`" for value in values)


def _meanings(what: str, meanings: Mapping[str, str]) -> str:
    return _table((what, "Meaning"), [(f"`{key}`", meaning) for key, meaning in meanings.items()])


def _table(head: tuple[str, ...], rows: Iterable[tuple[str, ...]]) -> str:
    lines = [" | ".join(" ".join(cell.split()).replace("|", r"\|") for cell in row) for row in (head, *rows)]
    lines.insert(1, " | ".join(["---"] * len(head)))
    return "\n".join(f"| {line} |" for line in lines)


if __name__ == "__main__":
    written = pages()
    for stale in FOLDER.glob("*.md"):
        stale.unlink()
    for file_name, page in written.items():
        (FOLDER / file_name).write_text(page, "utf-8")
