"""An account that is not the operator's, on an installation whose environment has an OpenAI key."""

from knowledge import accounts, agents, key_grants, notices, secrets
from tests.rig.fixtures import new_agent
from voice_agent.models.keys import Keys
from voice_agent.runtime import addresses

OPERATORS_KEY, OWN_KEY = "sk-of-the-operator", "sk-of-the-guest"


def environment(models):
    return {"OPENAI_API_KEY": OPERATORS_KEY, "OPENAI_BASE_URL": models.url}


class Guest:
    def __init__(self, database, settings, agent):
        self.database, self.settings, self.agent, self.id = database, settings, agent, agent.account_id

    @classmethod
    async def added(cls, database, settings):
        """Without a grant."""
        await accounts.default(database, "UTC")
        return cls(database, settings, await new_agent(database, granted=False))

    def scope(self):
        return self.database.account(self.id)

    async def grant(self, **cap):
        await key_grants.grant(self.database, self.id, **cap)

    async def revoke(self):
        await key_grants.revoke(self.database, self.id)

    async def store(self, name, key=OWN_KEY):
        async with self.scope() as scope:
            await secrets.store(scope, addresses.vault(self.settings), name, key)

    async def choose(self, stage, choice, **more):
        async with self.scope() as scope:
            self.agent = await agents.choose_model(scope, self.agent, stage, choice, **more)

    async def keys(self):
        async with self.scope() as scope:
            return await Keys.load(scope, self.settings)

    async def allowance(self):
        async with self.scope() as scope:
            return await key_grants.current(scope)

    async def used(self):
        return (await self.allowance()).used

    async def notices(self):
        async with self.scope() as scope:
            return [one.text for one in await notices.recent(scope) if one.kind == key_grants.NOTICE][::-1]
