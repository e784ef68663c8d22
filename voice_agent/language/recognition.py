"""What a recogniser gets wrong in a language: words that are said alone, and words that it makes up."""

import re

from voice_agent.language.packs import ByLanguage, Pack


class Recognition(Pack, frozen=True):
    # Prompts that make a lone yes or no, and a lone digit, likelier. Each word has a capital and a full stop.
    answers_hint: str
    digits_hint: str
    # A stronger one, for a no alone.
    no_hint: str

    # Regular expressions, in lower case and without punctuation.
    # As likely alone as any hinted word, so that "Bye" must not become "Five".
    likely_alone: str
    # What a lone no is taken for.
    sounds_like_no: str
    # Learnt from subtitles, and said by no caller.
    never_said: str
    # People say these too. Every word of assent is among them, since one from noise could give consent.
    often_made_up: str
    # What becomes of a "right" or a "yeah" that is said in passing.
    misheard_backchannels: str


RECOGNITION = ByLanguage(Recognition, "recognition")


def may_be_no(turn: str, language: str) -> bool:
    """Whether the whole turn is a word that a recogniser writes for a lone no."""
    known = RECOGNITION.get(language)
    return bool(known and re.fullmatch(rf"\W*(?:{known.sounds_like_no})[\s.,!]*", turn, re.IGNORECASE))
