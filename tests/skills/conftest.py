import pytest

from knowledge import agents
from policy.channels import Channel
from voice_agent.services import skill_import, skills
from voice_agent.services.skills import Changes
from voice_agent.skills import library


class Shelf:
    """One agent's skills, as its owner handles them."""

    def __init__(self, database, settings, agent):
        self.database, self.settings, self.agent = database, settings, agent

    def scope(self):
        return self.database.account(self.agent.account_id)

    def of(self, agent):
        return Shelf(self.database, self.settings, agent)

    async def colleague(self):
        async with self.scope() as scope:
            return self.of(await agents.add(scope, "Colleague"))

    async def add(self, name, **parts):
        parts = Changes(**{"description": f"About {name}.", "body": f"Steps of {name}."} | parts)
        async with self.scope() as scope:
            return await skills.add(scope, self.agent, self.settings, name, parts)

    async def find(self, name):
        async with self.scope() as scope:
            return await skills.find(scope, self.agent, self.settings, name)

    async def change(self, name, **parts):
        skill = await self.find(name)
        async with self.scope() as scope:
            return await skills.change(scope, self.agent, self.settings, skill, Changes(**parts))

    async def rule(self, rule, *names):
        async with self.scope() as scope:
            return await skills.add_rules(scope, self.agent, self.settings, rule, names)

    async def take(self, *paths, replace=False, **parts):
        found = skill_import.gather(paths, self.settings.skill_bytes)
        async with self.scope() as scope:
            return await skill_import.store(
                scope, self.agent, found.readings, Changes(**parts), replace=replace
            )

    async def library(self):
        async with self.scope() as scope:
            return await library.of(scope, self.agent, self.settings)

    async def offer(self, channel=Channel.OWNER_VOICE):
        async with self.scope() as scope:
            return await library.for_session(scope, self.agent, channel, self.settings)

    async def listed(self, channel=Channel.OWNER_VOICE):
        return [skill.slug for skill in (await self.offer(channel)).listed]


@pytest.fixture(autouse=True)
def _patient(monkeypatch):
    """So that no test depends on how busy the machine is."""
    monkeypatch.setattr(library, "JOIN_SECONDS", None)


@pytest.fixture
def shelf(database, home, agent):
    return Shelf(database, home.settings.model_copy(update={"skill_dirs": "skills"}), agent)


@pytest.fixture
def write():
    def write(folder, description="Does a thing.", body="Steps.", name=None):
        folder.mkdir(parents=True, exist_ok=True)
        path = folder / "SKILL.md"
        path.write_text(f"---\nname: {name or folder.name}\ndescription: {description}\n---\n\n{body}\n")
        return path

    return write
