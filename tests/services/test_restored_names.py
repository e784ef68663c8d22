"""What a backup and a restore do with the names of lines and chats, and with notes that were removed."""

from knowledge import chats, inbox, inbox_actions, lines, members
from tests.rig.tools import everything_stored
from tests.services.household import value
from tests.services.test_erasures import moved
from voice_agent.services import people


async def test_names_and_a_removed_note_come_back_unless_the_note_names_an_erased_person(
    household, elsewhere
):
    line = household.line
    async with household.scope() as scope:
        named = line.options.model_copy(update={"name": "Front desk"})
        await lines.put(scope, line.agent_id, line.number, named, line.credentials)
        await chats.rename(scope, await chats.begin(scope, household.agent), "Bees of John Zöllner")
        [item], owner = await inbox.of_calls(scope, [household.call]), await members.first_owner(scope)
        for text in ("John Zöllner has a quokka.", "Ring before noon."):
            noted = await inbox_actions.note(scope, item.id, text, owner)
    path = await household.backup(with_keys=True)
    async with household.scope() as scope:
        for note in noted.history[-2:]:
            await inbox_actions.remove_note(scope, item.id, note.id, owner)
    request = people.Request(household.agent.account_id, "+12025550177", ["John Zöllner"])
    await people.erase(household.database, household.settings, request)

    done = await moved(household, path, elsewhere)

    stored = await everything_stored(elsewhere.database)
    assert [word for word in ("Zöllner", "quokka", "before noon", "Bees of") if word in stored] == [
        "before noon",
        "Bees of",
    ]
    assert done.brought_back == {"inbox_notes": 1}
    assert await value(elsewhere.database, "SELECT name FROM lines") == "Front desk"
