"""How callers answer and withdraw. The phrasings are model-written and model-labelled."""

import pytest

from policy.answers import Answer
from policy.consent import consent_answer, seems_foreign, withdraws
from policy.phrases import LANGUAGES
from policy.pickup import pickup

YES = {
    "en": """Yes.|Yeah.|Yep|Sure.|Yes, please.|Yes, that's fine.|Okay.|OK, go ahead.|Of course.|That's fine with me.
        |Sure, no problem.|Yes, you may.|I agree.|I consent.|Fine by me.|Absolutely.|Um, yeah, sure.
        |Yes, you can record it.
        |I don't mind.|All right.|Go ahead.|Yes, of course you can.|Certainly.|Yeah, that's okay.|Sure, why not.""",
    "de": """Ja.|Ja, gerne.|Ja, natürlich.|Einverstanden.|Das ist in Ordnung.|Klar.|Ja, kein Problem.|Ich stimme zu.
        |Ja, das dürfen Sie.|Okay.|Ja, bitte.|Von mir aus.|Ich habe nichts dagegen.""",
}
NO_YES = {
    "en": """No.|Nope.|No thanks.|Yes, but don't keep it.|I'm not sure.|Yes?|Maybe.|I guess not.|Why?|Hello?
        |Mm.|Hmm, what?
        |Okay, but only this part.|Yes, I'm calling about my order.|Not okay.|No, problem.|No, that's fine.
        |Sure, if I must.
        |I'd rather not.|Yes and no.|Yeah, no.|Yeah, right.|Absolutely not.|Of course not.|I don't agree.
        |I do mind.|You can't.
        |Is that okay?|Thank you.|Please.|Sorry?|My wife says yes.|Yes, delete it afterwards.
        |Say yes or press one.|Ja.|
        |Okay, bye.|Sure, wait, no.|You may not.|Hi, you've reached Ann.""",
    "de": """Nein.|Nein danke.|Lieber nicht.|Ja, aber nicht speichern.|Ich bin mir nicht sicher.|Ja?|Jein.
        |Vielleicht.|Hallo?
        |Natürlich nicht.|Ich bin nicht einverstanden.|Ja, hallo.|Wie bitte?|Bitte.|Das ist nicht in Ordnung.
        |Auf keinen Fall.""",
}
WITHDRAWALS = """Stop recording.|Please stop the recording.|Don't record this.|Do not record me.|Don't keep this call.
    |I don't want this recorded.|I don't want to be recorded.|I withdraw my consent.|I take back my permission.
    |Delete this conversation.|Please delete everything I said.|Erase the recording.|Forget what I just said.
    |I no longer consent.|I do not consent to this.|This is off the record.|I'd rather you didn't store this.
    |Actually, don't save any of this.|Can you turn off the recording?|No more recording, please.|I object.
        |Don't store it.
    |I changed my mind about the recording.|You're not allowed to record this.|Please don't keep a record of this.
    |I don't want you to keep my data.|Stop storing what I say.|Don't record.|I'm not comfortable being recorded.
    |Could you please not record this?|Wipe the transcript.|Don't write this down.|Stop keeping a record.
    |Bitte nicht aufzeichnen.|Ich möchte nicht, dass das gespeichert wird.|Löschen Sie das Gespräch.
        |Bitte alles löschen.
    |Ich widerrufe meine Einwilligung.|Stoppen Sie die Aufnahme.|Zeichnen Sie das nicht auf.|Keine Aufzeichnung bitte.
    |Speichern Sie das bitte nicht.|Ich ziehe meine Zustimmung zurück.|Hören Sie auf mitzuschreiben."""
ORDINARY = """Don't keep him waiting.|I'd like to cancel my order.|Is the store open today?
        |Please delete my appointment.
    |I don't want the blue one.|Can you save me a seat?|Stop by at five.|I can't keep the appointment.|Yes, record it.
    |Ich möchte keinen Termin.|Bitte löschen Sie meinen Termin."""


def each(phrasings):
    return [phrasing.strip() for phrasing in phrasings.split("|")]


@pytest.mark.parametrize("language", LANGUAGES)
def test_nothing_but_a_yes_is_taken_for_one(language):
    assert [
        said for said in each(NO_YES[language]) if consent_answer(said, LANGUAGES[language]) is Answer.YES
    ] == []


@pytest.mark.parametrize("language", LANGUAGES)
def test_nine_in_ten_plain_yeses_are_recognised(language):
    missed = [
        said for said in each(YES[language]) if consent_answer(said, LANGUAGES[language]) is not Answer.YES
    ]

    assert len(missed) <= len(each(YES[language])) / 10, missed


def test_every_plain_withdrawal_is_recognised_and_ordinary_talk_is_not():
    assert [said for said in each(WITHDRAWALS) if not withdraws(said)] == []
    assert [said for said in each(ORDINARY) if withdraws(said)] == []


@pytest.mark.parametrize(
    ("said", "language", "foreign"),
    [
        ("Je ne veux pas être enregistré.", "en", True),
        ("Ich möchte bitte einen Termin.", "en", True),
        ("Не записывайте.", "en", True),  # noqa: RUF001
        ("I would like to book a table.", "de", True),
        ("I would like to book a table at El Patio.", "en", False),
        ("Tuesday.", "en", False),
    ],
)
def test_another_language_is_noticed(said, language, foreign):
    assert seems_foreign(said, LANGUAGES[language]) is foreign


@pytest.mark.parametrize(
    ("said", "kind"),
    [
        ("Hello, you've reached Luigi's, how can I help?", "person"),
        ("I can't take your call right now. Please leave a message.", "voicemail"),
        ("Bitte sprechen Sie nach dem Signalton.", "voicemail"),
        ("The mailbox is full and cannot accept any messages.", "mailbox_full"),
        ("If you record your name and reason for calling, I'll see if this person is available.", "screener"),
        ("Your call is important to us. Please hold.", "hold"),
    ],
)
def test_what_picks_up_is_told_by_its_words(said, kind):
    assert pickup(said) == kind
