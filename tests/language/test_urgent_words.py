"""Which words make an item urgent. The sentences are model-labelled."""

import pytest

from voice_agent.language import packs
from voice_agent.language.inbox_words import inbox_words
from voice_agent.language.urgent_words import is_said, usual

OWN = ["bleeding", "chest pain", "burst pipe", "no heating", "not breathing", "Rohrbruch"]
SAID = {
    "en": (
        [
            *(
                "It's URGENT!",
                "Please ring urgently",
                "no it's urgent",
                "No, urgent.",
                "It really can't wait",
            ),
            *("It's not an emergency but it is urgent", "It bleeds a lot", "It won't stop bleeding"),
            *(
                "I have pains in my chest",
                "A pipe has burst",
                "We don't have any heating",
                "He can't breathe",
            ),
            *("I am not in today and it is urgent", "Not urgent for me, though urgent for her"),
        ],
        [
            *("It's not urgent.", "It isn\u2019t that urgent", "Nothing urgent", "A non-urgent matter", ""),
            *(
                "I don't think it's an emergency",
                "No emergency",
                "It is no longer bleeding",
                "Not at all urgent",
            ),
            *("The pipe has not burst", "The heating is no problem", "My chest is fine. The pain is gone."),
            *(
                "It can wait",
                "I don't mind waiting",
                "Can't wait to see you",
                "The insurgents",
                "No need to call back urgently",
            ),
        ],
    ),
    "de": (
        [
            "Ein dringender Fall",
            "Wir haben einen Wasserrohrbruch",
            "Es eilt",
            "Notfälle",
            "Dringend, nicht morgen",
        ],
        [
            "Es ist nicht so dringend",
            "Kein Notfall",
            "Ich bin beteiligt",
            "Dringend ist es nicht",
            "Es eilt nicht",
            "Nichts Dringendes",
        ],
    ),
    "es": (["Es urgente", "Son cosas urgentes", "No, es urgente"], ["No es muy urgente", "Nada urgente"]),
    "fr": (["C'est une urgence", "Une affaire urgente"], ["Ce n'est pas très urgent", "Rien d'urgent"]),
    "it": (["È un'emergenza", "Cose urgenti"], ["Non è urgente", "Niente di urgente", "Non è un'emergenza"]),
    "pt": (["É urgente", "É uma emergencia"], ["Não é urgente", "Sem urgência"]),
    "nl": (["Het is een spoedgeval", "Een dringende vraag"], ["Het is niet zo dringend", "Geen spoed"]),
}


@pytest.mark.parametrize("code", SAID)
def test_a_word_counts_in_any_form_unless_it_is_denied(code):
    urgent, normal = SAID[code]

    assert [one for one in (*urgent, *normal) if is_said([*usual([code]), *OWN], one, [code])] == urgent


def test_a_denial_in_one_of_a_lines_languages_holds_in_the_others():
    both = ["en", "fr"]

    assert [is_said(usual(both), one, both) for one in ("Pas urgent", "Not urgent", "Urgent")] == [
        False,
        False,
        True,
    ]


@pytest.mark.parametrize(
    ("code", "said", "meant"),
    [
        ("en", "Please mark Ann's message as done.", ("done", "Ann", "")),
        ("en", "Mark the second one done", ("done", 1, "")),
        ("en", "Mark it as not done.", ("reopen", None, "")),
        ("en", "Mark the last one as not urgent", ("normal", -1, "")),
        ("en", "Assign the message from Ben to Sam.", ("assign", "Ben", "Sam")),
        ("en", "Add a note to it saying she is in at 3:30.", ("note", None, "she is in at 3:30")),
        ("en", "Ring Ann back and say that ten is fine.", ("call_back", "Ann", "say that ten is fine")),
        ("en", "Call me back", None),
        ("en", "I'll take the train.", None),
        ("en", "Mark is coming at five.", None),
        ("de", "Markiere bitte die Nachricht von Anna als erledigt.", ("done", "Anna", "")),
        ("es", "Márcalo como hecho.", ("done", None, "")),
        ("fr", "Marque le premier comme traité.", ("done", 0, "")),
        ("it", "Assegna il messaggio di Anna a Luca.", ("assign", "Anna", "Luca")),
        ("pt", "Marque o segundo como feito.", ("done", 1, "")),
        ("nl", "Heropen het bericht van Anna.", ("reopen", "Anna", "")),
    ],
)
def test_code_reads_what_the_owner_wants_done_to_an_item(code, said, meant):
    assert inbox_words(code).request(said) == meant


@pytest.mark.parametrize("code", packs.codes())
def test_a_turn_that_asks_for_nothing_is_no_request(code):
    assert inbox_words(code).request("Hm, 42.") is None
