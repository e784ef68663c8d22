import pytest

from voice_agent.models.intent import sales_call


@pytest.mark.parametrize(
    "said",
    [
        "We've been trying to reach you about your car's extended warranty.",
        "You can lower the interest on your credit card today. Press 1 to speak to an agent.",
        "Herzlichen Glückwunsch, Sie haben bei unserem Gewinnspiel einen Preis gewonnen.",
        "Hier spricht Europol. Ihr Ausweis wurde missbraucht. Bitte drücken Sie die Eins.",
    ],
)
def test_a_pitch_raises_a_doubt(said):
    assert sales_call.is_suspect(said)


@pytest.mark.parametrize(
    "said",
    [
        "This is an automated call from Oak Pharmacy. Your prescription is ready, with 20 percent off. Press 1.",
        "This is a recorded message from Hill School. Your child was absent today. Press 1 to confirm.",
        "This is your bank. We noticed suspicious activity on your card ending 1234. Press 1 if this was you.",
        "This is the relay service, operator 412. The caller has been trying to reach you about a student loan.",
        "Hi, I'm an automated assistant calling to book a table for a client, tomorrow at seven.",
        "Hello, it's Tom from next door, I wanted to ask who put up your solar panels.",
        "Dies ist eine automatische Ansage der Stadt-Apotheke. Ihr Gutschein liegt bereit. Drücken Sie die Eins.",
        "Guten Tag, hier ist Meier, ich komme morgen wegen der Wärmepumpe gegen neun Uhr vorbei.",
    ],
)
def test_a_notice_or_a_person_does_not(said):
    assert not sales_call.is_suspect(said)
