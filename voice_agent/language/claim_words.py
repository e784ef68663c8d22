"""A language's `claims.toml`: the words in which an act is asked for, and said to be done.

Each is a regular expression, and an empty one matches nothing. Unless it begins with `(?i`, it is for words in lower
case, without punctuation and apostrophes.
"""

import re
from enum import StrEnum
from functools import cached_property
from typing import Annotated

from pydantic import BeforeValidator

from voice_agent.language.packs import ByLanguage, Pack

_NOTHING = "(?!)"
_Part = Annotated[str, BeforeValidator(lambda given: given or _NOTHING)]
_Regex = Annotated[re.Pattern[str], BeforeValidator(lambda given: given or _NOTHING)]


class Act(StrEnum):
    PASS_ON = "pass_on"
    REMIND = "remind"
    SCHEDULE = "schedule"
    BOOK = "book"
    SEND = "send"
    SAVE = "save"
    REMOVE = "remove"


class _Wording(Pack, frozen=True):
    # What follows `have`, `will` and `present`.
    did: _Part
    will: _Part
    does: _Part
    # What follows `has_been`, or stands alone.
    is_done: _Part
    # How a word begins that asks for it.
    request: _Part


class ClaimWords(Pack, frozen=True):
    acts: dict[Act, _Wording]

    # In a reply. "I have", "I will", the "I" of a present tense that promises, and "it has been".
    have: _Part
    will: _Part
    present: _Part
    has_been: _Part
    # A negation before a claim, and one that follows it at once.
    denied: _Regex
    denied_behind: _Regex
    # Where a negation's reach ends: "I cannot book it, so I will remind you".
    next_claim: _Regex
    # "No problem", which denies nothing.
    reassurance: _Regex
    # A condition behind one of these does not reach back: "I will remind you, and if you need more, just ask."
    afterthought: _Regex
    conditional: _Regex
    long_ago: _Regex
    already: _Regex
    # All of a clause such as "Done".
    done: _Regex
    # An opening with the verb, which it captures, before its `subject`: "Das richte ich gern aus".
    inverted: _Regex
    subject: str
    still_to_do: _Regex
    # What makes a reply a proposal: anywhere in it, and in one of its questions.
    to_confirm: _Regex
    unsettled: _Regex
    asks_for_the_message: _Regex
    message: _Regex
    newly_booked: _Regex
    # How it is done, as in "Appointments are booked online", and not that it was.
    custom: _Regex
    # A draft is edited in the reply itself, unless it is kept somewhere.
    edits_text: _Regex
    but: _Part

    # In the person's words. What joins two requests, and three beginnings of a sentence that asks for no act.
    then: _Part
    about_the_past: _Regex
    thanks_for: _Regex
    looks_up: _Regex
    # What refers to a message that was taken, what adds nothing to it, and what does.
    the_same_message: _Regex
    no_news: _Regex
    amends: _Regex
    yes: _Regex

    @cached_property
    def own(self) -> dict[Act, re.Pattern[str]]:
        return {
            act: re.compile(
                rf"(?:{self.have}(?:{one.did})|{self.will}(?:{one.will})|{self.present}(?:{one.does}))(?:\b|(?<= ))"
            )
            for act, one in self.acts.items()
        }

    @cached_property
    def impersonal(self) -> dict[Act, re.Pattern[str]]:
        return {
            act: re.compile(rf"(?:{self.has_been}|^(?:\w+ )?)(?:{one.is_done})\b")
            for act, one in self.acts.items()
        }

    @cached_property
    def requests(self) -> dict[Act, re.Pattern[str]]:
        return {act: re.compile(rf"\b(?:{one.request})") for act, one in self.acts.items()}


CLAIM_WORDS = ByLanguage(ClaimWords, "claims")
