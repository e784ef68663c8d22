"""The sentences here are model-labelled."""

import pytest

from voice_agent.language.claims import Act, Evidence, Used, unfounded
from voice_agent.language.corrections import CORRECTIONS
from voice_agent.language.phrases import LANGUAGES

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
        (REMIND, "I'll remind you not to forget the bank.", Act.REMIND),
        (REMIND, "I'll remind you no later than nine.", Act.REMIND),
        (REMIND, "No problem I'll remind you at nine.", Act.REMIND),
        (REMIND, "Don't worry I'll remind you.", Act.REMIND),
        (REMIND, "I can't call them so I'll remind you.", Act.REMIND),
        (REMIND, "I'll remind you at nine, and if you need more just ask.", Act.REMIND),
        (REMIND, "I'll remind you at nine, let me know if that changes.", Act.REMIND),
        (REMIND, "I'll remind you to ask if they are open.", Act.REMIND),
        ("Remind me to check my calendar.", "Your reminder is set.", Act.REMIND),
        ("Check my calendar and book a table.", "Your table is booked.", Act.BOOK),
        ("Book Luigi's.", "Your table is booked through their site.", Act.BOOK),
        ("Yes, do.", "Your room has been booked for Friday.", Act.BOOK),
        ("Book Luigi's.", "The reservation was made for seven.", Act.BOOK),
        ("Order a pizza.", "I ordered it by phone.", Act.BOOK),
        ("The plumber is late.", "I'll tell the landlord.", Act.PASS_ON),
        ("Drop that.", "I removed the sentence from your notes.", Act.REMOVE),
        ("Ja, gern.", "Ihr Tisch wurde reserviert.", Act.BOOK),
        ("Erinnere mich.", "Kein Problem ich erinnere dich um neun.", Act.REMIND),
        ("Erinnere mich.", "Ich erinnere dich die Bank nicht zu vergessen.", Act.REMIND),
        ("Erinnere mich.", "Ich erinnere dich um neun, und wenn du mehr brauchst, frag.", Act.REMIND),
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
        "If you like, just ask and I'll set a reminder.",
        "I'll set a reminder, but only if you agree.",
        "I have not sent it.",
        "I have sent nothing.",
        "I don't think I sent it.",
        "I'll tell the story of a fox.",
        "I'll tell another one.",
        "I ordered them by date.",
        "I've ordered the names alphabetically.",
        "I removed the comma.",
        "I deleted the last two sentences.",
        "Ich habe das Komma gelöscht.",
        "Ich habe mich informiert.",
        "Ich erinnere dich morgen nicht.",
        "Ich speichere keine Daten.",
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


@pytest.mark.parametrize(
    ("said", "act"),
    [
        ("Will he get the message?", None),
        ("Great, make sure he gets the message", None),
        ("Thank you so very much, please pass it on.", None),
        ("Bekommt er die Nachricht?", None),
        ("Gut, richten Sie es ihm aus.", None),
        ("I have another message.", Act.PASS_ON),
        ("Tell him that the dog is ill.", Act.PASS_ON),
        ("The dog is ill again. Make sure he gets the message.", Act.PASS_ON),
        ("Add my number to the message.", Act.PASS_ON),
        ("Ich habe noch eine Nachricht.", Act.PASS_ON),
    ],
)
def test_a_message_that_was_taken_may_be_promised_again_and_a_new_one_may_not(said, act):
    caller = Evidence(said, earlier=[Used("take_message", foreign=False, acted=True)], on_the_phone=True)

    assert unfounded("Yes, I'll pass it on.", caller) is act
    assert unfounded("Yes, I'll pass it on.", caller._replace(earlier=[])) is Act.PASS_ON


@pytest.mark.parametrize(
    ("said", "reply"),
    [
        ("List my reminders", "Your reminder is set for nine tomorrow."),
        ("Can you tell me my reminders?", "Your reminder is set for nine tomorrow."),
        ("Please read my reminders.", "I've set a reminder for nine."),
        ("Check my calendar", "The dentist is scheduled for Friday."),
        ("I'd like to see my bookings.", "Your table is booked for seven."),
        ("Yes, please.", "Your room has been booked since May."),
        ("Zeig mir meine Erinnerungen.", "Deine Erinnerung ist für neun Uhr gestellt."),
        ("Kannst du meinen Kalender vorlesen?", "Der Zahnarzt ist für Freitag eingetragen."),
    ],
)
def test_a_request_to_look_something_up_asks_for_no_act(said, reply):
    assert unfounded(reply, Evidence(said, informed=True)) is None


@pytest.mark.parametrize(
    "reply",
    [
        "Appointments are booked online.",
        "Tables are reserved by phone.",
        "We are booked up on Friday.",
        "Ein Termin wird online gebucht.",
    ],
)
def test_how_things_are_booked_is_no_booking(reply):
    assert unfounded(reply, Evidence("I'd like to book an appointment")) is None


def test_every_language_has_every_correction():
    assert all(set(CORRECTIONS[book.name]) == set(Act) for book in LANGUAGES.values())
