"""What a reply says that the agent did or will do, and whether a tool bears that out. In English and German.

Questions, offers, edits to a draft and statements of how things are done are not claims. Any tool of a server
or a role that is not read-only bears out any claim, since nothing is known of what it does.
"""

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
_NOBODY = (
    r"(?:you|an?|what|how|why|it|one|another|some|about|more"
    r"|(?:\w+ ){0,2}(?:story|stories|tales?|jokes?|riddles?|truth|time|rest|difference))\b"
)
_SORTED = rf"{_GAP}(?:by (?!phone|e ?mail)|alphabetically|chronologically|from \w+est to|\w+est first)"
_WORDINGS = {
    Act.PASS_ON: _Wording(
        rf"passed {_GAP}(?:on|along|to)|relayed|taken {_GAP}message|left {_GAP}message|let {_THEM} know"
        rf"|(?:notified|informed) (?!you)|told (?:him|her|them)",
        rf"pass(?:ing)? {_GAP}(?:on|along|to)|relay(?:ing)?|let(?:ting)? {_THEM} know|(?:tell|notify"
        rf"|inform) (?!{_NOBODY})\w+"
        rf"|(?:give|get|deliver|forward|leave) {_GAP}message (?:to|for)|give {_THEM} (?:your|the|that) message"
        rf"|(?:(?:he|she|they|\w+) )(?:gets?|receives?|sees?|hears?) {_IT}|(?:he|she|they) (?:knows?|calls? you)"
        rf"|(?:have|ask|get) {_THEM} (?:to )?(?:call|ring|phone|get back to) you",
        "passed (?:on|along)|relayed|notified",
        "ausgerichtet|weitergegeben|weitergeleitet|bescheid (?:gesagt|gegeben)|benachrichtigt|(?<!mich )informiert",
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
        rf"booked|reserved|ordered(?! {_SORTED})|made {_GAP}(?:booking|reservation"
        rf"|appointment)|got you (?:down|booked)",
        rf"book(?:ing)?|reserv(?:e|ing)|mak(?:e|ing) {_GAP}(?:booking|reservation|appointment)",
        rf"booked(?! (?:up|out|solid)\b)|reserved|ordered(?! {_SORTED})|confirmed",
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
_DENIED = re.compile(
    r"\b(?:not|never|no|nothing|cannot|unable|(?:ca|could|did|have|has|is|was|wo|do)nt|nichts?|kein\w*)\b"
)
_DENIED_BEHIND = re.compile(
    r" (?:no|none|nothing|nobody|neither|nichts|kein\w*)\b(?! later| matter)"
    r"|(?:(?! dass| damit).)* nicht\b(?! (?:\w+ )?zu | vergessen)"
)
_REASSURANCE = re.compile(
    r"\b(?:no|not a|dont|do not|not to|never|keine?) (?:problem|worries|worry|trouble|fear|sorge|ursache|thema)\b"
)
# A condition behind one of these does not reach back: "I will remind you, and if you need more, just ask."
_AFTERTHOUGHT = re.compile(
    r"(?i);\s|\s(?:and|but|so|und|aber)\s(?=(?:if|once|when|wenn|falls|sobald)\b)"
    r"|(?:,|\s-|\s?[\u2013\u2014]|\sand)\s?"
    r"(?=(?:and |so )?(?:just |please )?(?:let me know|feel free|ask|sag|melde))"
    r"|\s(?=(?:if you (?:need|have)|(?:wenn|falls) (?:du|sie)) (?:any|more|something else|noch|sonst))"
)
_CONDITIONAL = re.compile(
    r"(?<!to ask )(?<!to check )(?<!to see )(?<!fragen )(?<!prüfen )"
    r"\b(?:if|(?<!at )once|unless|whether|as soon as|before i|when you|after you|would you like|wenn|falls|sobald|ob)\b"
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
_POLITELY = (
    r"(?:(?:please|just|now|ok|okay|hey|can|could|would|will|you|i|id|like|want|need|to|let|lets|me|bitte|mal"
    r"|kannst|können|könntest|du|sie|ich|möchte|mir) )*"
)
_LOOKS_UP = re.compile(
    rf"{_POLITELY}(?:list|show|read|check|look|see|hear|know|review|tell me|go (?:over|through)|any"
    r"|give me (?:my|all|a list)|zeig\w*|lies|lesen|liste|nenn\w*|prüf\w*|schau\w*|sag(?:en sie)? mir"
    r"|was (?:steht|habe?|sind)"
    rf"|{_GAP}(?<!zu )(?:zeigen|vorlesen|auflisten|nennen|prüfen|nachsehen|sehen|wissen)$)\b"
)
_THE_SAME_MESSAGE = re.compile(
    r"\b(?:the|my|that|this|die|meine) (?:message|nachricht)\b(?! (?:is|that|ist|lautet|dass)\b)"
    r"|\b(?:pass (?:it|that|this) (?:on|along)(?: to \w+)?|let \w+ know|tell (?:him|her|them)"
    r"|(?:es|das) (?:\w+ ){0,2}(?:aus|ausrichten)|bescheid)(?: please| bitte)?$"
)
_NO_NEWS = re.compile(r"\w*(?: \w+){0,2}|.*\b(?:thanks?|important|urgent|danke?|wichtig|dringend)\b.*")
_AMENDS = re.compile(r"\b(?:also|too|another|add|change|correct|auch|noch|außerdem|änder\w*|ergänz\w*)\b")
_YES = re.compile(r"(?im)^(?:yes|yeah|yep|yup|sure|correct|that(?:.s| is) (?:right|correct)|ja|genau)\b.*\Z")
_NEWLY_BOOKED = re.compile(
    r"\b(?:(?:your (?:\w+ ){1,3}|it |that )(?:has been|have been|is now|are now)|(?:its|thats) been) "
    r"(?:successfully )?(?:booked|reserved|purchased|confirmed)\b"
    r"|\b(?:booking|reservation|appointment) (?:has been|is|was) (?:now |successfully )?"
    r"(?:made|confirmed|scheduled|successful|a success)\b"
    r"|\b(?:ihr|dein)e? \w+ (?:wurden?|(?:ist|sind) jetzt) (?:erfolgreich )?(?:gebucht|reserviert|bestätigt)\b"
)
# How it is done, as in "Appointments are booked online", and not that it was.
_CUSTOM = re.compile(
    r"(?!.*\b(?:your|you|youre|the|it|its|that|thats|ihre?|deine?|der|die|das|es) (?:\w+ ){0,2}(?:is|are|wird) )"
    r".*\b(?:is|are|wird) .*\b(?:online|by|through|via|over|in advance|in person|on (?:our|the|their) \w*site"
    r"|at (?:the )?(?:reception|front desk)|automatically|telefonisch|über|per|im voraus|automatisch)\b"
)
# A draft is edited in the reply itself, unless it is kept somewhere.
_EDITS_TEXT = re.compile(
    r"(?!.*\b(?:notes?|memory|file|document|reminder|calendar|notiz\w*|datei|erinnerung|kalender)\b)"
    r".*\b(?:commas?|full stops?|punctuation|apostrophes?|hyphens?|quotes|spaces?|words?|sentences?|paragraphs?"
    r"|lines?|typos?|headings?|greeting|emojis?|adjectives?|repetitions?|formatting|kommas?|wort|wörter|satz|sätze"
    r"|absatz|zeilen?|tippfehler|überschrift|anrede)\b"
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
    taken = any(used.acted and supports(used, Act.PASS_ON) for used in evidence.earlier)
    if taken and _only_refers_to_the_message(evidence.said):
        asked = [act for act in asked if act is not Act.PASS_ON]
    tried = {act for act in Act if any(supports(used, act) for used in evidence.now)}
    for act in _claimed(reply, evidence, asked, tried):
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
    thanks = r"(?:\w+ )?(?:thanks?|danke)\b(?: you)? (?:for|für)"
    wishes = [
        " ".join(step for step in _steps(sentence) if not _LOOKS_UP.match(step))
        for sentence in _sentences(said)
        if not (_ABOUT_THE_PAST.match(plain := _plain(sentence)) or re.match(thanks, plain))
    ]
    return [act for act, request in _REQUESTS.items() if any(map(request.search, wishes))]


def supports(used: Used, act: Act) -> bool:
    return used.foreign or act in _DOES.get(used.tool, (Act.SAVE, Act.REMOVE))


def _alike(claimed: Act, asked: Act) -> bool:
    return claimed is asked or (claimed is Act.SAVE and asked is not Act.REMOVE)


def _asks(said: str) -> bool:
    return "?" in said or bool(_ABOUT_THE_PAST.match(_plain(said))) or any(map(_LOOKS_UP.match, _steps(said)))


def _only_refers_to_the_message(said: str) -> bool:
    """As "Great, make sure he gets the message" does, which adds nothing to it."""
    steps = _steps(said)
    others = [step for step in steps if not _THE_SAME_MESSAGE.search(step)]
    return others != steps and all(map(_NO_NEWS.fullmatch, others)) and not _AMENDS.search(_plain(said))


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
        for clause in () if is_old else _stated(sentence):
            for act in _in_clause(clause, evidence, asked, tried):
                # A caller may hang up at any time, so only the question for the message itself is waited for.
                is_message = evidence.on_the_phone and act in (Act.PASS_ON, Act.SAVE)
                if not (_STILL_TO_DO.search(clause) and (awaits_message if is_message else proposes)):
                    yield act


def _stated(sentence: str) -> Iterable[str]:
    """Its clauses that neither ask nor hang on a condition."""
    for part in _AFTERTHOUGHT.split(sentence):
        if _CONDITIONAL.search(_plain(part)):
            return
        # In "I have sent it, is there anything else?" only the last clause asks.
        for clause in _clauses(part)[: -1 if part.endswith("?") else None]:
            yield _REASSURANCE.sub("", _plain(clause)).strip()


def _in_clause(clause: str, evidence: Evidence, asked: list[Act], tried: Collection[Act]) -> Iterable[Act]:
    if _DONE.fullmatch(clause) and asked:
        yield asked[0]
    # "Das richte ich gern aus" as "ich richte gern aus".
    clause = re.sub(r"^(?:das|dann|gerne?|natürlich|die \w+) (\w+e) ich\b", r"ich \1", clause)
    for act in Act:
        found = _OWN[act].search(clause)
        # "Your table is booked" may as well be a fact from a memory or a calendar.
        is_message = evidence.on_the_phone and re.search("message|nachricht", clause)
        if not found and (is_message or act in tried or any(_alike(act, one) for one in asked)):
            found = None if _CUSTOM.match(clause) else _IMPERSONAL[act].search(clause)
        if (
            not found
            and act is Act.BOOK
            and not evidence.informed
            and (act in asked or _YES.search(evidence.said))
        ):
            found = None if _CUSTOM.match(clause) else _NEWLY_BOOKED.search(clause)
        is_edit = act is Act.REMOVE and act not in tried and _EDITS_TEXT.match(clause)
        if found and not is_edit and not _denied(found):
            yield act
            return


def _denied(claim: re.Match[str]) -> bool:
    """Neither "I cannot book it so I will remind you" nor "I will remind you not to go" is."""
    own_words = re.split(r"\b(?:and|so|und) (?=(?:i|ill|ive|im|ich)\b)", claim.string[: claim.end()])[-1]
    return bool(_DENIED.search(own_words) or _DENIED_BEHIND.match(claim.string, claim.end()))


def _sentences(text: str) -> list[str]:
    ends = r"(?<=[.!?])(?<!\b[DM][rs]\.)(?<!\bMrs\.)\s+|\n"
    return [part.strip() for part in re.split(ends, text) if part.strip()]


def _clauses(sentence: str) -> list[str]:
    return re.split(r"[,;:]\s|[\u2013\u2014]| - |\b(?:but|aber)\b", sentence)


def _steps(said: str) -> list[str]:
    """There are two in "Check my calendar and book a table"."""
    return [_plain(step) for step in re.split(r"[,;:.!?]\s|\n|\b(?:and|then|but|und|dann|aber)\b", said)]


def _plain(text: str) -> str:
    return " ".join(re.findall(r"\w+", re.sub("['\u2019]", "", text.lower())))
