"""Listening noises: what people say to show that they follow, and not to have their turn."""

import re

from voice_agent.language.answers import words
from voice_agent.language.phrases import LANGUAGES
from voice_agent.language.recognition import RECOGNITION

# In any language, since an owner's conversation has no set one.
_HUMS = r"m+h*m*|h+m+|u+h+|u+m+|a+h+a*|o+h+|e+r+m*|uh+ ?hu+h|ok(ay)?|d?[ae]h+|duh|huh"
_MISHEARD = [one.misheard_backchannels for one in RECOGNITION.values() if one.misheard_backchannels]
_WORDS = "|".join([_HUMS, *_MISHEARD, *(book.backchannels for book in LANGUAGES.values())])
# A cough is often written as laughter.
_NOISES = re.compile(rf"(({_WORDS}) ){{1,4}}|(ha )+")
# With a rising voice, a hum asks for something to be said again. A "yeah" only asks for more.
_ASKS_AGAIN = re.compile(r"(\W*\b(m+|h+m+|huh|eh|uh|oh))+\W*\?\s*", re.IGNORECASE)
_HUMMED_NO = re.compile(r"\b(uh-uh|mm-mm)\b", re.IGNORECASE)
_STOP = re.compile(rf"\b({'|'.join(book.stop_words for book in LANGUAGES.values())})\b", re.IGNORECASE)
_SCRAP_WORDS = 2
# People begin their answer as a question ends, or during what follows it, such as "Say yes or press 1".
_WORDS_EARLY, _WORDS_LATE = 3, 20


def is_backchannel(said: str) -> bool:
    is_noise = _NOISES.fullmatch("".join(f"{word} " for word in words(said).split()))
    return bool(is_noise) and not (_HUMMED_NO.search(said) or _ASKS_AGAIN.fullmatch(said))


def could_be_echo(said: str, ours: str) -> bool:
    """Whether nothing in it is the listener's own. Of a scrap of echo, a recogniser makes any word or two."""
    heard = words(said).split()
    return not _STOP.search(said) and (len(heard) <= _SCRAP_WORDS or set(heard) <= set(words(ours).split()))


def is_at_question(said: str, to_come: str) -> bool:
    """Whether a speaker who has said so much, and has that left, has as good as asked something."""
    return any("?" in word for word in (*said.split()[-_WORDS_LATE:], *to_come.split()[:_WORDS_EARLY]))
