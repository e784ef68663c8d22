"""An account's end, in Postgres, in LiveKit and at its carriers."""

import shutil

from knowledge import lines
from knowledge.accounts import Account
from knowledge.database import Database
from knowledge.erasures import account as erasing
from policy.errors import VoiceAgentError
from voice_agent.runtime import addresses
from voice_agent.runtime.settings import Settings


async def delete_account(database: Database, settings: Settings, account: Account) -> list[str]:
    """Returns what is left for the owner to know."""
    # Their libraries are slow to import, and every `account` command imports this module.
    from voice_agent.services import line_connections, line_trunks  # noqa: PLC0415

    async with database.account(account.id) as scope:
        its_lines = await lines.every(scope)
    await erasing.delete(database, account.id, settings.home.spool, settings.lost_seconds)
    shutil.rmtree(settings.home.kept_audio(account.id), ignore_errors=True)
    carried = [line.number for line in its_lines if line.options.trunk or line.options.carrier]
    remarks = [f"Your carrier still has {', '.join(carried)}."] if carried else []
    for line in its_lines:
        remarks += await line_connections.leave_carrier(settings, line)
    # A local LiveKit that is not running has no trunks.
    if any(line.options.trunk for line in its_lines) and addresses.livekit(settings):
        try:
            await line_trunks.reconcile(database, settings)
        except VoiceAgentError as error:
            remarks.append(f"{error.cause} The runner removes them when it can.")
    return remarks
