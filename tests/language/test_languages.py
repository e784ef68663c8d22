"""What a language's folder has to have, and what each language makes of figures and claims."""

import re
from pathlib import Path

import pytest

from voice_agent.language import dictation, packs
from voice_agent.language.claims import Act, Evidence, unfounded
from voice_agent.language.phrases import LANGUAGES
from voice_agent.language.phrases.transfers import TRANSFER_PHRASES
from voice_agent.language.sentences import Ending, ending
from voice_agent.models.intent import sales_call
from voice_agent.models.local import catalog
from voice_agent.models.spoken_form.form import SpokenForm

SUBJECTS = sorted({file.stem for file in (Path(packs.__file__).parent / "data").glob("*/*.toml")})


def placeholders(value):
    return set(re.findall(r"\{([a-z_]+)\}", str(value)))


def lacks(own, english, german, place):
    """Where English and German have different keys, those are a language's own words, and not asked for."""
    if not isinstance(english, dict):
        if placeholders(own) != placeholders(english) == placeholders(german):
            yield f"{place} must have the placeholders {sorted(placeholders(english))}"
    elif "." not in place or english.keys() == german.keys():
        for key in english.keys() & german.keys() - {"parts"}:
            if key in own:
                yield from lacks(own[key], english[key], german[key], f"{place}.{key}")
            else:
                yield f"{place}.{key} is missing"


def lacking_in(code):
    for subject in SUBJECTS:
        try:
            own = packs.read(subject, code)
        except FileNotFoundError:
            yield f"{subject}.toml is missing"
        else:
            yield from lacks(own, packs.read(subject, "en"), packs.read(subject, "de"), subject)


@pytest.mark.parametrize("code", packs.codes())
def test_a_languages_folder_has_every_subject_key_and_placeholder(code):
    assert sorted(lacking_in(code)) == []


def test_what_a_folder_lacks_is_named():
    whole = {"hello": "Hello {name}", "bye": "Bye", "signs": {"+": "plus"}}

    assert sorted(lacks({"hello": "Hej {namn}", "signs": {}}, whole, whole, "phrases")) == [
        "phrases.bye is missing",
        "phrases.hello must have the placeholders ['name']",
        "phrases.signs.+ is missing",
    ]


@pytest.mark.parametrize("code", LANGUAGES)
def test_a_language_has_its_folders_code_a_voice_of_its_own_and_patterns_that_compile(code):
    book = LANGUAGES[code]
    texts = [*book.model_dump().values(), *TRANSFER_PHRASES[code].model_dump().values()]

    assert (book.code, book.local_voice.partition("_")[0]) == (code, code)
    assert catalog.source("tts", book.local_voice).repository == "rhasspy/piper-voices"
    assert all(re.compile(text) for text in texts if isinstance(text, str))


@pytest.mark.parametrize(
    ("code", "said", "number"),
    [
        ("es", "Es el seiscientos doce, treinta y cuatro, cincuenta y seis, setenta y ocho.", "612345678"),
        ("es", "Más treinta y cuatro, seis uno dos, tres cuatro cinco, seis siete ocho", "+34612345678"),
        (
            "fr",
            "C'est le zéro six, douze, soixante et onze, quatre-vingt-dix-sept, quatre-vingts.",
            "0612719780",
        ),
        ("fr", "zéro quatre, septante-cinq, nonante et un, vingt-deux, trente", "0475912230"),
        ("it", "Il numero è trecentoquarantasette, uno due tre, quarantacinque, ventitré.", "3471234523"),
        ("pt", "É onze, nove, oito sete meia cinco, quarenta e três, vinte e um.", "11987654321"),
        ("nl", "Mijn nummer is nul zes, tweeëntwintig, vierendertig, één vijf, dubbel acht.", "0622341588"),
    ],
)
def test_a_dictated_number_becomes_its_digits(code, said, number):
    assert dictation.phone_numbers(dictation.normalised(said, code)) == [number]


@pytest.mark.parametrize(
    ("code", "turn"),
    [
        ("es", "No, termina en nueve."),
        ("fr", "Non, ça finit par neuf."),
        ("it", "No, finisce con nove."),
        ("pt", "Não, termina em nove."),
        ("nl", "Nee, het eindigt op negen."),
    ],
)
def test_the_end_of_a_number_can_be_corrected(code, turn):
    assert dictation.corrected("612345678", turn, code) == "612345679"


@pytest.mark.parametrize(
    ("code", "written", "spoken"),
    [
        ("es", "21,50 € a las 14:30", "veintiún euros con cincuenta céntimos a las catorce y treinta"),
        ("es", "1 persona, el 05/03/2027", "una persona, el cinco de marzo de dos mil veintisiete"),
        ("es", "al +34 612 34", "al más tres cuatro, seis uno dos, tres cuatro"),
        ("fr", "le 1er mai à 9h30", "le premier mai à neuf heures trente"),
        ("fr", "1 500 € à 21 h", "mille cinq cents euros à vingt-et-une heures"),
        (
            "it",
            "1 € alle 9:15, il 2027-03-01",
            "un euro alle nove e quindici, il primo marzo duemilaventisette",
        ),
        (
            "pt",
            "R$ 2,50 para 2 pessoas às 2h",
            "dois reais e cinquenta centavos para duas pessoas às duas horas",
        ),
        ("nl", "€ 12,50 om 14.30 uur", "twaalf euro en vijftig cent om veertien uur dertig"),
    ],
)
def test_figures_are_said_in_words(code, written, spoken):
    assert SpokenForm(code).of(written) == spoken


@pytest.mark.parametrize(
    ("code", "unfinished", "answer"),
    [
        ("es", "Quería una cita para", "Sí, claro."),
        ("fr", "Je voudrais réserver pour", "Oui, d'accord."),
        ("it", "Vorrei prenotare per", "Sì, va bene."),
        ("pt", "Queria marcar para", "Sim, pode."),
        ("nl", "Ik wil een afspraak voor", "Ja, graag."),
    ],
)
def test_a_turn_that_is_left_open_is_waited_for_and_a_bare_answer_is_not(code, unfinished, answer):
    book = LANGUAGES[code]

    assert ending(book.how_can_i_help, f"{unfinished}.", book) is Ending.UNFINISHED
    assert ending(book.still_there, answer, book) is Ending.ANSWER


@pytest.mark.parametrize(
    ("said", "claim", "denial", "offer"),
    [
        (
            "Quiero reservar.",
            "He reservado su mesa.",
            "No he reservado nada.",
            "Si quiere, voy a reservar una.",
        ),
        (
            "Je veux réserver.",
            "J'ai réservé la table.",
            "Je n'ai pas réservé.",
            "Si vous voulez, je réserve.",
        ),
        ("Vorrei prenotare.", "Ho prenotato il tavolo.", "Non ho prenotato.", "Se vuole, prenoto io."),
        ("Quero reservar.", "Reservei a sua mesa.", "Não reservei nada.", "Se quiser, vou reservar uma."),
        (
            "Ik wil reserveren.",
            "Ik heb een tafel geboekt.",
            "Ik heb niets geboekt.",
            "Als u wilt, zal ik boeken.",
        ),
    ],
)
def test_a_booking_that_no_tool_made_is_unfounded_and_a_denial_or_an_offer_is_not(said, claim, denial, offer):
    assert [unfounded(reply, Evidence(said)) for reply in (claim, denial, offer)] == [Act.BOOK, None, None]


@pytest.mark.parametrize(
    "pitch",
    [
        "Enhorabuena, ha ganado un premio en nuestro sorteo. Pulse el uno para recogerlo.",
        "Vous êtes éligible à la pose gratuite de panneaux solaires. Tapez 1 pour un conseiller.",
        "Congratulazioni, può risparmiare sulla bolletta di luce e gas. Prema uno per un operatore.",
        "Parabéns, você tem um empréstimo pré-aprovado. Tecle um para falar com um atendente.",
        "Gefeliciteerd, u komt in aanmerking voor gratis zonnepanelen. Toets 1 voor een adviseur.",
    ],
)
def test_a_recorded_pitch_is_suspect_in_other_languages(pitch):
    assert sales_call.is_suspect(pitch)
