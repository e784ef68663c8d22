"""Whether a caller's first words sound like a recorded sales pitch or a mass scam.

This only raises a doubt, which a person clears with one word or key. A recorded notice cannot clear it, so any sign of
one rules the doubt out.
"""

import re
from typing import NamedTuple

from voice_agent.language.answers import words

_FEWEST_WORDS = 10
# A recording makes its pitch at once, so a caller who has said more is not listened to for one.
MOST_WORDS = 150


class Signs(NamedTuple):
    """Regular expressions for the start of a word, in lower case and without punctuation."""

    # What is sold or threatened, one subject to an entry.
    subjects: tuple[str, ...]
    # How it is pressed on the listener.
    pitch: tuple[str, ...]
    # Only a machine says this.
    machine: str
    # A notice that the owner wants, or someone who speaks for a person.
    wanted: str


_ENGLISH = Signs(
    subjects=(
        r"(?:extended|vehicles?|cars?|auto|factory|home) (?:service )?warranty|warranty (?:is|has) (?:about to )?expir",
        r"student loan|loan forgiveness|(?:debt|tax) (?:relief|consolidation|settlement|forgiveness)|back taxes"
        r"|unsecured debt|hardship (?:program|loan)|(?:business|personal) (?:loan|funding)|credit repair",
        r"(?:lower|reduce|zero|0) (?:\w+ ){0,4}interest|interest rate reduction|card ?(?:holder|member) services",
        r"solar (?:panel|program|energy)|home security system|medical alert|duct cleaning",
        r"(?:health|life|auto|car|burial) insurance (?:plan|quote|rate|option)|final expense|open enrollment"
        r"|medicare (?:benefit|advantage|supplement)",
        r"google (?:business|listing|my business)|business listing",
        r"(?:free|complimentary) (?:\w+ ){0,2}(?:cruise|vacation|stay|trip|gift)|sweepstake|time ?share"
        r"|youve won|you have won",
        r"(?:\d+|fifty|forty|thirty) (?:percent )?(?:discount|off)|rebate|(?:discount|savings?) on your",
        r"cash offer|work from home|investment opportunity|injured in an accident|accident that wasnt your fault",
        r"social security (?:number|administration|office|card)|arrest warrant|warrant (?:\w+ ){0,3}arrest"
        r"|legal (?:enforcement )?(?:action|proceeding)|law ?suit|internal revenue|border (?:protection|patrol)",
        r"amazon\b.*\b(?:order|purchase|charge|account)|(?:order|purchase|charge)\b.*\bamazon"
        r"|(?:icloud|apple) (?:account|id)|iphone \d+|macbook|(?:microsoft|windows|apple) (?:support|licen)",
    ),
    pitch=(
        r"(?:final|last) (?:\w+ )?(?:notice|call|attempt|chance|warning)|before we close",
        r"(?:been )?trying to reach you",
        r"youve been (?:\w+ )?(?:selected|chosen|approved)|you have been (?:\w+ )?(?:selected|chosen|approved)"
        r"|pre ?(?:approved|qualified)|you (?:\w+ ){0,2}(?:qualify|qualified|eligible)|congratulations",
        r"limited time|(?:special|exclusive) (?:offer|promotion)|act now|offer (?:ends|expires)|dont miss",
        r"no (?:cost|obligation)|free (?:quote|consultation|estimate|trial)|risk free"
        r"|save (?:you )?(?:up to|hundreds|thousands)",
        r"(?:will be|has been|is being) (?:\w+ )?suspended|(?:suspicious|fraudulent|illegal) activit",
    ),
    machine=r"press (?:the )?(?:number )?(?:\d\b|one|two|three|four|five|six|seven|eight|nine|zero)"
    r"|(?:do not|dont) hang up|to be (?:removed|placed on|taken off)|to (?:opt out|unsubscribe)|do not call list"
    r"|(?:automated|recorded) (?:call|message)",
    wanted=r"pharmac|prescription|refill|appointment|doctor|dentist|dental office|clinic|hospital|patient|test results"
    r"|school|your (?:child|student(?! loan)|son|daughter)|absent|library|outage|evacuat|boil water|weather|flood"
    r"|safety recall|reservation|your flight|verification code|relay|interpreter|captioned|captioning"
    r"|screening|(?:calling|call) (?:on behalf of|for) a (?:client|customer|user)",
)
_GERMAN = Signs(
    subjects=(
        r"gewinnspiel|lotterie|lotto|gewonnen|hauptgewinn|gutschein",
        r"photovoltaik|solar(?:anlage|strom|förderung)|wärmepumpe|(?:strom|gas|energie)(?:tarif|anbieter|kosten|preis)",
        r"krankenversicherung|pflegebox|pflegehilfsmittel|sterbegeld|zahnzusatz|hausnotruf|treppenlift",
        r"(?:sofort|privat)kredit|umschuldung|bitcoin|krypto|geldanlage|rendite",
        r"google (?:eintrag|unternehmensprofil)|branchenbuch|zeitschriftenabo",
        r"europol|interpol|haftbefehl|(?:ausweis|identität)\w* (?:\w+ ){0,4}missbraucht",
        r"(?:paypal|amazon)\b.*\b(?:zahlung|bestellung|konto|euro)|microsoft support",
    ),
    pitch=(
        r"herzlichen glückwunsch|(?:wurden|sind) (?:\w+ ){0,3}(?:ausgewählt|ausgelost|gezogen)",
        r"(?:exklusiv|einmalig)\w* angebot|sonderangebot|nur (?:noch )?(?:heute|für kurze zeit)"
        r"|letzte (?:chance|mahnung)",
        r"kostenlos|unverbindlich|gratis|sparen sie|bis zu \w+ (?:prozent|euro)",
        r"sichern sie sich|haben (?:sie )?anspruch",
    ),
    machine=r"(?:drücken|wählen) sie (?:\w+ ){0,4}(?:\d\b|eins|zwei|drei|vier|fünf|neun|null|taste)"
    r"|(?:\d|eins|zwei|taste) drücken|legen sie nicht auf|automatische[rn]? (?:anruf|ansage|nachricht)",
    wanted=r"apotheke|rezept|medikament|\w*termin\b|praxis|\w*arzt|ärztin|klinik|krankenhaus|\w*schule|kita|kindergarten"
    r"|ihr kind|ihre tochter|ihr sohn|bibliothek|bücherei|stromausfall|störung|unwetter|evakuier|hochwasser"
    r"|reservierung|ihr flug|bestätigungscode|\w*dolmetsch|relay|tess\b",
)
# Whatever the line's language: a dialler does not know it.
_ALL = (_ENGLISH, _GERMAN)


def is_suspect(said: str) -> bool:
    """`said` is all that the caller has said so far."""
    text = words(said)
    if len(text.split()) < _FEWEST_WORDS or any(_has(signs.wanted, text) for signs in _ALL):
        return False
    subjects = sum(_has(one, text) for signs in _ALL for one in signs.subjects)
    pitches = sum(_has(one, text) for signs in _ALL for one in signs.pitch)
    # A bank's fraud alert has a machine's words and one urgent phrase, and no subject.
    return bool(subjects and (pitches or is_machine(said))) or (pitches >= 2 and is_machine(said))


def is_machine(said: str) -> bool:
    return any(_has(signs.machine, words(said)) for signs in _ALL)


def _has(pattern: str, text: str) -> bool:
    return bool(re.search(rf"\b(?:{pattern})", text))
