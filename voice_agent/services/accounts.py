"""Changing an account's name, time zone or telephone number."""

from knowledge import accounts, schedules
from knowledge.accounts import Account
from knowledge.database import Database
from policy import zones
from telephony import address_book, numbers


async def change_account(
    database: Database, old: Account, *, name: str | None, time_zone: str | None, phone: str | None
) -> tuple[Account, list[str]]:
    """Also returns a remark for each schedule that keeps the old zone or number. An empty `phone` removes it."""
    async with database.account(old.id) as scope:
        region, standing = await address_book.home_region(scope, None), await schedules.every(scope)
    if phone is not None:
        phone = "" if phone.strip().lower() in ("", "none") else numbers.e164(phone, region)
    account = await accounts.change(database, old, name=name, time_zone=time_zone, phone_number=phone)
    remarks = []
    for one in standing:
        if one.timing.zone == old.time_zone != account.time_zone:
            remarks.append(
                f"The schedule {one.handle} stays in {zones.shown(old.time_zone)}: "
                "see `voice-agent schedule edit --tz`."
            )
        if one.call and one.call.number == old.phone_number != account.phone_number:
            remarks.append(
                f"The schedule {one.handle} still rings {old.phone_number}: see `voice-agent schedule edit --call`."
            )
    return account, remarks
