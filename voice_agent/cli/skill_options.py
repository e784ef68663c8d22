"""The options and the JSON that the skill commands share."""

from typing import Annotated, Any

import typer

from knowledge.skills import Document, Reach, Status
from policy.channels import Audience
from voice_agent.cli.command import one_of
from voice_agent.services.skills import Changes
from voice_agent.skills.files import Reading

SlugOption = Annotated[str | None, typer.Option(help="What agents and commands call it.")]
CategoryOption = Annotated[str | None, typer.Option(help="A word of your own to group it by.")]
StatusOption = Annotated[str | None, typer.Option(help="active, draft or archived.")]
AudienceOption = Annotated[
    str | None, typer.Option(help="owner, verified or anyone. The last two reach callers.")
]
ScopeOption = Annotated[str | None, typer.Option(help="account for all its agents, or agent for this one.")]


def changes(
    slug: str | None = None,
    category: str | None = None,
    status: str | None = None,
    audience: str | None = None,
    scope: str | None = None,
) -> Changes:
    return Changes(
        slug=slug,
        category=category,
        status=None if status is None else one_of(Status, status, "status"),
        audience=None if audience is None else one_of(Audience, audience, "audience"),
        scope=None if scope is None else one_of(Reach, scope, "scope"),
    )


def row(skill: Document, **more: object) -> dict[str, Any]:
    shown = {"slug", "name", "description", "source", "status", "category", "scope", "audience"}
    return skill.model_dump(include=shown) | more


def broken_row(reading: Reading, source: str) -> dict[str, Any]:
    heading = {"slug": reading.slug, "name": reading.slug, "description": "", "source": source}
    return heading | {"status": "broken", "path": str(reading.path), "problem": reading.problem}
