"""Letting other accounts use the operator's provider keys."""

from knowledge import agents, key_grants, lines
from knowledge.accounts import Account
from knowledge.database import Database
from knowledge.key_grants import Allowance
from policy.allowance import Amount
from policy.errors import InvalidInputError
from voice_agent.models.keys import Keys
from voice_agent.models.selection import PIPELINE, for_the_phone, uses_trial_model
from voice_agent.runtime.settings import Settings


async def grant(
    database: Database, account: Account, tokens: int | None, speech_minutes: int | None
) -> Allowance:
    _refuse_operator(account)
    return await key_grants.grant(database, account.id, tokens, speech_minutes)


async def revoke(database: Database, account: Account) -> bool:
    """Whether there was a grant."""
    _refuse_operator(account)
    return await key_grants.revoke(database, account.id)


async def lines_without_models(database: Database, settings: Settings, account: Account) -> list[str]:
    """The real numbers of an account without a grant that have no model of their own to answer with."""
    async with database.account(account.id) as scope:
        keys = await Keys.load(scope, settings)
        chosen = {agent.id: agent.models for agent in await agents.every(scope)}
        real = [line for line in await lines.every(scope) if not line.options.is_local]
    found = []
    for line in real:
        selection = for_the_phone(chosen[line.agent_id], keys)
        unserved = any(all(map(keys.needs_operators, selection[stage])) for stage in PIPELINE)
        if unserved or (uses_trial_model(selection) and not line.options.trial_model):
            found.append(line.number)
    return found


def described(amount: Amount) -> str:
    return f"{amount.tokens:,} tokens and {amount.speech_minutes:,.0f} minutes of speech"


def _refuse_operator(account: Account) -> None:
    if account.is_operator:
        raise InvalidInputError(
            f"{account.name} is the operator's own account, which needs no grant.",
            "Name another from `voice-agent account list`.",
        )
