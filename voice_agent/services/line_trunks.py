"""Bringing LiveKit's trunks up to date after a change to a line."""

from knowledge.database import Database
from policy.errors import UnavailableError, VoiceAgentError
from voice_agent.runtime import addresses
from voice_agent.runtime.settings import Settings


async def update(database: Database, settings: Settings, number: str, *, operator: bool) -> list[str]:
    """Returns what there is to tell the owner."""
    if addresses.livekit(settings) is None:
        return ["LiveKit is not running. Its trunks are brought up to date when `voice-agent dev` starts."]
    try:
        return [f"Created {what}." for what in await created(database, settings, number, operator=operator)]
    except VoiceAgentError as error:
        if operator:
            raise
        # The line is stored by now, and an error would lose its webhook's new secret.
        return [str(error)]


async def created(database: Database, settings: Settings, number: str, *, operator: bool) -> list[str]:
    """The trunks of all accounts are brought up to date together, so a failure may name another's line."""
    addresses.running_livekit(settings)
    try:
        written = await reconcile(database, settings)
    except VoiceAgentError:
        if operator:
            raise
        raise UnavailableError(
            "LiveKit did not take the trunks.", "The operator sees why with `voice-agent line check`."
        ) from None
    return [what for what in written if operator or what.endswith(number)]


async def reconcile(database: Database, settings: Settings) -> list[str]:
    # LiveKit's library is slow to import, and most lines have no trunk.
    from telephony import trunks  # noqa: PLC0415
    from voice_agent.conversation.sip_api import sip_api  # noqa: PLC0415

    async with sip_api(database, settings) as sip_client:
        return await trunks.reconcile(sip_client, database)
