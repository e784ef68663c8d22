"""The catalog in `presets.yaml`."""

import re
from collections.abc import Sequence
from functools import cache, cached_property
from importlib.resources import files
from typing import NamedTuple

import yaml
from pydantic import BaseModel

from knowledge.mcp_servers import Auth
from policy.errors import NotFoundError
from policy.tools import Risk, Route


class Trust(NamedTuple):
    risk: Risk
    read_only: bool
    route: Route | None = None
    takes_minutes: bool = False


UNKNOWN = Trust(Risk.HIGH, read_only=False)


class _Implementation(BaseModel, frozen=True, extra="forbid"):
    tool: str
    priority: int


class Preset(BaseModel, frozen=True, extra="forbid"):
    name: str
    description: str
    not_offered: str | None = None
    url: str | None = None
    command: tuple[str, ...] = ()
    package: str | None = None
    auth: Auth = Auth.NONE
    # Where its key goes, if that is not a bearer token.
    key_header: str | None = None
    key_variable: str | None = None
    scopes: tuple[str, ...] = ()
    login_parameters: dict[str, str] = {}
    reads: tuple[str, ...] = ()
    fetches: tuple[str, ...] = ()
    drafts: tuple[str, ...] = ()
    writes: tuple[str, ...] = ()
    routes: dict[str, _Implementation] = {}
    seconds: dict[str, float] = {}
    take_minutes: tuple[str, ...] = ()

    @cached_property
    def tools(self) -> dict[str, Trust]:
        routes = {by.tool: Route(action, self.name, by.priority) for action, by in self.routes.items()}
        kinds = (
            (self.reads, Risk.LOW, True),
            (self.fetches, Risk.MEDIUM, True),
            (self.drafts, Risk.MEDIUM, False),
            (self.writes, Risk.HIGH, False),
        )
        return {
            tool: Trust(risk, only_reads, routes.get(tool), tool in self.take_minutes)
            for tools, risk, only_reads in kinds
            for tool in tools
        }


@cache
def every() -> dict[str, Preset]:
    catalog = yaml.safe_load((files(__package__) / "presets.yaml").read_text("utf-8"))
    return {name: Preset(name=name, **entry) for name, entry in catalog.items()}


def offered() -> list[Preset]:
    """Those that work as they are, and so can be added by name."""
    return [preset for preset in every().values() if not preset.not_offered]


def trusted(preset: str | None) -> dict[str, Trust]:
    """What is known of a server's tools. Any other is UNKNOWN."""
    return every()[preset].tools if preset in every() else {}


def actions() -> list[str]:
    return sorted({action for preset in every().values() for action in preset.routes})


def supporting(action: str) -> list[str]:
    return [preset.name for preset in every().values() if action in preset.routes]


def named(name: str) -> list[Preset]:
    """One preset, by its whole name or its last part, or all those of a group such as `google-workspace`."""
    wanted = name.strip().lower()
    if found := [preset for preset in every().values() if wanted in (preset.name, *preset.name.split(":"))]:
        return found
    raise NotFoundError(
        f"There is no preset {name!r}.", f"Choose from: {', '.join(p.name for p in offered())}."
    )


def recognised(url: str | None, command: Sequence[str]) -> Preset | None:
    """By what the owner wrote: the address, or the program that the command runs."""
    address = url and url.partition("?")[0].rstrip("/").lower()
    package = _package(command)
    for preset in every().values():
        if (preset.url and address == preset.url.rstrip("/")) or (package and package == preset.package):
            return preset
    return None


def _package(command: Sequence[str]) -> str | None:
    if not command:
        return None
    program, *arguments = command
    program = program.rpartition("/")[2]
    if re.fullmatch(r"npx|uvx|bunx|pipx|python[\d.]*", program):
        program = next((word for word in arguments if word != "run" and not word.startswith("-")), "")
    return re.sub(r"(?<=.)(@|==)[\w.]+$", "", program).replace("_", "-")
