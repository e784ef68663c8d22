"""The names and terms that a conversation's recogniser is told to expect, the most important first."""

import re

from knowledge import contacts, lines, pronunciations
from knowledge.accounts import FIRST_AGENT
from knowledge.agents import Agent
from knowledge.database import Scope
from knowledge.lines import Line

_MOST = 200
# No provider takes a longer one.
_CHARACTERS = 48


async def known(scope: Scope, agent: Agent, line: Line | None) -> tuple[str, ...]:
    """A recogniser can repeat what it was told, so on a `line` these are only what the agent may tell anyone."""
    written = [one.written for one in await pronunciations.every(scope)]
    if line:
        public = f"{line.options.greeting or ''} {line.options.persona or ''}"
        others = [
            line.options.owner_name,
            *(service.name for service in line.options.booking.services),
            *(term for term in written if re.search(rf"(?i)(?<!\w){re.escape(term)}(?!\w)", public)),
        ]
    else:
        others = [
            *(one.options.owner_name for one in await lines.every(scope) if one.agent_id == agent.id),
            *written,
            *(one.name for one in await contacts.page(scope, "", None, _MOST) if not one.blocked),
        ]
    names = others if agent.name == FIRST_AGENT else [agent.name, *others]
    terms = (" ".join(re.findall(r"[\w'&.+-]+", name)) for name in names if name)
    return tuple(
        dict.fromkeys(one for one in terms if len(one) <= _CHARACTERS and any(map(str.isalpha, one)))
    )[:_MOST]
