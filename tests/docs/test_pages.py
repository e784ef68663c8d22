"""What the pages name exists: other pages, commands, settings, make targets and files."""

import re
import shlex
from functools import cache

import pytest
import typer

from scripts import generate_reference
from tests.rig import docs
from voice_agent.cli.main import app
from voice_agent.runtime import settings


def problems(check):
    return [f"{page.relative_to(docs.ROOT)}: {problem}" for page in docs.PAGES for problem in check(page)]


def test_the_reference_is_what_the_code_generates():
    committed = {path.name: path.read_text("utf-8") for path in generate_reference.FOLDER.iterdir()}
    generated = generate_reference.pages()

    stale = [name for name in {*committed, *generated} if committed.get(name) != generated.get(name)]
    assert not stale, "Run `make docs`."


def test_every_relative_link_leads_to_a_file_and_a_heading():
    def broken(page):
        for link in docs.links(page):
            path, _, anchor = link.partition("#")
            target = (page.parent / path).resolve() if path else page
            if "://" not in link and not (target.exists() and (not anchor or anchor in docs.anchors(target))):
                yield link

    assert problems(broken) == []


def test_the_readme_links_to_every_page():
    linked = {docs.ROOT / link.partition("#")[0] for link in docs.links(docs.ROOT / "README.md")}

    assert set(docs.PAGES) - linked == {docs.ROOT / "README.md"}


@cache
def root_command():
    return typer.main.get_group(app)


def mistake(words, *, whole):
    """What the real parser says of a command line. A mention in a sentence need not be whole."""
    command, words = root_command(), list(words)
    while hasattr(command, "commands") and words and not words[0].startswith("-"):
        if (command := command.commands.get(name := words.pop(0))) is None:
            return f"there is no command {name}"
    if not whole:
        known = {"--help", *(name for one in command.params for name in one.opts + one.secondary_opts)}
        return next((f"there is no option {w}" for w in words if w.startswith("--") and w not in known), None)
    try:
        command.make_context("voice-agent", words)
    except typer.TyperException as error:
        return error.format_message()
    return "it names no command" if hasattr(command, "commands") else None


@pytest.mark.parametrize(
    ("line", "whole"),
    [
        ("lines add +12025550100", False),
        ("line create", False),
        ("line add --colour red", False),
        ("line add +12025550100 --colour red", True),
        ("line add", True),
        ("line add +12025550100 --max-calls many", True),
        ("line", True),
    ],
)
def test_a_wrong_command_is_noticed(line, whole):
    assert mistake(line.split(), whole=whole)


def test_every_command_parses():
    def wrong(page):
        found = [(words, True) for _, script in docs.blocks("sh", [page]) for words in docs.commands(script)]
        for span in docs.spans(page):
            found += [(words, False) for words in docs.commands(span)]
            # A sentence may leave out the program's name.
            if " " in span and span.split()[0] in root_command().commands:
                found.append((shlex.split(span), False))
        for words, whole in found:
            seen.append(words)
            if said := mistake(words, whole=whole):
                yield f"{shlex.join(words)}: {said}"

    seen = []
    assert problems(wrong) == []
    assert ["token", "create", "Home automation"] in seen
    assert ["soul", "undo"] in seen


def test_every_setting_make_target_and_source_file_that_is_named_exists():
    variables = {*map(settings.variable, settings.Settings.model_fields), "VOICE_AGENT_LOCAL_MODELS_TOKEN"}
    targets = re.findall(r"^([\w-]+):", (docs.ROOT / "Makefile").read_text(), re.M)

    def missing(page):
        yield from set(re.findall(r"VOICE_AGENT_\w+", page.read_text("utf-8"))) - variables
        code = "\n".join([*docs.spans(page), *(script for _, script in docs.blocks("sh", [page]))])
        yield from set(re.findall(r"^make ([\w-]+)", code, re.M)) - set(targets)
        folders = "voice_agent|telephony|knowledge|policy|tests|benchmarks|examples|deploy|docs"
        paths = re.findall(rf"(?<!\S)(?:{folders})/[\w./-]+", code)
        yield from (path for path in paths if not (docs.ROOT / path).exists())
        for module in re.findall(r"python -m ([\w.]+)", code):
            path = docs.ROOT / module.replace(".", "/")
            if not (path.with_suffix(".py").exists() or (path / "__main__.py").exists()):
                yield module

    assert problems(missing) == []
