from knowledge import credentials, inbox, inbox_actions, members
from knowledge.credentials import Kind
from knowledge.members import MemberRole
from tests.rig.members import line_with_message
from tests.services.test_erasures import moved
from voice_agent.services import members as service


async def test_a_restore_gives_nobody_back_what_was_taken_and_leaves_an_owner(household, elsewhere):
    account_id, tokens = household.agent.account_id, {}
    where = (household.database, household.settings, account_id)
    taken, item = await line_with_message(household)
    async with household.scope() as scope:
        for name, role in (("Gone", "staff"), ("Narrowed", "staff"), ("Demoted", "owner")):
            worked = [household.line.id, taken.id] if role == "staff" else []
            await service.add(scope, name, MemberRole(role), worked)
        for name in ("Owner", "Gone", "Narrowed", "Demoted"):
            tokens[name] = (await service.create_token(scope, account_id, name, None, member=name)).secret
    narrowed = await credentials.check(household.database, Kind.TOKEN, tokens["Narrowed"])
    async with household.scope() as scope:
        await inbox_actions.take(scope, item.id, narrowed.actor)
    path = await household.backup(with_keys=True)
    async with household.scope() as scope:
        await service.add(scope, "Successor", MemberRole.OWNER, [])
    for name in ("Gone", "Owner"):
        await service.remove(*where, name)
    await service.change(*where, "Narrowed", line_ids=[household.line.id])
    await service.change(*where, "Demoted", role=MemberRole.STAFF, line_ids=[])

    await moved(household, path, elsewhere)

    checked = {
        name: await credentials.check(elsewhere.database, Kind.TOKEN, one) for name, one in tokens.items()
    }
    assert {name: one.role for name, one in checked.items() if one} == {
        "Narrowed": "staff",
        "Demoted": "staff",
    }
    async with elsewhere.database.account(account_id) as scope:
        assert (await inbox.get(scope, item.id)).assignee is None
        assert (await members.first_owner(scope)).name == "Owner"
    async with elsewhere.database.for_staff(narrowed.member_id).account(account_id) as scope:
        assert [line.id for line in await members.visible_lines(scope)] == [household.line.id]
