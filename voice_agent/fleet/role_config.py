"""The agent, keys and variables from which its roles' capabilities are made."""

from collections.abc import Mapping
from typing import NamedTuple

from knowledge.agents import Agent
from knowledge.database import Scope
from knowledge.fleet import environment
from policy.errors import UnavailableError
from voice_agent.models.keys import Keys
from voice_agent.runtime import addresses
from voice_agent.runtime.settings import Settings


class RoleConfig(NamedTuple):
    agent: Agent
    keys: Keys
    # Its .env. None for a value that this home's secret key does not open.
    own: Mapping[str, str | None]

    def variable(self, name: str) -> str | None:
        """From its .env, else the account's stored key of that name."""
        if value := self.own.get(name):
            return value
        stored = self.keys.get(name.lower()) if name.lower() in self.keys.sealed else None
        return stored.get_secret_value() if stored else None

    def required(self, name: str) -> str:
        if value := self.variable(name):
            return value
        raise UnavailableError(
            f"{name} is not set.",
            f"Put it in the agent's .env and apply again, or run `voice-agent key set {name.lower()}`.",
        )


async def load_config(scope: Scope, settings: Settings, agent: Agent) -> RoleConfig:
    own = await environment.read(scope, addresses.vault(settings), agent.id)
    return RoleConfig(agent, await Keys.load(scope, settings), own)
