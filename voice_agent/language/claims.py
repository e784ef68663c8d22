"""What a reply says that the agent did or will do, and whether a tool bears that out.

Questions, offers, edits to a draft and statements of how things are done are not claims. Any tool of a server
or a role that is not read-only bears out any claim, since nothing is known of what it does.
"""

import re
from collections.abc import Collection, Iterable
from typing import NamedTuple

from voice_agent.language.claim_words import CLAIM_WORDS, ClaimWords
from voice_agent.language.claim_words import Act as Act
from voice_agent.language.identification import likeliest


class Used(NamedTuple):
    """A call of a tool that has an effect."""

    tool: str
    # Of a server or a role, so that nothing is known of what it does.
    foreign: bool
    # False if it failed, or was refused or declined.
    acted: bool


class Evidence(NamedTuple):
    # The person's words that the reply answers.
    said: str
    now: Collection[Used] = ()
    earlier: Collection[Used] = ()
    # Whether a tool or recall has told the model something in this turn, of which the reply may be a report.
    informed: bool = False
    on_the_phone: bool = False


_SCHEDULING = frozenset({Act.REMIND, Act.SCHEDULE, Act.SAVE})
# What each built-in tool bears out. Any other that has an effect saves or removes something.
_DOES: dict[str, Collection[Act]] = {
    "take_message": {Act.PASS_ON, Act.SAVE, Act.SEND},
    "report_result": set(Act) - {Act.REMIND},
    "place_call": {Act.PASS_ON, Act.BOOK, Act.SCHEDULE, Act.REMOVE},
    "call_back": {Act.PASS_ON, Act.BOOK, Act.SCHEDULE, Act.REMOVE},
    "update_inbox": {Act.SAVE, Act.REMOVE, Act.PASS_ON},
    "start_call_list": {Act.PASS_ON, Act.BOOK, Act.SCHEDULE, Act.REMOVE},
    "delegate": set(Act),
    "set_reminder": _SCHEDULING,
    "schedule_task": set(Act),
    "schedule_briefing": _SCHEDULING | {Act.SEND},
    "schedule_call": _SCHEDULING | {Act.PASS_ON},
    "book_appointment": {Act.BOOK, Act.SCHEDULE, Act.SAVE},
    "move_booking": {Act.BOOK, Act.SCHEDULE, Act.SAVE},
    "cancel_booking": {Act.REMOVE},
    "cancel_schedule": {Act.REMOVE},
    "erase_person": {Act.REMOVE},
    "stop_storing": {Act.REMOVE},
    **dict.fromkeys(("end_conversation", "transfer_call", "press_keys", "wait_on_hold"), ()),
}
_FEW_WORDS = re.compile(r"\w*(?: \w+){0,2}")


def load() -> None:
    """Does now what the first reply in each language would otherwise wait for."""
    for words in CLAIM_WORDS.values():
        _ = words.own, words.impersonal, words.requests


def unfounded(reply: str, evidence: Evidence) -> Act | None:
    """The first act that the reply claims and nothing bears out. It is PASS_ON for a caller's message."""
    asked = requested(evidence.said)
    taken = any(used.acted and supports(used, Act.PASS_ON) for used in evidence.earlier)
    if taken and any(
        _only_refers_to_the_message(evidence.said, words) for words in _words_for(evidence.said)
    ):
        asked = [act for act in asked if act is not Act.PASS_ON]
    tried = {act for act in Act if any(supports(used, act) for used in evidence.now)}
    for act in (one for words in _words_for(reply) for one in _claimed(reply, evidence, asked, tried, words)):
        if any(used.acted and supports(used, act) for used in evidence.now):
            continue
        # What was asked for just now takes a tool of its own: last turn's reminder is not this one.
        is_new = act in tried or any(_alike(act, one) for one in asked)
        known = any(used.acted and supports(used, act) for used in evidence.earlier)
        if is_new or not (known or (evidence.informed and _asks(evidence.said))):
            is_message = evidence.on_the_phone and act is Act.SAVE
            return Act.PASS_ON if is_message else act
    return None


def requested(said: str) -> list[Act]:
    """What these words may ask to have done. "Did you send it?" asks for nothing."""
    asked = {act for words in _words_for(said) for act in _requested(said, words)}
    return [act for act in Act if act in asked]


def supports(used: Used, act: Act) -> bool:
    return used.foreign or act in _DOES.get(used.tool, (Act.SAVE, Act.REMOVE))


def _words_for(text: str) -> list[ClaimWords]:
    """By the text itself, since an owner's conversation has no set language and a model may stray from a call's."""
    return [CLAIM_WORDS[code] for code in likeliest(text)]


def _requested(said: str, words: ClaimWords) -> list[Act]:
    wishes = [
        " ".join(step for step in _steps(sentence, words) if not words.looks_up.match(step))
        for sentence in _sentences(said)
        if not (words.about_the_past.match(plain := _plain(sentence)) or words.thanks_for.match(plain))
    ]
    return [act for act, request in words.requests.items() if any(map(request.search, wishes))]


def _alike(claimed: Act, asked: Act) -> bool:
    return claimed is asked or (claimed is Act.SAVE and asked is not Act.REMOVE)


def _asks(said: str) -> bool:
    return "?" in said or any(
        words.about_the_past.match(_plain(said)) or any(map(words.looks_up.match, _steps(said, words)))
        for words in _words_for(said)
    )


def _only_refers_to_the_message(said: str, words: ClaimWords) -> bool:
    """As "Great, make sure he gets the message" does, which adds nothing to it."""
    steps = _steps(said, words)
    others = [step for step in steps if not words.the_same_message.search(step)]
    no_news = all(_FEW_WORDS.fullmatch(step) or words.no_news.search(step) for step in others)
    return others != steps and no_news and not words.amends.search(_plain(said))


def _claimed(
    reply: str, evidence: Evidence, asked: list[Act], tried: Collection[Act], words: ClaimWords
) -> Iterable[Act]:
    # Quoted words, such as a draft's, are not the agent's own.
    sentences = _sentences(re.sub(r'["“„«][^"“”»]{0,500}["”“»]', " it ", reply))
    questions = [_plain(_clauses(sentence, words)[-1]) for sentence in sentences if sentence.endswith("?")]
    # "I will book it for five. Is that right?" and "I will remind you. When?" leave nobody thinking it settled.
    proposes = words.to_confirm.search(_plain(reply)) or any(map(words.unsettled.search, questions))
    awaits_message = any(map(words.asks_for_the_message.search, questions))
    for sentence in sentences:
        plain = _plain(sentence)
        is_old = (words.long_ago.search(plain) and not asked) or (
            words.already.search(plain) and evidence.earlier
        )
        for clause in () if is_old else _stated(sentence, words):
            for act in _in_clause(clause, evidence, asked, tried, words):
                # A caller may hang up at any time, so only the question for the message itself is waited for.
                is_message = evidence.on_the_phone and act in (Act.PASS_ON, Act.SAVE)
                if not (words.still_to_do.search(clause) and (awaits_message if is_message else proposes)):
                    yield act


def _stated(sentence: str, words: ClaimWords) -> Iterable[str]:
    """Its clauses that neither ask nor hang on a condition."""
    for part in words.afterthought.split(sentence):
        if words.conditional.search(_plain(part)):
            return
        # In "I have sent it, is there anything else?" only the last clause asks.
        for clause in _clauses(part, words)[: -1 if part.endswith("?") else None]:
            yield words.reassurance.sub("", _plain(clause)).strip()


def _in_clause(
    clause: str, evidence: Evidence, asked: list[Act], tried: Collection[Act], words: ClaimWords
) -> Iterable[Act]:
    if words.done.fullmatch(clause) and asked:
        yield asked[0]
    clause = words.inverted.sub(lambda found: f"{words.subject} {found[1]}", clause)
    for act in Act:
        found = words.own[act].search(clause)
        # "Your table is booked" may as well be a fact from a memory or a calendar.
        is_message = evidence.on_the_phone and words.message.search(clause)
        if not found and (is_message or act in tried or any(_alike(act, one) for one in asked)):
            found = None if words.custom.match(clause) else words.impersonal[act].search(clause)
        if (
            not found
            and act is Act.BOOK
            and not evidence.informed
            and (act in asked or words.yes.search(evidence.said))
        ):
            found = None if words.custom.match(clause) else words.newly_booked.search(clause)
        is_edit = act is Act.REMOVE and act not in tried and words.edits_text.match(clause)
        if found and not is_edit and not _denied(found, words):
            yield act
            return


def _denied(claim: re.Match[str], words: ClaimWords) -> bool:
    """Neither "I cannot book it so I will remind you" nor "I will remind you not to go" is."""
    own_words = words.next_claim.split(claim.string[: claim.end()])[-1]
    return bool(words.denied.search(own_words) or words.denied_behind.match(claim.string, claim.end()))


def _sentences(text: str) -> list[str]:
    ends = r"(?<=[.!?])(?<!\b[DM][rs]\.)(?<!\bMrs\.)\s+|\n"
    return [part.strip() for part in re.split(ends, text) if part.strip()]


def _clauses(sentence: str, words: ClaimWords) -> list[str]:
    return re.split(rf"[,;:]\s|[\u2013\u2014]| - |\b(?:{words.but})\b", sentence)


def _steps(said: str, words: ClaimWords) -> list[str]:
    """There are two in "Check my calendar and book a table"."""
    return [_plain(step) for step in re.split(rf"[,;:.!?]\s|\n|\b(?:{words.then})\b", said)]


def _plain(text: str) -> str:
    return " ".join(re.findall(r"\w+", re.sub("['\u2019]", "", text.lower())))
