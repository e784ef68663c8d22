"""What an owner does to single skills, and to an agent's rules."""

from collections.abc import Sequence
from typing import NamedTuple, TypeVar

from knowledge import skills, text
from knowledge.agents import Agent
from knowledge.database import Scope
from knowledge.skills import DESCRIPTION_CHARACTERS, Document, Reach, Rule, Rules, Skill, Status, slug_of
from policy.channels import Audience
from policy.errors import InvalidInputError, NotFoundError, RefusedError
from voice_agent.runtime.settings import Settings
from voice_agent.skills import library, skill_md

Changed = TypeVar("Changed", bound=Document)


class Changes(NamedTuple):
    """None leaves a part as it is."""

    slug: str | None = None
    name: str | None = None
    category: str | None = None
    description: str | None = None
    body: str | None = None
    status: Status | None = None
    audience: Audience | None = None
    scope: Reach | None = None

    def made_to(self, skill: Changed, agent: Agent) -> Changed:
        given = {part: value for part, value in self._asdict().items() if value is not None}
        if given.pop("scope", None):
            given["agent_id"] = agent.id if self.scope is Reach.AGENT else None
        if self.slug is not None:
            given["slug"] = slug_of(self.slug) or self.slug
        if self.description is not None:
            given["description"] = text.bounded(self.description, "description", DESCRIPTION_CHARACTERS)
        if self.body is not None:
            given["body"] = skill_md.trimmed(text.storable(self.body))
        return skill.model_copy(update=given)


async def add(scope: Scope, agent: Agent, settings: Settings, name: str, parts: Changes) -> Skill:
    skill = parts.made_to(Document(slug=slug_of(name) or name, name=name, description=""), agent)
    if not skill.body:
        raise InvalidInputError("The skill has no instructions.", "Write some (--body TEXT or --file FILE).")
    _check_size(skill, settings)
    if added := await skills.add(scope, skill):
        return added
    raise skills.taken(skill.slug)


async def find(scope: Scope, agent: Agent, settings: Settings, name: str) -> Skill:
    """A stored skill in the agent's scope, of any status."""
    if not (skill := await skills.with_slug(scope, slug_of(name))):
        entry = library.named((await library.of(scope, agent, settings)).entries, name)
        if entry.reading:
            raise RefusedError(
                f"{entry.skill.slug} is a developer skill, in {entry.reading.path}.",
                "Hide it with `voice-agent skill exclude`, or import that file to have a copy of your own.",
            )
        skill = await skills.with_slug(scope, entry.skill.slug)
    if skill is None or skill.agent_id not in (None, agent.id):
        raise NotFoundError(f"The skill {name!r} is another agent's.", "Choose that agent (--agent).")
    return skill


async def change(scope: Scope, agent: Agent, settings: Settings, skill: Skill, changes: Changes) -> Skill:
    return await rewrite(scope, settings, skill, changes.made_to(skill, agent))


async def rewrite(scope: Scope, settings: Settings, before: Skill, after: Document) -> Skill:
    if not after.says_the_same_as(before):
        _check_size(after, settings)
        after = after.model_copy(update={"copy_of": None})
    return await skills.save(scope, before, after)


async def take_edit(scope: Scope, settings: Settings, before: Skill, edited: Document) -> Skill:
    """From its SKILL.md, which holds neither its files nor whom it is for."""
    kept = {part: getattr(before, part) for part in ("files", "audience", "agent_id", "copy_of")}
    return await rewrite(scope, settings, before, edited.model_copy(update=kept))


async def add_rules(
    scope: Scope, agent: Agent, settings: Settings, rule: Rule, names: Sequence[str]
) -> Rules:
    entries = (await library.of(scope, agent, settings)).entries
    await skills.add_rules(scope, agent, rule, [library.named(entries, name).skill.slug for name in names])
    return await skills.rules(scope, agent)


async def remove_rules(scope: Scope, agent: Agent, rule: Rule, names: Sequence[str] | None) -> Rules:
    """All of that kind, for None."""
    present = getattr(await skills.rules(scope, agent), rule)
    slugs = present if names is None else [slug_of(name) for name in names]
    if absent := [slug for slug in slugs if slug not in present]:
        raise NotFoundError(
            f"{absent[0]!r} is not on this agent's {rule} list.", f"`voice-agent skill {rule}` shows it."
        )
    await skills.remove_rules(scope, agent, rule, slugs)
    return await skills.rules(scope, agent)


def _check_size(skill: Document, settings: Settings) -> None:
    """As a file, so that whatever is exported can be imported."""
    if len(text.storable(skill_md.render(skill)).encode()) > settings.skill_bytes:
        raise InvalidInputError(
            f"The skill is over the limit of {settings.skill_bytes:,} bytes.",
            "Shorten it, or raise VOICE_AGENT_SKILL_BYTES.",
        )
