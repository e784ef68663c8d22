"""The account's own particulars, and its export."""

from datetime import UTC, datetime

from pydantic import BaseModel, Field

from knowledge import accounts
from knowledge.accounts import Account
from voice_agent.services import accounts as account_service
from voice_agent.services import export
from voice_agent.web.routing import Download, Input, RequestContext, Routes

routes = Routes("Account")


class AccountChange(Input, frozen=True):
    name: str | None = None
    time_zone: str | None = Field(None, max_length=100)
    phone_number: str | None = Field(None, max_length=100, description="Empty to remove it.")


class AccountChanged(BaseModel, frozen=True):
    account: Account
    remarks: list[str] = Field(description="On schedules that keep the old time zone or number.")


@routes.patch("/account")
async def change_account(ctx: RequestContext, body: AccountChange) -> AccountChanged:
    """Change the account's name, time zone or telephone number."""
    account, remarks = await account_service.change_account(
        ctx.database, await _current(ctx), name=body.name, time_zone=body.time_zone, phone=body.phone_number
    )
    return AccountChanged(account=account, remarks=remarks)


@routes.get("/account/export")
async def export_account(ctx: RequestContext) -> Download:
    """The account with all its agents, as a zip of JSON and Markdown files. Keys and passwords are left out."""
    content = await export.zipped(ctx.database, await _current(ctx), ctx.settings.home.folder("uploads"))
    return Download(content, "application/zip", f"voice-agent-export-{datetime.now(UTC):%Y%m%d-%H%M%S}.zip")


async def _current(ctx: RequestContext) -> Account:
    async with ctx.scope() as scope:
        return await accounts.current(scope)
