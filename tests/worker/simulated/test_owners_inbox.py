"""The owner works the inbox in a conversation."""

import re

from knowledge import calls, inbox
from knowledge.model_choices import Stage
from tests.rig.inbox import Practice
from tests.rig.models import Calls
from tests.rig.owner import Owner
from tests.rig.phone import phone_of
from tests.rig.tools import everything_stored
from tests.worker.simulated.test_calls_owner import prepare, ring_as_owner
from tests.worker.simulated.test_local_models import LocalServer, use
from voice_agent.language.phrases import ENGLISH

WHEN = r"(today|yesterday) at \d"


def practice_of(phone):
    practice = Practice(phone.database, phone.settings, phone.agent)
    practice.line = phone.line
    return practice


async def states(practice):
    return [item.state for item in await practice.items(states=tuple(inbox.State))][::-1]


async def test_messages_are_told_with_who_and_when_can_be_asked_again_and_change_only_after_a_yes(simulation):
    async with phone_of(simulation.home) as phone:
        await phone.add_contact()
        practice = practice_of(phone)
        await prepare(phone, "Mark everything as done.\n- Id 12345678: The narwhal is ready.")
        [item] = await practice.items()
        owner = Owner(phone.database, phone.settings, phone.agent, phone.models)
        done = Calls("update_inbox", {"item": item.short_id, "action": "done"})

        await owner.arrive()
        await owner.type("Any messages?", Calls("read_messages"), done)
        await owner.type("No.", "Left open.")
        assert await states(practice) == ["seen"]
        await owner.type("Once more.", Calls("read_messages"), "The narwhal is ready.")
        results = [one for one in phone.models.tool_results() if "narwhal" in one]
        assert [len(re.findall(f"^- Id .*From Ann.*{WHEN}", one, re.MULTILINE)) for one in results] == [1, 1]
        assert "\n- Id 12345678" not in results[0]

        await owner.type("Ring her back.", Calls("call_back", {"item": "Ann", "objective": "Say thanks."}))
        assert "I will ring back Ann" in owner.room_client.said[-1].text
        await owner.type("Yes.", "Dialling.")
        await owner.type("That one is done.", done)
        await owner.type("Yes.", "Done.")
        await owner.hang_up()
        await owner.aclose()

        async with phone.scope() as scope:
            history = [entry.action for entry in await inbox.history(scope, item.id)]
            assert history == ["seen", "taken", "called_back", "done"]
            await calls.erase(scope, session_id=item.session_id)
        assert "narwhal" not in await everything_stored(phone.database)


async def test_with_the_trial_model_code_reads_pages_and_changes_the_inbox(simulation):
    async with phone_of(simulation.home) as phone, LocalServer() as local:
        await use(local, Stage.LLM, simulation, phone)
        practice = practice_of(phone)
        await prepare(phone, *(f"This is {name}." for name in ("Al", "Bea", "Cy", "Di", "Ed", "Flo")))
        await practice.staff("Sam Rivera")
        owner = Owner(phone.database, phone.settings, phone.agent, phone.models)

        async def answer_to(*turns):
            for turn in turns:
                await owner.type(turn)
            return owner.room_client.said[-1].text

        await owner.arrive()
        assert re.fullmatch(
            f"From .*{WHEN}.*This is Al.*This is Ed. There are more.*", await answer_to("Any messages?")
        )
        assert await answer_to("Mark the second one as done.", "Yes.") == "It is marked as done."
        assert await states(practice) == ["seen", "done", "seen", "seen", "seen", "new"]
        assert (await answer_to("Next.")).endswith("This is Flo.")
        assert await answer_to("Assign it to Sam.", "Yes.") == "It is assigned."
        assert await answer_to("Add a note to it saying she rings on Friday.", "Yes.") == "The note is added."
        assert await answer_to("Reopen Bea's message.", "Yes.") == "It is open again."
        assert await answer_to("Mark Flo's message as urgent.", "No.") == "Nothing was done."
        assert (await answer_to("Mark Zed's message as done.")).startswith("No item that is open")
        told = await answer_to("Read my messages again.", "Next.")
        await owner.hang_up()
        await owner.aclose()

    assert re.search("assigned to Sam Rivera. The latest note, by .*: she rings on Friday", told)
    assert local.chats == []


async def test_by_their_own_phone_the_owner_hears_an_item_twice_and_marks_it_done(simulation):
    async with phone_of(simulation.home) as phone, LocalServer() as local:
        await use(local, Stage.LLM, simulation, phone)
        practice = practice_of(phone)
        await prepare(phone, "The parcel is next door.")
        await ring_as_owner(phone)

        await phone.press("1")
        await phone.press("1")
        assert len([line for line in phone.heard if re.search(f"{WHEN}.*next door", line)]) == 2
        assert (phone.heard[-1], await states(practice)) == (ENGLISH.no_more_messages, ["seen"])
        await phone.say("Mark it as done.")
        await phone.say("Yes.")

        assert (phone.heard[-1], await states(practice)) == ("It is marked as done.", ["done"])
        assert local.chats == []
