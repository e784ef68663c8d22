"""What `doctor` says of other accounts' use of the operator's keys."""

import shlex

from knowledge import accounts, key_grants
from knowledge.database import Database
from knowledge.key_grants import Allowance
from policy import allowance
from voice_agent.runtime.settings import Settings
from voice_agent.services.doctor import Check, State
from voice_agent.services.key_grants import described, lines_without_models

_PART = "operator's keys"


async def of_accounts(settings: Settings, database: Database) -> list[Check]:
    """For the operator alone: it names other accounts. A lone owner gets none."""
    every, checks = await key_grants.every(database), []
    if not any(one.is_operator for one in every):
        detail = "No account is the operator's own, so each needs a grant."
        remedy = "If one is yours, run `voice-agent account operator ACCOUNT`."
        checks.append(Check(part=_PART, state=State.TODO, detail=detail, remedy=remedy))
    return checks + [await _of_account(settings, database, one) for one in every if not one.is_operator]


async def _of_account(settings: Settings, database: Database, one: Allowance) -> Check:
    grant, remedy = f"`voice-agent key grant {shlex.quote(one.account)}`", ""
    if one.cap is None:
        detail = f"{one.account} has no grant."
        account = await accounts.find(database, str(one.account_id))
        if numbers := await lines_without_models(database, settings, account):
            detail += f" It has no models of its own for calls to {', '.join(numbers)}."
            remedy = f"Run {grant}, or have it store a key of its own."
    else:
        detail = f"{one.account} has used {described(one.used)} today, of {described(one.cap)}."
        if allowance.nearly_used(one.cap, one.used):
            remedy = f"Its work ends at the cap. {grant} with --tokens or --speech-minutes raises it."
        elif one.from_upgrade:
            remedy = (
                f"An upgrade made this grant. Keep it with {grant}, or end it with `voice-agent key revoke`."
            )
    return Check(part=_PART, state=State.TODO if remedy else State.OK, detail=detail, remedy=remedy)
