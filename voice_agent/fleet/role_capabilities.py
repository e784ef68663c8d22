"""Which capabilities an agent's roles get, and why a role has to do without its own. No role's file is run for this."""

import difflib
from collections.abc import Iterable, Mapping

from knowledge.fleet.declarations import DeclaredRole
from knowledge.model_choices import ModelChoice, Stage
from policy.errors import UnavailableError, VoiceAgentError
from voice_agent.fleet import gateway
from voice_agent.fleet.role_config import RoleConfig
from voice_agent.fleet.role_runtime.agent import CAPABILITIES
from voice_agent.models.keys import OPENAI, Keys
from voice_agent.models.selection import for_text

_VARIABLE = "env."
_CHANNEL = "comm.gateway."
_KNOWN = (*CAPABILITIES, *(_CHANNEL + channel for channel in gateway.NEEDS))


def problems(roles: Iterable[DeclaredRole], sources: Mapping[str, str], config: RoleConfig) -> dict[str, str]:
    """Of each role that cannot be active, the reason."""
    found = {}
    for role in roles:
        reasons = [reason for name in role.requires if (reason := _lacking(name, config))]
        if role.name not in sources:
            reasons.append(f"There is no file roles/{role.name}.py.")
        elif role.class_name is None:
            reasons.append(f"roles/{role.name}.py has no class that derives from Role.")
        if reasons:
            found[role.name] = " ".join(reasons)
    return found


def mounted(roles: Iterable[DeclaredRole]) -> list[str]:
    required = {
        "comm.gateway" if name.startswith(_CHANNEL) else name for role in roles for name in role.requires
    }
    return [name for name in CAPABILITIES if name in required]


def variables(roles: Iterable[DeclaredRole], config: RoleConfig) -> dict[str, str]:
    """For the roles' process: the agent's .env, and the stored keys that a role requires by name."""
    names = [
        name.removeprefix(_VARIABLE) for role in roles for name in role.requires if name.startswith(_VARIABLE)
    ]
    return {name: value or "" for name, value in config.own.items()} | {
        name: config.required(name) for name in names
    }


def _lacking(name: str, config: RoleConfig) -> str | None:
    if name not in _KNOWN and not name.startswith(_VARIABLE):
        close = difflib.get_close_matches(name, _KNOWN, 1)
        hint = f"Did you mean {close[0]}?" if close else f"There are {', '.join(CAPABILITIES)}."
        return f"It requires {name}, and there is no such capability. {hint}"
    try:
        if name.startswith(_VARIABLE):
            config.required(name.removeprefix(_VARIABLE))
        elif name.startswith(_CHANNEL):
            gateway.check(name.removeprefix(_CHANNEL), config)
        elif name == "ai.llm":
            _check_model(for_text(config.agent.models, config.keys)[Stage.LLM][0], config.keys)
    except VoiceAgentError as error:
        return f"It requires {name}. {error}"
    return None


def _check_model(choice: ModelChoice, keys: Keys) -> None:
    served = keys.named_by(choice) or choice.url or keys.source(OPENAI) or keys.settings.openai_base_url
    if choice.provider == OPENAI and not served:
        raise UnavailableError("OPENAI_API_KEY is not set.", "Put it in the agent's .env and apply again.")
