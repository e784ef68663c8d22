"""What an agent may use, on which channel, and why."""

from pydantic import Field

from knowledge.agents import Agent
from policy.channels import Channel
from voice_agent.services import grants, policy_matrix
from voice_agent.services.grants import Setting
from voice_agent.web.paging import Page, Paging
from voice_agent.web.routing import Input, RequestContext, Routes

routes = Routes("Grants")


class GrantQuery(Paging, frozen=True):
    search: str = Field("", max_length=200, description="Words in the name or the description.")
    server: str | None = Field(None, max_length=100)
    built_in_only: bool = False
    granted_only: bool = Field(False, description="Only rows with a grant of their own.")

    def matches(self, row: policy_matrix.Row) -> bool:
        return (
            row.mentions(self.search)
            and self.server in (None, row.server)
            and not (self.built_in_only and (row.server or row.tools is not None))
            and not (self.granted_only and all(cell.setting is Setting.DEFAULT for cell in row.cells))
        )


class GrantChange(Input, frozen=True):
    tool: str = Field(max_length=300, description="A tool, `SERVER/TOOL`, `SERVER/*`, or in a denial `*`.")
    channels: list[Channel] = Field(min_length=1, max_length=len(Channel))
    setting: Setting = Field(description="With `allow`, a tool needs approval if its risk is high.")
    reset: list[Channel] = Field([], max_length=len(Channel), description="Others, whose grant is removed.")


@routes.get("/agents/{agent_id}/grants")
async def list_grants(ctx: RequestContext, agent: Agent, query: GrantQuery) -> Page[policy_matrix.Row]:
    """Each tool on each channel: its grant, what a session that joined now would get, and why."""
    return query.among(
        filter(query.matches, await policy_matrix.rows(ctx.database, agent)), lambda row: row.place
    )


@routes.patch("/agents/{agent_id}/grants")
async def change_grant(ctx: RequestContext, agent: Agent, body: GrantChange) -> None:
    """Set or remove a grant. An allowance waits for the next session; a revocation cuts into live ones."""
    async with ctx.scope() as scope:
        if body.reset:
            await grants.set_to(scope, agent, body.tool, body.reset, Setting.DEFAULT)
        await grants.set_to(scope, agent, body.tool, body.channels, body.setting)
