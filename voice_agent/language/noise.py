"""Whether a transcript is what recognisers make up from a cough, a knock or a hiss."""

import re
from collections.abc import Sequence

from voice_agent.language import glossary
from voice_agent.language.recognition import RECOGNITION

# Of recorded one-word answers, hardly any has less clear speech than this; of bursts of noise, none had as much.
_CLEAR_SECONDS = 0.19
_CLEAR_SHARE = 1 / 3
_MOST_WORDS_IN_A_BURST = 2
# In any language, since an owner's conversation has no set one.
_NEVER_SAID = re.compile("|".join([*(one.never_said for one in RECOGNITION.values()), ""]))
_OFTEN_MADE_UP = re.compile(f"(({'|'.join(one.often_made_up for one in RECOGNITION.values())})( |$))+")
_SOUND_LABEL = re.compile(r"\[[^]]*\]|\([^)]*\)|\*[^*]*\*")


def is_hallucinated(text: str, seconds: float, clear_seconds: float, terms: Sequence[str] = ()) -> bool:
    """`seconds` is how long the voice detector took the sound for speech, and `clear_seconds` how long it was sure.

    `terms` are those that the recogniser was told to expect, which it may repeat for want of anything else.
    """
    words = re.findall(r"\w+", _SOUND_LABEL.sub("", text).lower())
    if _NEVER_SAID.fullmatch(" ".join(words)):
        return True
    prompted = terms and set(glossary.words(glossary.as_prompt(terms))).issuperset(glossary.words(text))
    if prompted and glossary.LABEL in text:
        return True
    if prompted or _OFTEN_MADE_UP.fullmatch(" ".join(words)):
        return clear_seconds < max(_CLEAR_SECONDS, _CLEAR_SHARE * seconds)
    return clear_seconds < _CLEAR_SECONDS and len(words) > max(_MOST_WORDS_IN_A_BURST, 6 * seconds)
