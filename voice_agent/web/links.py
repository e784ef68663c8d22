"""The one-time link by which a browser signs in."""

from uuid import UUID

from knowledge import credentials
from knowledge.database import Database
from policy.errors import UnavailableError
from voice_agent.runtime import addresses
from voice_agent.runtime.settings import Settings


def running_console(settings: Settings) -> str:
    if url := addresses.console_url(settings):
        return url
    raise UnavailableError("The console is not running.", "Start `voice-agent dev` or `voice-agent serve`.")


async def sign_in_link(
    database: Database,
    settings: Settings,
    account_id: UUID,
    url: str | None = None,
    member_id: UUID | None = None,
) -> str:
    """The secret is in the fragment, which reaches no log and which no link preview uses up."""
    url = url or running_console(settings)
    async with database.account(account_id) as scope:
        issued = await credentials.issue(
            scope,
            account_id,
            credentials.Kind.LINK,
            "Sign-in link",
            settings.link_seconds,
            member_id=member_id,
        )
    return f"{url}/sign-in#{issued.secret}"
