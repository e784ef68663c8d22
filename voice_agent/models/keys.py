"""The keys that an account's models may use."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Self

from pydantic import SecretStr

from knowledge import key_grants, secrets
from knowledge.database import Scope
from knowledge.fleet import environment
from knowledge.model_choices import ModelChoice, Stage
from policy.errors import RefusedError, UnavailableError
from voice_agent.models.meter import Meter
from voice_agent.runtime import addresses
from voice_agent.runtime.settings import Settings

OPENAI = "openai"
LOCAL = "local"
COMPATIBLE = "compatible"


@dataclass(frozen=True)
class Keys:
    """A key that the account stored comes before the environment's. Those are the operator's, and need a grant."""

    settings: Settings
    sealed: Mapping[str, bytes]
    # From agents' .env files. Only a model choice that `agent apply` wrote can name one.
    of_agents: Mapping[str, bytes] = field(default_factory=dict)
    # None for the operator's own account, which needs no grant and is not counted.
    meter: Meter | None = None

    @classmethod
    async def load(cls, scope: Scope, settings: Settings) -> Self:
        every = await secrets.sealed(scope)
        of_agents = {name: every.pop(name) for name in list(every) if name.startswith(environment.PREFIX)}
        allowance = await key_grants.current(scope)
        assert scope.database, "an account's scope is from a pool"
        meter = None if allowance.is_operator else Meter(scope.database, allowance)
        return cls(settings, every, of_agents, meter)

    def is_granted(self, stage: Stage) -> bool:
        return self.meter is None or self.meter.covers(stage)

    def needs_operators(self, choice: ModelChoice) -> bool:
        """Whether it has no credentials of the account's own. A plugin's `adapt` may know better."""
        if choice.provider == LOCAL:
            return False
        if choice.provider == OPENAI and not choice.url and self.server_is_open:
            return True
        if choice.key is not None:
            return choice.key == OPENAI and OPENAI not in self.sealed
        return not choice.url and choice.provider not in self.sealed

    @property
    def server_is_open(self) -> bool:
        """A server of the operator's that wants no key would take any made-up one for an account's own."""
        return bool(self.settings.openai_base_url) and not self.settings.openai_api_key

    def source(self, name: str) -> str | None:
        if name in self.sealed:
            return "stored"
        return "environment" if self.get(name) else None

    def sources(self) -> dict[str, str]:
        """Of every key that a model choice may name."""
        return {name: source for name in sorted({OPENAI, *self.sealed}) if (source := self.source(name))}

    def get(self, name: str) -> SecretStr | None:
        if name in self.sealed:
            return addresses.vault(self.settings).open(name, self.sealed[name])
        return self.settings.openai_api_key if name == OPENAI and any(map(self.is_granted, Stage)) else None

    def check_may_have(self, choice: ModelChoice) -> None:
        """The operator's keys go only where the operator sends them."""
        name = choice.key or ""
        operators = name.startswith(environment.PREFIX) or self.source(name) == "environment"
        if choice.public_only and operators and (choice.url or choice.provider != OPENAI):
            raise RefusedError(
                "A key from the environment or from an agent's .env is not sent to a server chosen through the API.",
                "Store a key for that server, and name it.",
            )

    def named_by(self, choice: ModelChoice) -> str | None:
        if choice.key is None:
            return None
        # Again on each use: a stored key may have been removed since, which uncovers the environment's.
        self.check_may_have(choice)
        if choice.key.startswith(environment.PREFIX):
            if own := addresses.vault(self.settings).try_open(self.of_agents.get(choice.key, b"")):
                return own
            raise UnavailableError(
                f"{choice.key.rpartition('/')[2]} of this agent's .env is gone, or is under another secret key.",
                "Run `voice-agent agent apply` on its folder again.",
            )
        if key := self.get(choice.key):
            return key.get_secret_value()
        raise UnavailableError(
            f"The key {choice.key!r} of a chosen model is not stored.",
            f"Run `voice-agent key set {choice.key}`.",
        )
