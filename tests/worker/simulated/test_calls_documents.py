"""Calls that are answered from documents, and the questions that are not."""

import pytest

from knowledge import calls, reference_documents
from knowledge.journal import transcripts
from knowledge.model_choices import Stage
from policy.channels import Audience
from policy.errors import InvalidInputError, NotFoundError
from tests.rig.answers import PRICES, VISITING, stored
from tests.rig.models import Calls
from tests.rig.phone import phone_of
from tests.worker.simulated.test_local_models import LocalServer, use
from voice_agent.language.phrases import ENGLISH
from voice_agent.services import questions

UNKNOWN = "I am sorry, I do not have that information. Would you like to leave a message?"


async def still_open(phone):
    async with phone.scope() as scope:
        return await questions.still_open(scope, phone.agent)


async def test_passages_reach_the_model_until_their_document_is_taken_away_and_are_cited(simulation):
    async with phone_of(simulation.home, consent="notice") as phone:
        prices = await stored(phone.database, phone.agent, "Price list", PRICES)
        visiting = await stored(phone.database, phone.agent, "Visiting us", VISITING)
        await phone.call()
        await phone.say("How much is a haircut?", "A haircut is 28 pounds.")
        search = Calls("search_documents", {"query": "parking"})
        await phone.say("I am coming by van.", search, "Parking is free.")
        assert all(part in str(phone.models.chats[-1]) for part in ("30 minutes", "behind the building"))
        async with phone.scope() as scope:
            await reference_documents.remove(scope, prices)
            await reference_documents.edit(scope, visiting, audience=Audience.OWNER)
        await phone.say("How long is a haircut, and where is the parking?", "Let me put it another way.")
        assert not any(part in str(phone.models.chats[-1]) for part in ("30 minutes", "behind the building"))
        call = await phone.hang_up()
        async with phone.scope() as scope:
            shown = await transcripts.with_sources(scope, call.call)

    assert {turn.text: [*map(str, turn.sources)] for turn in call.turns if turn.sources} == {
        "A haircut is 28 pounds.": ["Price list, page 1"],
        "Parking is free.": ["Visiting us, Parking"],
    }
    assert [one.title for one in shown.sources] == ["Price list", "Visiting us"]


async def test_with_the_trial_model_code_answers_or_offers_a_message_and_the_owner_answers_once(simulation):
    async with phone_of(simulation.home, consent="notice") as phone, LocalServer() as local:
        await use(local, Stage.LLM, simulation, phone)
        await stored(phone.database, phone.agent, "Price list", PRICES)
        await phone.call()
        for said, reply in (
            ("How much is a haircut?", "Haircut: £28, 30 minutes."),
            ("Do you sell gift vouchers?", UNKNOWN),
            ("No, thanks.", "All right. Is there anything else?"),
            ("How much is a perm?", UNKNOWN),
            ("Um, do you know if you sell a gift voucher?", UNKNOWN),
            ("Yes, please.", ENGLISH.which_message),
        ):
            await phone.say(said)
            assert phone.heard[-1] == reply
        await phone.hang_up()

        vouchers, perm = await still_open(phone)
        assert [(one.text, one.times) for one in (vouchers, perm)] == [
            ("Do you sell gift vouchers?", 2),
            ("How much is a perm?", 1),
        ]
        async with phone.scope() as scope:
            with pytest.raises(InvalidInputError, match="no word of the question"):
                await questions.answer(scope, phone.agent, vouchers.id, "Yes.", audience=Audience.ANYONE)
            answer = "We sell gift vouchers at the desk."
            await questions.answer(scope, phone.agent, vouchers.id, answer, audience=Audience.ANYONE)
            await questions.dismiss(scope, phone.agent, str(perm.id)[:8])
            with pytest.raises(NotFoundError):
                await questions.dismiss(scope, phone.agent, perm.id)
        await phone.call()
        await phone.say("Do you sell gift vouchers?")
        assert (phone.heard[-1], local.chats, await still_open(phone)) == (answer, [], [])


@pytest.mark.parametrize("ending", ["declined", "withdrawn", "erased"])
async def test_sources_and_unanswered_questions_need_consent_and_go_with_the_call(simulation, ending):
    async with phone_of(simulation.home, consent="ask") as phone:
        await stored(phone.database, phone.agent, "Price list", PRICES)
        await phone.call()
        await phone.press("2" if ending == "declined" else "1")
        await phone.say("How much is a haircut?", "It is £28.")
        await phone.say("How are you today?", "I don't know, I am a program.")
        await phone.say("Do you do perms?", "I'm not sure about that. Shall I take a message?")
        if ending == "withdrawn":
            await phone.press("*")
        call = await phone.hang_up()
        if ending == "erased":
            assert [one.text for one in await still_open(phone)] == ["Do you do perms?"]
            async with phone.scope() as scope:
                await calls.erase(scope, session_id=call.session_id)

        async with phone.scope() as scope:
            assert (await transcripts.with_sources(scope, call.call)).sources == []
        assert await still_open(phone) == []
