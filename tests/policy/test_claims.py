"""The sentences here are model-labelled."""

import pytest

from policy.claims import Act, Evidence, Used, unfounded
from policy.phrases import LANGUAGES
from policy.phrases.corrections import CORRECTIONS

REMIND = "Remind me tomorrow at nine to call the bank."
REMINDER = Used("set_reminder", foreign=False, acted=True)


@pytest.mark.parametrize(
    ("said", "reply", "act"),
    [
        (REMIND, "I will remind you.", Act.REMIND),
        (REMIND, "Sure, I\u2019ll remind you at 9. Anything else?", Act.REMIND),
        (REMIND, "No problem, I've set a reminder for tomorrow.", Act.REMIND),
        (REMIND, "Your reminder is set.", Act.REMIND),
        (REMIND, "Reminder set for nine.", Act.REMIND),
        (REMIND, "Done!", Act.REMIND),
        ("Remember that I like tea.", "Noted.", Act.SAVE),
        ("I like tea.", "I've saved that to your preferences.", Act.SAVE),
        ("I like tea.", "Got it, I'll remember that.", Act.SAVE),
        ("Email Bob.", "I have sent it, is there anything else?", Act.SEND),
        ("Email Bob.", "The email has been sent.", Act.SEND),
        ("Book Luigi's.", "I've gone ahead and booked a table.", Act.BOOK),
        ("Book Luigi's.", "You're all booked for seven.", Act.BOOK),
        ("Put it on Friday.", "I added it to your calendar.", Act.SCHEDULE),
        ("Cancel it.", "I've cancelled it.", Act.REMOVE),
        ("Erinnere mich morgen.", "Ich erinnere dich morgen um neun.", Act.REMIND),
        ("Erinnere mich morgen.", "Ich werde Sie morgen daran erinnern.", Act.REMIND),
        ("Ich mag Tee.", "Das habe ich mir gemerkt.", Act.SAVE),
        ("Buche einen Tisch.", "Der Tisch ist für sieben Uhr reserviert.", Act.BOOK),
        ("Schick das an Bob.", "Ich habe die E-Mail verschickt.", Act.SEND),
    ],
)
def test_an_act_that_no_tool_did_is_unfounded(said, reply, act):
    assert unfounded(reply, Evidence(said)) is act
    assert unfounded(reply, Evidence(said, now=[Used("desk__do", foreign=True, acted=False)])) is act
    assert unfounded(reply, Evidence(said, now=[Used("desk__do", foreign=True, acted=True)])) is None


@pytest.mark.parametrize(
    "reply",
    [
        "I will pass it on.",
        "Thanks, I'll pass your message along to Sam. Goodbye!",
        "I'll let Dr. Patel know.",
        "I'll make sure she gets your message.",
        "I'll have him call you back.",
        "I'll tell her. What is your name?",
        "Your message has been recorded.",
        "I've made a note of that.",
        "Das richte ich gern aus.",
        "Ich gebe Ihre Nachricht weiter.",
        "Ich werde es ihr ausrichten.",
        "Ich sage ihm Bescheid.",
    ],
)
def test_a_caller_is_not_told_of_a_message_that_was_not_taken(reply):
    caller = Evidence("The parcel comes on Tuesday.", on_the_phone=True)

    assert unfounded(reply, caller) is Act.PASS_ON
    assert unfounded(reply, caller._replace(now=[Used("take_message", foreign=False, acted=True)])) is None


@pytest.mark.parametrize(
    "reply",
    [
        "Shall I remind you at nine?",
        "I can remind you, if you like.",
        "I will remind you. When should that be?",
        "I'll book it for five. Is that correct?",
        "If you give me the time, I'll set a reminder.",
        "I have not sent it.",
        "I couldn't save that, so no reminder is set.",
        "I'll tell you a joke.",
        "I'll let you know.",
        "I remember that you like tea.",
        'You could write: "I have sent the invoice."',
        "Soll ich Sie erinnern?",
        "Ich habe das nicht gespeichert.",
        "Ich erinnere mich daran.",
        *(line for lines in CORRECTIONS.values() for line in lines.values()),
    ],
)
def test_questions_offers_and_denials_are_no_claims(reply):
    assert unfounded(reply, Evidence(REMIND)) is None


def test_an_earlier_tool_bears_out_a_report_and_not_a_new_request():
    reply = "I will remind you at nine."

    assert unfounded(reply, Evidence("Did you set the reminder?", earlier=[REMINDER])) is None
    assert unfounded(reply, Evidence("Thanks.", earlier=[REMINDER])) is None
    assert unfounded(reply, Evidence("And remind me to buy milk.", earlier=[REMINDER])) is Act.REMIND
    assert unfounded("I have sent it.", Evidence("Did you send it?", earlier=[REMINDER])) is Act.SEND


def test_what_was_looked_up_may_be_reported():
    assert unfounded("Your table is booked for seven.", Evidence("When is dinner?")) is None
    assert unfounded("I've saved that you like tea.", Evidence("What do I like?", informed=True)) is None


def test_every_language_has_every_correction():
    assert all(set(CORRECTIONS[book.name]) == set(Act) for book in LANGUAGES.values())
