from knowledge import contacts
from tests.rig.models import Calls
from tests.rig.notifications import ANN, Office
from tests.rig.tools import everything_stored
from tests.rig.waiting import eventually


async def test_the_agent_says_what_is_held_and_erases_only_after_the_owners_yes(work, models):
    office = Office(work.database, work.settings, work.agent)
    await office.add_line()
    async with work.scope() as scope:
        await contacts.create(scope, "Dana Zebulon", [ANN])
    await office.called("It is about my quokka.")
    erase = Calls("erase_person", {"who": "Zebulon"})
    models.replies.extend(
        [Calls("show_person", {"who": ANN}), "One call.", erase, "Very well.", erase, "Done."]
    )
    chat = await work.chat()

    async with work.runner():
        await chat.say("What do we hold on Dana Zebulon?")
        told = models.chats[-1]["messages"][-1]["content"]
        question = (await chat.say("Erase Dana Zebulon.")).question
        await chat.say("No.")
        assert await office.sql("SELECT count(*) FROM call_messages") == 1
        await chat.say("Erase Dana Zebulon after all.")
        done = await chat.say("Yes.")
        await eventually(lambda: office.sql("SELECT bool_and(status = 'ended') FROM sessions"))

    assert ("1 call, 1 message" in told, "quokka" in told) == (True, False)
    assert question.startswith(f"I will erase Dana Zebulon, {ANN} for good: 1 call, 1 message")
    assert (done.status, done.output) == ("succeeded", "Done.")
    stored = (await everything_stored(work.database)).splitlines()
    assert [row for row in stored if any(word in row for word in ("quokka", "Zebulon", ANN))] == []
