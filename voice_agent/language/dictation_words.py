"""The words with which numbers and names are dictated, in each language."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class DictationWords:
    # Where a number without a country code is taken to be.
    region: str
    numbers: Mapping[str, int]
    # A zero that is also an ordinary word.
    oh: frozenset[str]
    # What a recogniser writes for a digit that opens a stretch of speech.
    sound_alikes: Mapping[str, str]
    repeats: Mapping[str, int]
    # In the order of the digits that they name.
    ordinals: tuple[str, ...]
    # Whether "fifty five" is 55. German says that in one word, so "fünfzig fünf" is 50 5.
    tens_take_units: bool

    # Alternatives of regular expressions.
    fillers: str
    units: str
    months: str
    as_in: str
    last: str
    first: str
    area_code: str
    instead_of: str
    negation: str
    # What can stand just before a phone number.
    leading: str
    # With spaces between: all that a correction of a number has beside digits. Any other word makes it about more.
    correcting: str


def _counted(words: str, start: int = 0, step: int = 1) -> dict[str, int]:
    return {word: start + step * place for place, word in enumerate(words.split())}


def _german_numbers() -> dict[str, int]:
    small = _counted(
        "null eins zwei drei vier fünf sechs sieben acht neun zehn elf zwölf dreizehn vierzehn fünfzehn "
        "sechzehn siebzehn achtzehn neunzehn"
    ) | {"zwo": 2}
    units = {word: value for word, value in small.items() if 1 < value < 10} | {"ein": 1}
    tens = _counted("zwanzig dreißig vierzig fünfzig sechzig siebzig achtzig neunzig", 20, 10)
    small |= tens | {f"{unit}und{ten}": units[unit] + tens[ten] for unit in units for ten in tens}
    rests = {word: value for word, value in small.items() if value} | {"": 0}
    times = units | {"": 1}
    hundreds = {f"{unit}hundert{rest}": 100 * times[unit] + rests[rest] for unit in times for rest in rests}
    return small | hundreds | {f"{unit}tausend": 1000 * value for unit, value in times.items()}


WORDS = {
    "en": DictationWords(
        region="US",
        numbers=_counted(
            "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen "
            "sixteen seventeen eighteen nineteen"
        )
        | _counted("twenty thirty forty fifty sixty seventy eighty ninety", 20, 10)
        | {"nought": 0},
        oh=frozenset({"oh", "o"}),
        sound_alikes={"To": "2", "Too": "2", "For": "4", "Won": "1", "Ate": "8"},
        repeats={"double": 2, "triple": 3, "treble": 3},
        ordinals=tuple(_counted("first second third fourth fifth sixth seventh eighth ninth tenth")),
        tens_take_units=True,
        fillers="uh|um|uhm|er|erm|dash|hyphen|and then|then",
        units=r"dollars?|bucks|euros?|pounds?|cents?|percent|[ap]\.?m|o'clock|million|billion|people|years?"
        "|months?|weeks?|days?|hours?|minutes?|miles|times",
        months="january|february|march|april|may|june|july|august|september|october|november|december",
        as_in="as in|like in|like|for",
        last="(?:last|final) +(?:digits?|numbers?|part|bit|is|are|was|were|should|[0-9]+)|ends? (?:in|with|on)"
        "|ending (?:in|with|is)|at the end",
        first="first +(?:digits?|numbers?|part|bit|is|are|was|were|should|[0-9]+)|(?:starts?|begins?) with"
        "|at the (?:start|beginning)",
        area_code="area code",
        instead_of="instead of|rather than|not",
        negation=r"not|\w+n't",
        leading="number|phone|mobile|cell|call|ring|me|us|him|her|back|on|at|is|it's|that's|and|or",
        correcting="no nope sorry oh uh um actually wait please yes but and so i said meant mean it it's its that "
        "that's the a an my is are was were be should isn't wasn't doesn't not wrong instead of rather than "
        "last final first one ones digit digits number numbers part bit end ends ending start starts begin begins "
        "beginning at in on with area code you have got",
    ),
    "de": DictationWords(
        region="DE",
        numbers=_german_numbers(),
        oh=frozenset(),
        sound_alikes={},
        repeats={"doppel": 2, "zweimal": 2, "dreimal": 3, "viermal": 4},
        ordinals=tuple(_counted("erste zweite dritte vierte fünfte sechste siebte achte neunte zehnte")),
        tens_take_units=False,
        fillers="äh|ähm|öh|strich|schrägstrich|und dann|dann|die",
        units="euro|dollar|franken|cent|prozent|uhr|millionen|personen|jahren?|monaten?|wochen|tagen?"
        "|stunden|minuten",
        months="januar|februar|märz|april|mai|juni|juli|august|september|oktober|november|dezember",
        as_in="wie",
        last="letzten? +(?:ziffern?|zahl|zahlen|stellen?|ist|sind|[0-9]+)|endet (?:auf|mit)|am ende|am schluss|hinten",
        first="ersten? +(?:ziffern?|zahl|zahlen|stellen?|ist|sind|[0-9]+)|(?:beginnt|fängt) mit|am anfang|vorne",
        area_code="vorwahl",
        instead_of="anstatt|statt|nicht|keine",
        negation="nicht|keine",
        leading="nummer|telefon|handy|unter|ist|lautet|und|oder",
        correcting="nein nee entschuldigung äh ähm bitte ja aber und ich habe gesagt meinte es das die der eine ein "
        "meine ist sind war lautet muss sein heißen nicht keine falsch sondern statt anstatt letzte letzten ersten "
        "ziffer ziffern zahl zahlen stelle stellen nummer endet beginnt fängt an auf mit am ende schluss anfang "
        "hinten vorne vorwahl",
    ),
}
