"""Calls in other languages than English, and lines that follow the caller."""

import asyncio

from tests.rig.models import Calls, ScriptedModels
from tests.rig.phone import phone_of
from voice_agent.language.phrases import ENGLISH, LANGUAGES

SPANISH, FRENCH = LANGUAGES["es"], LANGUAGES["fr"]
TURNS = {
    "es": ("Sí, claro.", "Llegaré tarde.", "Deje de grabar, por favor."),
    "fr": ("Oui, d'accord.", "Je serai en retard.", "Arrêtez d'enregistrer."),
    "it": ("Sì, va bene.", "Arrivo tardi.", "Smetta di registrare."),
    "pt": ("Sim, pode.", "Vou chegar tarde.", "Pare de gravar."),
    "nl": ("Ja hoor.", "Ik kom later.", "Stop met opnemen."),
}


class Recognising(ScriptedModels):
    """It notes the language that each request names."""

    def __init__(self):
        super().__init__()
        self.told = []

    def check_transcription(self, form, seconds):
        super().check_transcription(form, seconds)
        self.told.append(form.get("language"))


def instruction(phone):
    return phone.models.chats[-1]["messages"][0]["content"]


async def test_consent_a_message_and_a_withdrawal_are_understood_in_each_language(simulation):
    async def call(code, yes, message, withdrawal):
        book = LANGUAGES[code]
        async with phone_of(simulation.home, Recognising, consent="ask", language=code) as phone:
            await phone.call()
            await phone.say(yes)
            assert (await phone.latest()).consent.status == "granted"
            await phone.say(message, Calls("take_message", {"message": message}))
            await phone.say(yes)
            assert book.message_taken in phone.heard
            await phone.say(withdrawal)
            stored = await phone.hang_up()

            assert (stored.consent.status, stored.turns, phone.heard[-1]) == ("withdrawn", [], book.erased)
            assert (set(phone.models.told), f"Speak {book.name}." in instruction(phone)) == ({code}, True)

    await asyncio.gather(*(call(code, *turns) for code, turns in TURNS.items()))


async def test_consent_is_asked_again_in_the_callers_language_and_only_that_answer_counts(simulation):
    def line():
        return phone_of(simulation.home, consent="ask", other_languages=["es", "fr"])

    async def states_their_business():
        async with line() as phone:
            await phone.call()
            await phone.say("Hola, quería saber cuánto cuesta una revisión.")
            assert phone.heard[-1] == SPANISH.consent_question
            await phone.say("Sí.", "Cuesta 21 €.")
            consent = (await phone.hang_up()).consent

            assert (consent.status, consent.wording) == ("granted", SPANISH.consent_question)
            assert "Speak Spanish." in instruction(phone)
            assert "Speak English." not in instruction(phone)
            assert "cuánto cuesta" in str(phone.models.chats[-1]["messages"])
            assert "veintiún euros" in " ".join(phone.models.spoken)

    async def agrees_to_what_they_may_not_have_understood():
        async with line() as phone:
            await phone.call()
            await phone.say("Oui, bien sûr, c'est très bien.")
            assert phone.heard[-1] == FRENCH.consent_question
            assert (await phone.hang_up()).consent.status == "declined"

    async def refuses():
        async with line() as phone:
            await phone.call()
            await phone.say("No quiero que me grabe, por favor.")
            assert phone.heard[-2:] == [SPANISH.not_storing, SPANISH.how_can_i_help]
            assert (await phone.hang_up()).consent.status == "declined"

    async def says_one_word():
        async with line() as phone:
            await phone.call()
            await phone.say("Sí.")
            assert phone.heard[-1] == ENGLISH.consent_again
            await phone.say("Español, por favor.")
            await phone.press("1")
            assert phone.heard[-3:] == [SPANISH.consent_question, SPANISH.storing, SPANISH.how_can_i_help]

    await asyncio.gather(
        states_their_business(), agrees_to_what_they_may_not_have_understood(), refuses(), says_one_word()
    )


async def test_a_call_follows_the_caller_there_and_back_and_hears_a_withdrawal_in_either(simulation):
    async with phone_of(simulation.home, Recognising, consent="ask", other_languages=["fr"]) as phone:
        await phone.call()
        await phone.say("Yes.")
        spoken = []
        for turn in ("Merci beaucoup.", "Can we speak French?", "Okay.", "Sorry, what time do you open?"):
            await phone.say(turn)
            spoken.append("fr" if "Speak French." in instruction(phone) else "en")
        await phone.say("N'enregistrez pas.")
        stored = await phone.hang_up()

    assert spoken == ["en", "fr", "fr", "en"]
    assert set(phone.models.told) == {None}
    assert (stored.consent.status, stored.turns) == ("withdrawn", [])


async def test_a_notice_is_given_again_once_in_the_language_that_the_call_changes_to(simulation):
    async with phone_of(simulation.home, consent="notice", other_languages=["es"]) as phone:
        await phone.call()
        await phone.say("Hola, ¿a qué hora abren mañana?", "A las nueve.")
        assert phone.heard[-2:] == [SPANISH.consent_notice, "A las nueve."]
        await phone.say("Muchas gracias por todo.", "De nada.")
        stored = await phone.hang_up()

    assert (stored.consent.status, phone.heard.count(SPANISH.consent_notice)) == ("granted", 1)
