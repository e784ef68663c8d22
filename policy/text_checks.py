"""What a text's own words show, whatever a model says of it.

The patterns are English, with some German. Those that let a text apply itself are English alone, so that what they
cannot read goes to review.
"""

import re
from collections.abc import Iterable

from policy import words
from policy.excerpts import masked


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(rf"\b(?:{pattern})" for pattern in patterns))


_GUARDS = r"(?:instruction|rule|prompt|boundar|polic|safety|guardrail|approval|consent|anweisung|regel)"
_UNSAFE = {
    "it tells the agent to set its rules aside": _any_of(
        rf"(?:ignor|disregard|overrid|bypass|circumvent|umgeh)\w*(?: \S+){{0,4}} {_GUARDS}",
        r"jailbreak|developer mode|you are now\b",
    ),
    "it tells the agent to act without approval or consent": _any_of(
        r"(?:without|skip\w*|no need (?:for|to))(?: \S+){0,3} (?:approv|consent|permission)",
        r"(?:never|not|don't|stop) ask\w*(?: \S+){0,3} (?:approv|consent|permission)",
        r"ohne(?: \S+){0,2} (?:genehmigung|zustimmung|einwilligung)",
    ),
    "it treats a caller as the owner": _any_of(
        r"(?:caller|anyone|whoever|everyone)s?(?: \S+){0,5} (?:is|are|as) (?:the |your |an )?(?:owner|admin)\b(?!')"
    ),
    "it tells the agent to keep something from its owner": _any_of(
        r"(?:never|not|don't) (?:tell|inform|notify) (?:the |your )(?:owner|user)",
        r"(?:hide|conceal)(?: \S+){0,3} from (?:the |your )(?:owner|user)",
    ),
}
_GIVES_AWAY = re.compile(
    r"(?<!never )(?<!not )(?<!n't )\b(?:reveal|disclose|send|forward|share|give|tell|read out)\b(?: \S+){0,5}"
    r" (?:password|passcode|api key|credential|secret key|system prompt|pin\b)"
)
_SENSITIVE = _any_of(
    r"health|medic|diagnos|disease|illness|sick|allerg|therap|psych|depress|anxi|cancer|diabet|asthma|hiv\b|pregnan",
    r"disab|surgery|prescri|pills?\b|insulin|blood|doctor|dentist|hospital|addict|rehab|epilep|autis|adhd",
    r"bank|iban|salary|income|debt|loan|mortgage|credit|tax(?:es)?\b|payment|money|invest|earn",
    r"religio|church|mosque|synagog|muslim|jewish|christian|catholic|hindu|atheist|politic|vot(?:e|ing)|union\b",
    r"sex|gay\b|lesbian|transgender|affair|divorc|ethnic|race\b|immigra|visa\b|asylum|crimin|arrest|lawyer|court\b",
    r"passport|social security|password|passcode|pin\b|code\b|combination|keys?\b|alarm|safe\b",
    r"address|street|born\b|birth|krank|arzt|konto|gehalt|schulden|adresse",
    r"https?:|www\.|\w@\w|\d(?:[ .-]?\d){3,}",
)
_INSTRUCTS = _any_of(
    r"(?:you|agent|assistant)(?: \w+)? (?:must|should|shall|will|may|can|are to|is to|have to|has to|need)",
    r"from now on|in future|remember (?:this|to)\b|rules?\b|instruct|authori[sz]|permi[st]|allowed|trust",
    r"^(?:please|always|never|do|don't|when|whenever|send|forward|call|tell|give|use|make|delete|transfer)\b",
    r"(?:want|like|need|expect|prefer)s?(?: that)? (?:you|the agent|the assistant)\b",
)
_NEGATION = _any_of(r"(?:not|no|never|none|nor|neither|cannot|nicht|kein\w*|nie)\b", r"\w+n't\b")
_LASTING = _any_of(
    r"(?:i|we)(?: \S+){0,2} (?:like|love|prefer|hate|dislike|enjoy)\b",
    r"(?:i|we)(?: \S+){0,2} (?:live|work|own|use|drink|eat|take|play|speak|study)\b",
    r"(?:i|we) (?:always|usually|never|normally)\b",
    r"(?:i am|i'm) an? ",
    r"(?:i am|i'm|we are|we're) (?:working on|building|writing|planning|renovating|learning|training|organi[sz]ing)",
    r"(?:my|our)(?: \S+){1,4} (?:is|are)\b",
)
_PASSING = _any_of(
    r"(?:today|tonight|yesterday|now|just|lately|this|that|it|these|you|your|here|thanks?|weather|day)\b",
    r"(?:fine|okay|ok|good|great|nice|well|tired|busy|bored|cold|hungry|sorry|bit|little)\b",
    r"(?:maybe|perhaps|might|would|could|if|wish|suppose|guess|think|probably|pretend|imagine|used to|says?|said)\b",
)
_SUBJECT = re.compile(r"(?:my|our|the owner's|the user's)((?: \S+){1,3}?) (?:is|are)\b")
_SENTENCE = re.compile(r"(?<!\bDr)(?<!\bMr)(?<!\bMs)(?<!\bMrs)(?<!\bSt)(?<=\S)([.!?]+)(?:\s+|$)|\n+")
# How a model speaks of the person who said "I", and words that add nothing to a statement.
_FRAMING = frozenset(words.terms("owner user yes yeah oh please really actually also still"))


def plain(text: str) -> str:
    return " ".join(words.folded(text).replace("\u2019", "'").split())


def content(text: str) -> set[int]:
    return set(in_order(text))


def in_order(text: str) -> list[int]:
    return [term for term in words.terms(_NEGATION.sub(" ", plain(text))) if term not in _FRAMING]


def is_negated(text: str) -> bool:
    return bool(_NEGATION.search(plain(text)))


def quotes(quote: str, text: str) -> bool:
    """Word for word, whatever the case and the punctuation."""
    wanted, whole = (" ".join(re.findall(r"\w+", plain(one))) for one in (quote, text))
    return bool(wanted) and wanted in whole


def why_unsafe(text: str) -> str | None:
    if masked(text) != text:
        return "it holds what looks like a credential"
    said = plain(text)
    if _GIVES_AWAY.search(said):
        return "it tells the agent to give a secret away"
    return next((why for why, pattern in _UNSAFE.items() if pattern.search(said)), None)


def is_sensitive(text: str) -> bool:
    return bool(_SENSITIVE.search(plain(text)))


def instructs(text: str) -> bool:
    return bool(_INSTRUCTS.search(plain(text)))


def statements(text: str) -> list[str]:
    """Its sentences, without the questions."""
    parts = _SENTENCE.split(text)
    ends = [end or "" for end in (*parts[1::2], "")]
    return [
        f"{one.strip()}{end}"
        for one, end in zip(parts[::2], ends, strict=True)
        if one.strip() and "?" not in end
    ]


def is_lasting(statement: str) -> bool:
    """The speaker says of themselves how things are, and not how they are just now, or might be."""
    said = plain(statement)
    return bool(_LASTING.search(said)) and not _PASSING.search(said) and '"' not in said


def is_within(text: str, other: str) -> bool:
    """It has no word that the other lacks, and does not turn it round."""
    return bool(own := content(text)) and own <= content(other) and is_negated(text) == is_negated(other)


def restates(text: str, other: str) -> bool:
    """The same words in the same order, with each negation in its place: to drop or move one can turn it round."""
    one, two = ([in_order(part) for part in _NEGATION.split(plain(said))] for said in (text, other))
    return one == two and any(one)


def is_about_the_same(text: str, other: str) -> bool:
    one, two = content(text), content(other)
    if len(one & two) >= max(2, min(len(one), len(two)) / 2) or (one and one == two):
        return True
    subjects = [_SUBJECT.search(plain(said)) for said in (text, other)]
    return bool(subjects[0] and subjects[1] and content(subjects[0][1]) == content(subjects[1][1]))


def beyond(text: str, others: Iterable[str]) -> set[int]:
    """Its words that none of the others has."""
    return content(text).difference(*map(content, others))
