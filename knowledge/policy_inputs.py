"""What an agent's policy is resolved from, read in one round trip."""

from typing import Any, NamedTuple
from uuid import UUID

from pydantic_core import from_json

from knowledge.database import Database
from policy.channels import Channel
from policy.routes import Pin
from policy.tools import Effect, Grant

_EFFECTS = {effect.value: effect for effect in Effect}


class ListedServer(NamedTuple):
    name: str
    preset: str | None
    enabled: bool
    status: str
    # Of each tool: its name for the model, its own name, its fingerprint, and why it is unusable. An HTTP tool
    # that only reads has a fifth item.
    tools: list[list[Any]]


class ListedCommand(NamedTuple):
    name: str
    risk: str
    read_only: bool
    fingerprint: str
    # Why its role is disabled.
    problem: str | None


class Stored(NamedTuple):
    servers: list[ListedServer]
    grants: list[Grant]
    pins: list[Pin]
    commands: list[ListedCommand]


async def load(database: Database, account_id: UUID, agent_id: UUID, channel: Channel) -> Stored:
    # Written into the statement, which can take no parameters; the types admit nothing but these values.
    literals = ", ".join(
        f"'{value}'" for value in (UUID(account_id.hex), UUID(agent_id.hex), Channel(channel))
    )
    found = from_json(await database.in_one_round_trip(f"SELECT policy_inputs({literals})"))
    grants = zip(*(column or () for column in found["grants"]), strict=True)
    return Stored(
        [ListedServer(*server) for server in found["servers"]],
        [Grant(tool, channel, _EFFECTS[effect], approval, seen) for tool, effect, approval, seen in grants],
        [Pin(*pin) for pin in found["pins"]],
        [ListedCommand(*command) for command in found["commands"]],
    )
