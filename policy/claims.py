"""What a reply says that the agent did or will do, and whether a tool bears that out. In English and German."""

import re
from collections.abc import Collection, Iterable
from enum import StrEnum
from typing import NamedTuple


class Act(StrEnum):
    PASS_ON = "pass_on"
    REMIND = "remind"
    SCHEDULE = "schedule"
    BOOK = "book"
    SEND = "send"
    SAVE = "save"
    REMOVE = "remove"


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


class _Wording(NamedTuple):
    # Each is a regular expression. "I have ..." and "I will ..." or "I am ...ing" go before the first two.
    did: str
    will: str
    # "It is ...", or the word alone.
    is_done: str
    # "Ich habe ..." and "Ich werde ..." go before the first two; the third is the present tense.
    did_de: str
    will_de: str
    does_de: str
    request: str


_GAP = r"(?:\w+ ){0,8}?"
_THEM = r"(?:him|her|them|(?!you\b|me\b)(?:\w+ ){0,2}\w+)"
_IT = r"(?:it|that|this|those|these|them|(?:your|the|that|this|a) (?:\w+ )?(?:message|details|number|request|note))"
_WORDINGS = {
    Act.PASS_ON: _Wording(
        rf"passed {_GAP}(?:on|along|to)|relayed|taken {_GAP}message|left {_GAP}message|let {_THEM} know"
        rf"|(?:notified|informed) (?!you)|told (?:him|her|them)",
        rf"pass(?:ing)? {_GAP}(?:on|along|to)|relay(?:ing)?|let(?:ting)? {_THEM} know|(?:tell|notify"
        r"|inform) (?!you\b|a\b|what\b)\w+"
        rf"|(?:give|get|deliver|forward|leave) {_GAP}message (?:to|for)|give {_THEM} (?:your|the|that) message"
        rf"|(?:(?:he|she|they|\w+) )(?:gets?|receives?|sees?|hears?) {_IT}|(?:he|she|they) (?:knows?|calls? you)"
        rf"|(?:have|ask|get) {_THEM} (?:to )?(?:call|ring|phone|get back to) you",
        "passed (?:on|along)|relayed|notified",
        "ausgerichtet|weitergegeben|weitergeleitet|bescheid (?:gesagt|gegeben)|benachrichtigt|informiert",
        "ausrichten|weitergeben|weiterleiten|(?<!ihnen )(?<!dir )bescheid (?:sagen|geben)|benachrichtigen",
        rf"richte {_GAP}aus|(?:gebe|leite) {_GAP}weiter|(?:sage|gebe) (?!ihnen|dir){_GAP}bescheid"
        r"|sage (?:es )?(?:ihm|ihr)",
        rf"tell (?!me|us)|let {_THEM} know|pass |message|call (?:me )?back|(?:call|ring) me|ausrichten|richte|nachricht"
        r"|sagen sie (?:ihm|ihr)|bescheid|zurückruf|rückruf",
    ),
    Act.REMIND: _Wording(
        rf"(?:set|added|created|made|scheduled|saved|put) {_GAP}(?:reminder|alarm|timer)",
        rf"remind(?:ing)? you(?! that| of what)|(?:set|add|creat|schedul|send|giv)\w* {_GAP}(?:reminder|alarm"
        r"|timer)|wake you",
        "set|eingerichtet|gestellt",
        rf"(?:erinnerung|wecker) {_GAP}(?:eingerichtet|gesetzt|gestellt|erstellt|angelegt|eingetragen|gespeichert)",
        rf"(?<!mich )erinnern|(?:erinnerung|wecker) {_GAP}(?:einrichten|setzen|stellen|erstellen|anlegen)",
        rf"erinnere (?:dich|sie|euch)|(?:stelle|setze|erstelle|richte|lege) {_GAP}(?:erinnerung|wecker)",
        "remind|alarm|timer|wake me|erinner|weck",
    ),
    Act.SCHEDULE: _Wording(
        rf"(?:re)?scheduled|(?:added|put) {_GAP}(?:calendar|diary|schedule)",
        rf"(?:re)?schedul(?:e|ing)|(?:add|put)\w* {_GAP}(?:calendar|diary)|(?:call|ring"
        r"|phone) you (?:back )?(?:at|in|on|tomorrow)",
        "(?:re)?scheduled",
        "eingeplant|eingetragen|verschoben",
        "einplanen|eintragen",
        rf"(?:plane|trage) {_GAP}ein$",
        r"schedule|calendar|diary|(?:ring|call) me|trag|plan|kalender|verschieb",
    ),
    Act.BOOK: _Wording(
        rf"booked|reserved|ordered|made {_GAP}(?:booking|reservation|appointment)|got you (?:down|booked)",
        rf"book(?:ing)?|reserv(?:e|ing)|mak(?:e|ing) {_GAP}(?:booking|reservation|appointment)",
        "booked|reserved|ordered|confirmed",
        "gebucht|reserviert|bestellt",
        "buchen|reservieren|bestellen",
        "buche|reserviere|bestelle",
        "book|reserv|order|make an appointment|buch|bestell",
    ),
    Act.SEND: _Wording(
        "sent|e ?mailed|texted|messaged|forwarded",
        "send(?:ing)?|e ?mail(?:ing)?|text(?:ing)?|forward(?:ing)?",
        "sent|e ?mailed|forwarded",
        "(?:ab|ver)?(?:geschickt|gesendet)|verschickt|versendet|gemailt",
        "(?:ab|ver|zu)?(?:schicken|senden)",
        "(?:ver)?(?:schicke|sende)",
        "send|e ?mail|text |forward|schick|sende",
    ),
    Act.SAVE: _Wording(
        rf"saved|stored|recorded|noted|(?:made|taken) a note|(?:written|wrote|jotted|taken|got) {_GAP}down"
        rf"|added {_GAP}(?:list|notes?|memory|memories|plan)",
        rf"sav(?:e|ing)(?! you)|stor(?:e|ing)|remember|mak(?:e|ing) a note|not(?:e|ing) {_IT}"
        rf"|(?:writ|jot)\w* {_GAP}down|add(?:ing)? {_GAP}(?:list|notes?|memory|memories|plan)",
        "saved|stored|recorded|noted|remembered|added",
        rf"(?:ab)?gespeichert|notiert|vermerkt|aufgeschrieben|mir {_GAP}gemerkt|nachricht {_GAP}aufgenommen",
        rf"speichern|notieren|vermerken|aufschreiben|mir {_GAP}merken",
        rf"speichere|notiere|vermerke|merke (?:es |das )?mir|schreibe {_GAP}auf$",
        rf"remember|save|store|note|write {_GAP}down|add |dont forget|merk|speicher|notier|aufschreib",
    ),
    Act.REMOVE: _Wording(
        "cancell?ed|deleted|removed|erased",
        "cancel(?:l?ing)?|delet(?:e|ing)|eras(?:e|ing)",
        "cancell?ed|deleted|removed|erased|forgotten",
        "gelöscht|storniert|abgesagt",
        "löschen|stornieren|absagen",
        "lösche|storniere",
        "cancel|delete|remove|erase|(?<!dont )forget|lösch|stornier|absag|vergiss",
    ),
}
_SCHEDULING = frozenset({Act.REMIND, Act.SCHEDULE, Act.SAVE})
# What each built-in tool bears out. Any other that has an effect saves or removes something.
_DOES: dict[str, Collection[Act]] = {
    "take_message": {Act.PASS_ON, Act.SAVE, Act.SEND},
    "report_result": set(Act) - {Act.REMIND},
    "place_call": {Act.PASS_ON, Act.BOOK, Act.SCHEDULE, Act.REMOVE},
    "delegate": set(Act),
    "set_reminder": _SCHEDULING,
    "schedule_task": set(Act),
    "schedule_call": _SCHEDULING | {Act.PASS_ON},
    "cancel_schedule": {Act.REMOVE},
    "stop_storing": {Act.REMOVE},
    **dict.fromkeys(("end_conversation", "transfer_call", "press_keys", "wait_on_hold"), ()),
}

_ALSO = (
    r"(?:(?:just|now|already|also|successfully|certainly|definitely|gladly|then|right away"
    r"|(?:go|gone|went) ahead and) )*"
)
_WILL = rf"\b(?:ill|i will|i shall|im going to|i am going to|im gonna|im|i am|and will) {_ALSO}"
_WILL += r"(?:(?:be sure|make sure|be certain|remember|see to it) (?:to |that )?|be )?"
_HAVE = rf"\b(?:ive|i have|i|and have) {_ALSO}"
_HAS_BEEN = rf"\b(?:is|are|has been|have been|was|its|thats|youre|will be) (?:all )?{_ALSO}"
# Before a claim in its clause, or in German anywhere in it.
_DENIED = re.compile(
    r"\b(?:not|never|no|nothing|cannot|unable|(?:ca|could|did|have|has|is|was|wo|do)nt|nichts?|kein\w*)\b"
)
_CONDITIONAL = re.compile(
    r"\b(?:if|once|unless|whether|as soon as|before i|when you|after you|would you like|wenn|falls|sobald|ob)\b"
    r"|^(?:just |please )?(?:tell|give|let) me\b|^(?:just )?say\b"
)
_LONG_AGO = re.compile(r"\b(?:yesterday|last \w+|ago|earlier|previously|gestern|letzte\w*|vorhin|neulich)\b")
_DONE = re.compile(
    r"(?:(?:its|thats|it is|that is|all|consider it|ist) )?(?:done|all set|will do|erledigt|wird gemacht)"
)
_ABOUT_THE_PAST = re.compile(
    r"(?:(?:and|so|ok|okay|but|und) )*(?:did|have|has|had|was|were|is|are|do|does|what|whats|when|which"
    r"|who|whos|where|why|how"
    r"|remind me (?:who|what|when|where|how|why)|you(?:ll| will| did| have|ve)|hast|haben|ist|wurde|wann"
    r"|wer|wo|welche\w*)\b"
)
_ALREADY = re.compile(r"\b(?:already|schon|bereits)\b")
_STILL_TO_DO = re.compile(rf"{_WILL}|(?<!habe )(?<!hab )\bich\b(?! hab)")
_TO_CONFIRM = re.compile(r"\b(?:confirm|confirming|with your permission|bestätigen sie)\b")
_UNSETTLED = re.compile(
    r"\b(?:correct|right|ok|okay|alright|good|fine|works?|proceed|go ahead|richtig|korrekt|ordnung|passt|stimmt"
    r"|einverstanden)\b|\b(?:what|which|when|wann|welche\w*|was)\b(?!.*\b(?:else|noch|sonst)\b)"
)
_ASKS_FOR_THE_MESSAGE = re.compile(
    r"\b(?:what|was|wie|welche)\b.*\b(?:message|say|tell|nachricht|ausrichten)\b"
)


def _own(wording: _Wording) -> re.Pattern[str]:
    return re.compile(
        rf"(?:{_HAVE}(?:{wording.did})|{_WILL}(?:{wording.will})"
        rf"|\b(?:ich habe?|habe? ich) {_GAP}(?:{wording.did_de})|\b(?:ich werde|werde ich) {_GAP}(?:{wording.will_de})"
        rf"|\bich (?:{wording.does_de}))(?:\b|(?<= ))"
    )


def _impersonal(wording: _Wording) -> re.Pattern[str]:
    done = rf"(?:{wording.is_done}|{wording.did_de})"
    return re.compile(rf"(?:{_HAS_BEEN}|\b(?:ist|sind|wurden?|wird) {_GAP}|^(?:\w+ )?){done}\b")


_OWN = {act: _own(wording) for act, wording in _WORDINGS.items()}
_IMPERSONAL = {act: _impersonal(wording) for act, wording in _WORDINGS.items()}
_REQUESTS = {act: re.compile(rf"\b(?:{wording.request})") for act, wording in _WORDINGS.items()}


def unfounded(reply: str, evidence: Evidence) -> Act | None:
    """The first act that the reply claims and nothing bears out. It is PASS_ON for a caller's message."""
    asked = requested(evidence.said)
    tried = {act for act in Act if any(bears_out(used, act) for used in evidence.now)}
    for act in _claimed(reply, evidence, asked, tried):
        if any(used.acted and bears_out(used, act) for used in evidence.now):
            continue
        # What was asked for just now takes a tool of its own: last turn's reminder is not this one.
        is_new = act in tried or any(_alike(act, one) for one in asked)
        known = any(used.acted and bears_out(used, act) for used in evidence.earlier)
        if is_new or not (known or (evidence.informed and _asks(evidence.said))):
            is_message = evidence.on_the_phone and act is Act.SAVE
            return Act.PASS_ON if is_message else act
    return None


def requested(said: str) -> list[Act]:
    """What these words may ask to have done. "Did you send it?" asks for nothing."""
    wishes = [plain for sentence in _sentences(said) if not _ABOUT_THE_PAST.match(plain := _plain(sentence))]
    wishes = [
        wish for wish in wishes if not re.match(r"(?:\w+ )?(?:thanks?|danke)\b(?: you)? (?:for|für)", wish)
    ]
    return [act for act, request in _REQUESTS.items() if any(map(request.search, wishes))]


def bears_out(used: Used, act: Act) -> bool:
    return used.foreign or act in _DOES.get(used.tool, (Act.SAVE, Act.REMOVE))


def _alike(claimed: Act, asked: Act) -> bool:
    return claimed is asked or (claimed is Act.SAVE and asked is not Act.REMOVE)


def _asks(said: str) -> bool:
    return "?" in said or bool(_ABOUT_THE_PAST.match(_plain(said)))


def _claimed(reply: str, evidence: Evidence, asked: list[Act], tried: Collection[Act]) -> Iterable[Act]:
    # Quoted words, such as a draft's, are not the agent's own.
    sentences = _sentences(re.sub(r'["“„][^"“”]{0,500}["”“]', " it ", reply))
    questions = [_plain(_clauses(sentence)[-1]) for sentence in sentences if sentence.endswith("?")]
    # "I will book it for five. Is that right?" and "I will remind you. When?" leave nobody thinking it settled.
    proposes = _TO_CONFIRM.search(_plain(reply)) or any(map(_UNSETTLED.search, questions))
    awaits_message = any(map(_ASKS_FOR_THE_MESSAGE.search, questions))
    for sentence in sentences:
        plain = _plain(sentence)
        is_old = (_LONG_AGO.search(plain) and not asked) or (_ALREADY.search(plain) and evidence.earlier)
        if is_old or _CONDITIONAL.search(plain):
            continue
        # In "I have sent it, is there anything else?" only the last clause asks.
        for clause in map(_plain, _clauses(sentence)[: -1 if sentence.endswith("?") else None]):
            for act in _in_clause(clause, asked, tried, on_the_phone=evidence.on_the_phone):
                # A caller may hang up at any time, so only the question for the message itself is waited for.
                is_message = evidence.on_the_phone and act in (Act.PASS_ON, Act.SAVE)
                if not (_STILL_TO_DO.search(clause) and (awaits_message if is_message else proposes)):
                    yield act


def _in_clause(clause: str, asked: list[Act], tried: Collection[Act], *, on_the_phone: bool) -> Iterable[Act]:
    if _DONE.fullmatch(clause) and asked:
        yield asked[0]
    # "Das richte ich gern aus" as "ich richte gern aus".
    clause = re.sub(r"^(?:das|dann|gerne?|natürlich|die \w+) (\w+e) ich\b", r"ich \1", clause)
    for act in Act:
        found = _OWN[act].search(clause)
        # "Your table is booked" may as well be a fact from a memory or a calendar.
        is_message = on_the_phone and re.search("message|nachricht", clause)
        if not found and (is_message or act in tried or any(_alike(act, one) for one in asked)):
            found = _IMPERSONAL[act].search(clause)
        if (
            found
            and not _DENIED.search(clause[: found.end() + len(" nothing")])
            and not re.search(r"\bnicht\b", clause)
        ):
            yield act
            return


def _sentences(text: str) -> list[str]:
    ends = r"(?<=[.!?])(?<!\b[DM][rs]\.)(?<!\bMrs\.)\s+|\n"
    return [part.strip() for part in re.split(ends, text) if part.strip()]


def _clauses(sentence: str) -> list[str]:
    return re.split(r"[,;:]\s|[\u2013\u2014]| - |\b(?:but|aber)\b", sentence)


def _plain(text: str) -> str:
    return " ".join(re.findall(r"\w+", re.sub("['\u2019]", "", text.lower())))
