"""The owner asks for someone by what they call them."""

import json

import pytest

from knowledge import call_lists, calls, contacts, jobs
from knowledge.model_choices import Stage
from tests.rig.models import Calls
from tests.rig.owner import Owner
from tests.rig.past import searched
from tests.rig.phone import ANN, phone_of
from tests.rig.runs import Work
from tests.rig.waiting import eventually
from tests.worker.simulated.test_local_models import LocalServer, use
from voice_agent.runs import call_lists as runner

JOHN, JON = "+12025550144", "+12025550145"


async def with_contacts(phone):
    async with phone.scope() as scope:
        await contacts.create(scope, "Plumber Joe", [ANN], "overcharges, fixed the boiler")
        await contacts.create(scope, "John Smith", [JOHN])
        await contacts.create(scope, "Jon Lee", [JON])
    return Owner(phone.database, phone.settings, phone.agent, phone.models)


async def dialled(phone):
    async with phone.scope() as scope:
        return [(call.number, call.brief.objective) for call in await calls.recent(scope)]


def heard(owner):
    return [said.text for said in owner.room_client.said if said.role == "agent"]


@pytest.mark.slow
async def test_a_guess_is_confirmed_by_name_whatever_the_grant_and_the_call_knows_whom_it_rings(simulation):
    async with phone_of(simulation.home) as phone:
        owner = await with_contacts(phone)
        await phone.tools.allow("place_call", approval=False)
        await owner.arrive()
        await owner.type("Ring John.", Calls("place_call", {"to": "John", "objective": "Ask."}), "Which?")
        assert "John Smith (+12025550144) or Jon Lee" in phone.models.tool_results()[-1]
        await owner.type("The plumber.", Calls("place_call", {"to": "the plumber", "objective": "Ask."}))
        assert heard(owner)[-1].startswith("I will ring Plumber Joe, on +1, 2 0 2")
        assert await dialled(phone) == []
        await owner.type("Yes.", "Dialling.")
        await phone.answer()
        await phone.answered()
        await phone.say("Yes, go on.", "When can you come?")
        told = phone.models.chats[-1]["messages"][0]["content"]
        await phone.hang_up()
        await owner.hang_up()
        await owner.aclose()
        async with phone.scope() as scope:
            pages = [await searched(scope, contact=said) for said in ("plummer", "boiler", "Smyth")]
            by_text = await searched(scope, text="boiler")

    assert 'You are ringing the contact saved as "Plumber Joe"' in told
    assert "overcharges" not in told
    assert [(page.taken_for, bool(page.records)) for page in pages] == [
        (["Plumber Joe"], True),
        (["Plumber Joe"], True),
        (["John Smith"], False),
    ]
    assert [record.category for record in by_text.records] == ["session"]


@pytest.mark.slow
async def test_with_the_trial_model_code_asks_which_and_what_for_and_rings_after_a_yes(simulation):
    async with phone_of(simulation.home) as phone, LocalServer() as local:
        owner = await with_contacts(phone)
        await phone.tools.allow("place_call")
        await use(local, Stage.LLM, simulation, phone)
        await owner.arrive()
        for said in ("Ring the baker.", "What's the plumber's number?", "Ring the plumber.", "Never mind."):
            await owner.type(said)
        for said in (
            "Call Joe and say hello.",
            "No.",
            "Call John.",
            "The second one.",
            "Ask about Friday.",
            "Yes.",
        ):
            await owner.type(said)
        await eventually(lambda: "ringing now" in heard(owner)[-1])
        replies = heard(owner)[1:]
        assert await dialled(phone) == [(JON, "Ask about Friday.")]
        await owner.hang_up()
        await owner.aclose()

    assert [reply.partition(", on +")[0] for reply in replies] == [
        "I have no contact that fits the baker.",
        f"Plumber Joe has the number {ANN}.",
        "What should I ring Plumber Joe about?",
        "All right, I will not ring.",
        "I will ring Plumber Joe",
        "All right, I will not ring.",
        "Which one do you mean: John Smith or Jon Lee?",
        "What should I ring Jon Lee about?",
        "I will ring Jon Lee",
        "I am ringing now, and will tell you the result.",
    ]
    assert local.chats == []


async def test_with_the_trial_model_code_answers_a_no_in_a_chat_too(simulation):
    async with phone_of(simulation.home) as phone, LocalServer() as local:
        await with_contacts(phone)
        await phone.tools.allow("place_call")
        await use(local, Stage.LLM, simulation, phone)
        work = Work(phone.database, phone.settings, phone.agent)
        async with work.runner():
            chat = await work.chat()
            asked = await chat.say("Ring the plumber and ask when he can come")
            answered = await chat.say("no")

        assert asked.question.startswith("I will ring Plumber Joe")
        assert (answered.output, local.chats, await dialled(phone)) == ("All right, I will not ring.", [], [])


@pytest.mark.slow
async def test_a_list_starts_and_resumes_only_on_the_owners_yes_and_they_hear_its_results(simulation):
    async def states():
        async with phone.scope() as scope:
            return [one.state for one in await call_lists.recent(scope, 5)]

    async with phone_of(simulation.home) as phone:
        owner = await with_contacts(phone)
        await phone.tools.allow("start_call_list")
        job = jobs.Job(kind=jobs.Kind.CALL_LISTS, account_id=phone.agent.account_id)
        asked = {
            "to": ["the plumber", "Jon Li"],
            "objective": "Invite them.",
            "result_fields": ["coming:yes_no"],
        }
        await owner.arrive()
        await owner.type("Invite them.", Calls("start_call_list", asked))
        assert "each up to 3 times: Plumber Joe; Jon Lee. The objective: Invite them." in heard(owner)[-1]
        assert await states() == []
        await owner.type("Yes.", "Started.")
        await runner.advance(phone.database, phone.settings, job)
        await phone.answer()
        await phone.answered()
        await phone.say("Yes, I am coming.", Calls("report_result", {"coming": True}), "Thank you.")
        assert 'the contact saved as "Plumber Joe"' in phone.models.chats[-1]["messages"][0]["content"]
        await owner.type("Pause it.", Calls("manage_call_list", {"action": "pause"}), "Paused.")
        await phone.hang_up()
        await runner.advance(phone.database, phone.settings, job)
        await owner.type("Results?", Calls("manage_call_list", {"action": "show"}), "Joe comes.")
        table = json.dumps(phone.models.tool_results()[-1])
        await owner.type("Go on.", Calls("manage_call_list", {"action": "resume"}))
        assert await states() == ["paused"]
        await owner.type("Yes.", "Resumed.")
        assert await states() == ["running"]
        await owner.hang_up()
        await owner.aclose()

    assert f"Plumber Joe | {ANN} | completed | 1" in table
    assert "| yes |" in table
