"""Whether a speaker who has paused is likely to go on, judged by the words so far."""

import re
from enum import Enum, auto

from voice_agent.language import dictation
from voice_agent.language.answers import words
from voice_agent.language.backchannels import is_backchannel
from voice_agent.language.dictation_words import WORDS
from voice_agent.language.phrases import Phrasebook

_TRAILING_OFF = (",", "-", "\u2013", "\u2014", "...", "\u2026", ":")
_SHORTEST_GROUP, _LONGEST_AMOUNT = 3, 4
_SPELLED = re.compile(r"\b[A-Z][-,. ]+[A-Z]\W*$")


class Ending(Enum):
    """From the shortest wait to the longest."""

    # A yes or a no that was asked for.
    ANSWER = auto()
    # A question, thanks or a goodbye.
    HANDOVER = auto()
    STATEMENT = auto()
    UNFINISHED = auto()
    # They are thinking, or looking up the rest of a number.
    HESITATION = auto()


def ending(asked: str, said: str, phrases: Phrasebook) -> Ending:
    """`asked` is what the agent said before. It errs towards a wait, since the other mistake talks over someone."""
    said = said.strip().replace("\u2019", "'")
    if _ends_in(phrases.hesitations, said) or _is_mid_number(asked, said, phrases):
        return Ending.HESITATION
    if said.endswith(_TRAILING_OFF) or _SPELLED.search(said):
        return Ending.UNFINISHED
    is_bare = is_backchannel(said) or re.fullmatch(f"(({phrases.bare_answers}) ){{1,4}}", f"{words(said)} ")
    if "?" in asked and is_bare:
        # "How can I help?" "Yes," and then it comes.
        only_begins = _is_open_question(asked, phrases) and not re.search(
            rf"\b({phrases.stop_words}|{phrases.closing_words})\b", words(said)
        )
        return Ending.UNFINISHED if only_begins else Ending.ANSWER
    if _ends_in(phrases.closing_words, said):
        return Ending.HANDOVER
    # An "okay" that answers nothing often opens a turn.
    if _ends_in(phrases.dangling_words, said) or _is_left_open(said) or is_backchannel(said):
        return Ending.UNFINISHED
    return Ending.HANDOVER if said.endswith(("?", "\uff1f")) else Ending.STATEMENT


def _ends_in(pattern: str, said: str) -> bool:
    return bool(re.search(rf"(?<![\w'])({pattern})\W*$", said[-80:], re.IGNORECASE))


def _is_left_open(said: str) -> bool:
    """A recogniser that writes capitals also ends what it takes for a sentence. A word or two it often leaves bare."""
    return len(said.split()) > 2 and said[0].isupper() and said[-1].isalpha() and said[-1] <= "\xff"


def _is_open_question(asked: str, phrases: Phrasebook) -> bool:
    question = re.split(r"[.!?]\s", asked[: asked.rindex("?")])[-1]
    # One word may come first, as in "And what is your name?".
    return any(re.match(rf"(\w+ )?({phrases.open_questions})\b", words(one)) for one in question.split(","))


def _is_mid_number(asked: str, said: str, phrases: Phrasebook) -> bool:
    # A recogniser that hears one group alone may write 268 as "To 68" or "2.68".
    dictated = WORDS[phrases.code]
    said = " ".join(dictated.sound_alikes.get(word.rstrip(".,"), word) for word in said.split())
    # Or as any word at all, which then has the capital of a new sentence.
    said = re.sub(rf"(?<=\d\d\d)\W+(?!(?i:{dictated.units})\b)[A-Z][a-z]+\W*$", "", said)
    about = f"{phrases.about_phone_number}|{phrases.dictated_things}"
    expected = bool(re.search(about, f"{asked} {said}", re.IGNORECASE))
    wants_amount = not expected and bool(re.search(phrases.amount_questions, asked, re.IGNORECASE))
    if not wants_amount:
        said = re.sub(r"((?:^|\d\W+)\d+)[.,](\d+\W*)$", r"\1 \2", said)
    groups = dictation.last_groups(said, phrases.code)
    digits = "".join(groups)
    if not digits or re.fullmatch(dictated.whole_number, digits):
        return False
    in_groups = len(groups) > 1
    # As in "call me at 11" and "a table for two".
    is_amount = _ends_in(rf"({phrases.before_amounts}) \w+( \w+)?", said) or (wants_amount and not in_groups)
    if len(digits) < _SHORTEST_GROUP:
        return (expected or in_groups or len(said.split()) == 1) and not is_amount
    return expected or not is_amount or len(digits) > _LONGEST_AMOUNT


def same_words(one: str, other: str) -> bool:
    """A recogniser often adds capitals and punctuation only to its final result."""

    def bare(text: str) -> list[str]:
        return [word.strip(".,;:?!") for word in text.casefold().split()]

    return bare(one) == bare(other)
