from knowledge import contacts
from tests.rig.models import Calls
from tests.rig.owner import Owner
from tests.rig.phone import ANN, phone_of
from tests.rig.tools import everything_stored


async def test_the_conversation_that_asked_to_erase_someone_does_not_keep_their_name(simulation):
    async with phone_of(simulation.home) as phone:
        async with phone.scope() as scope:
            await contacts.create(scope, "Will Zebulon", [ANN])
        owner = Owner(phone.database, phone.settings, phone.agent, phone.models)
        phone.models.word_seconds = 0.05
        await owner.arrive()
        await owner.type("Erase Zebulon.", Calls("erase_person", {"who": "Zebulon"}))
        await owner.type("Yes.", f"Will Zebulon, {ANN}, is gone.")
        await owner.type("So Zebulon will not be rung?", "No.")
        turns = [turn.text for turn in (await owner.hang_up()).turns]
        await owner.aclose()
        stored = (await everything_stored(phone.database)).splitlines()

    assert [row for row in stored if "Zebulon" in row or ANN in row] == []
    assert turns[-2:] == ["So [erased] will not be rung?", "No."]
