"""The numbers and the PIN with which the owner is known on a call."""

from pydantic import Field

from knowledge import owner_phone
from knowledge.owner_phone import MOST_NUMBERS, Access
from voice_agent.services.owner_phone import change_numbers
from voice_agent.web.api.calls.contacts import Number, Region
from voice_agent.web.routing import Input, RequestContext, Routes

routes = Routes("The owner by phone")


class OwnerNumbersChange(Input, frozen=True):
    add_numbers: list[Number] = Field([], max_length=MOST_NUMBERS)
    remove_numbers: list[Number] = Field([], max_length=MOST_NUMBERS)
    region: Region = None


class NewOwnerPin(Input, frozen=True):
    pin: str = Field(max_length=40, repr=False, description="6 to 8 digits, in no simple pattern.")


@routes.get("/owner-phone")
async def get_owner_phone(ctx: RequestContext) -> Access:
    """Your numbers, and whether you have a PIN."""
    async with ctx.scope() as scope:
        return await owner_phone.access(scope)


@routes.patch("/owner-phone")
async def change_owner_numbers(ctx: RequestContext, body: OwnerNumbersChange) -> Access:
    """Add or remove numbers that you ring from. Removing one ends your call from it."""
    async with ctx.scope() as scope:
        await change_numbers(scope, body.add_numbers, body.remove_numbers, body.region)
        return await owner_phone.access(scope)


@routes.put("/owner-phone/pin")
async def set_owner_pin(ctx: RequestContext, body: NewOwnerPin) -> None:
    """Set your PIN. It is stored hashed, and ends any call that the old one has opened."""
    async with ctx.scope() as scope:
        await owner_phone.set_pin(scope, body.pin)


@routes.delete("/owner-phone/pin")
async def remove_owner_pin(ctx: RequestContext) -> None:
    """Remove your PIN, which ends any call that it has opened."""
    async with ctx.scope() as scope:
        await owner_phone.set_pin(scope, None)
