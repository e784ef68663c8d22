from tests.rig.phone import ANN, phone_of
from tests.rig.tools import everything_stored
from tests.rig.waiting import eventually
from voice_agent.services import people


async def test_a_person_who_is_erased_during_their_call_is_hung_up_on_and_nothing_lands_afterwards(site):
    async with phone_of(site.home) as phone:
        await phone.add_line(consent="notice")
        await phone.call(caller := f"{ANN[:-2]}96")
        await phone.say("My quokka is ill.", "Poor quokka.")

        done = await people.erase(
            phone.database, phone.settings, people.Request(phone.agent.account_id, caller)
        )

        await eventually(lambda: not list(phone.settings.home.spool.glob(f"{phone.agent.account_id}_*")))
        stored = await everything_stored(phone.database)
    assert (done.counts["calls"], done.counts["turns"] > 0) == (1, True)
    assert [words for words in ("quokka", caller[2:]) if words in stored] == []
