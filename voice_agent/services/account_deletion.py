"""An account's end, in Postgres and in LiveKit."""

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
    async with database.account(account.id) as scope:
        carried = [line.number for line in await lines.every(scope) if line.options.trunk]
    await erasing.delete(database, account.id, settings.home.spool, settings.lost_seconds)
    shutil.rmtree(settings.home.kept_audio(account.id), ignore_errors=True)
    if not carried:
        return []
    remarks = [f"Your carrier still has {', '.join(carried)}."]
    # A local LiveKit that is not running has no trunks.
    if addresses.livekit(settings):
        try:
            await _drop_trunks(database, settings)
        except VoiceAgentError as error:
            remarks.append(f"{error.cause} The runner removes them when it can.")
    return remarks


async def _drop_trunks(database: Database, settings: Settings) -> None:
    # LiveKit's library is slow to import, and most accounts have no trunk.
    from telephony import trunks  # noqa: PLC0415
    from voice_agent.conversation.sip_api import sip_api  # noqa: PLC0415

    async with sip_api(database, settings) as sip_client:
        await trunks.reconcile(sip_client, database)
