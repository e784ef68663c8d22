"""A person's data as one page for them to read. It is built as a tree, so no text of theirs can become markup."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from xml.etree.ElementTree import Element, tostring
from zoneinfo import ZoneInfo

from knowledge.calls import Direction
from knowledge.people import record
from knowledge.people.holdings import counted_as
from knowledge.people.places import MentionKind
from policy import zones
from policy.consent import Method, Status

_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; max-width: 46rem; margin: 2rem auto; padding: 0 1rem; color: #1c1c1c }
h2 { margin-top: 2.5rem; border-bottom: 1px solid #ccc } h3 { margin: 2rem 0 .5rem } h4 { margin-bottom: .5rem }
table { border-collapse: collapse; width: 100% }
th, td { text-align: left; vertical-align: top; padding: .2rem 1rem .2rem 0 }
th { font-weight: 400; color: #555; width: 30% } td { white-space: pre-wrap; overflow-wrap: anywhere }
"""
_CONSENT = {
    Status.OFF: "You were not asked, and the conversation was not stored.",
    Status.PENDING: "You had not answered yet.",
    Status.GRANTED: "The conversation was stored.",
    Status.DECLINED: "You did not agree, and the conversation was not stored.",
    Status.WITHDRAWN: "You took back your agreement, and the conversation was erased.",
    Status.ERASED: "The conversation has been erased.",
}
_METHODS: Mapping[str, str] = {
    Method.SPOKEN: "You answered aloud.",
    Method.KEYPAD: "You pressed a key.",
    Method.NOTICE: "You were told that it would be stored, and how to object.",
    Method.NO_CLEAR_ANSWER: "There was no clear answer.",
    Method.NOT_UNDERSTOOD: "Your answer was not understood.",
    Method.MACHINE: "An answering machine took the call.",
    Method.AGENT: "The assistant took it from what you said.",
}
_ANSWERS: Mapping[str | None, str] = {Status.GRANTED: "Yes", Status.DECLINED: "No"}
_KINDS = {
    MentionKind.MEMORY: "The assistant remembers",
    MentionKind.NOTE: "In a note",
    MentionKind.PLAN: "In a plan",
    MentionKind.SCHEDULE: "In a reminder",
}


def render(held: record.Record) -> str:
    page = _Page(ZoneInfo(held.time_zone))
    who = next(iter([*held.names, *held.numbers]), "you")
    body = [
        _tag("h1", f"Your data: {who}"),
        _tag(
            "p",
            "This is what our telephone assistant held about you on "
            f"{page.when(held.exported_at)}. Times are local to {zones.shown(held.time_zone)}. No sound is recorded: "
            "what was said was written down by a machine, which makes mistakes. "
            "The file data.json has the same for programs to read.",
        ),
        *page.person(held),
        *_section("Your calls", [part for call in held.calls for part in page.call(call)]),
        *_section("Your appointments", [part for one in held.bookings for part in page.booking(one)]),
        *_section("Calls that were planned", [page.planned(one) for one in held.planned_calls]),
        *_section("Notes on your calls", [_facts([(page.when(n.at), n.text)]) for n in held.notes]),
        *_section("Other notes about you", [_facts([(_KINDS[m.kind], m.text)]) for m in held.memories]),
    ]
    if held.named_elsewhere:
        elsewhere = (
            f"You are also named in {counted_as(held.named_elsewhere, 'place')} in other people's conversations "
            "or records. Those are not shown, since they are about other people too."
        )
        body += _section("Not shown", [_tag("p", elsewhere)])
    head = [
        Element("meta", charset="utf-8"),
        Element("meta", name="viewport", content="width=device-width, initial-scale=1"),
        _tag("title", f"Your data: {who}"),
        _tag("style", _STYLE),
    ]
    html = Element("html", lang="en")
    html.extend([_around("head", head), _around("body", body)])
    return f"<!doctype html>\n{tostring(html, encoding='unicode', method='html')}\n"


class _Page:
    def __init__(self, zone: ZoneInfo) -> None:
        self._zone = zone

    def when(self, at: datetime | None) -> str:
        return f"{at.astimezone(self._zone):%A %-d %B %Y, %H:%M}" if at else ""

    def person(self, held: record.Record) -> list[Element]:
        facts = [("Name", ", ".join(held.names)), ("Telephone", ", ".join(held.numbers))]
        if contact := held.contact:
            facts += [("In the address book", f"Yes, as {contact.name}"), ("Note", contact.note)]
            facts += [("Blocked", "Your calls are not answered." * contact.blocked)]
            facts += [("PIN", "You have one. It is not stored in a form that can be read." * contact.has_pin)]
        for one in held.recognitions:
            facts += [("Recognised when you ring", f"As {one.name}, since {self.when(one.agreed_at)}")]
            facts += [
                ("You were asked", one.wording),
                ("How you agreed", _METHODS.get(one.method, one.method)),
            ]
            facts += [("PIN", "You chose one. It is not stored in a form that can be read." * one.has_pin)]
        return _section("Who you are", [_facts(facts)])

    def call(self, call: record.Call) -> list[Element]:
        inbound, consent = call.direction is Direction.INBOUND, call.consent
        title = f"You rang {call.line_number}" if inbound else f"You were rung from {call.line_number}"
        facts = [
            ("Your number", call.number or ""),
            ("Outcome", call.status.replace("_", " ").capitalize()),
            ("Length", f"{call.seconds // 60} min {call.seconds % 60} s" if call.seconds else ""),
            ("Purpose", call.objective or ""),
            *(("The assistant knew", fact) for fact in call.facts),
            ("Consent", _CONSENT[consent.status]),
            ("What you were told", consent.wording or ""),
            ("Your answer", _ANSWERS.get(consent.answer, "") if consent.method is not Method.NOTICE else ""),
            ("How it was given", _METHODS[consent.method] if consent.method else ""),
            ("Time of your answer", self.when(consent.at)),
            ("Withdrawn or erased", self.when(consent.withdrawn_at)),
            *((f"Your message{'' if m.confirmed else ' (not confirmed)'}", m.text) for m in call.messages),
            *_named((one.name, one.value) for one in call.details),
            *_named(call.result.items()),
            *(("Someone joined the call", self.when(one.connected_at)) for one in call.transfers),
            ("Summary", call.summary or ""),
        ]
        said = [
            (f"{one.at.astimezone(self._zone):%H:%M:%S} {one.speaker.capitalize()}", one.text)
            for one in call.transcript
        ]
        transcript = [_tag("h4", "What was said"), _facts(said)] if said else []
        return [_tag("h3", f"{self.when(call.started_at)}: {title}"), _facts(facts), *transcript]

    def booking(self, one: record.Booking) -> list[Element]:
        facts = [("For", one.service), ("Until", self.when(one.end)), ("Status", one.status.capitalize())]
        facts += [("Name", one.name), ("Reference", one.reference), *_named(one.fields.items())]
        return [_tag("h3", self.when(one.start)), _facts(facts)]

    def planned(self, one: record.PlannedCall) -> Element:
        return _facts([("Purpose", one.purpose), ("When", self.when(one.at)), *_named(one.details.items())])


def _named(values: Iterable[tuple[str, object]]) -> list[tuple[str, str]]:
    return [
        (
            name.replace("_", " ").capitalize(),
            ("Yes" if value else "No") if isinstance(value, bool) else str(value),
        )
        for name, value in values
        if value is not None
    ]


def _section(title: str, parts: list[Element]) -> list[Element]:
    return [_tag("h2", title), *parts] if parts else []


def _facts(facts: Iterable[tuple[str, str]]) -> Element:
    return _around(
        "table", [_around("tr", [_tag("th", name), _tag("td", text)]) for name, text in facts if text]
    )


def _tag(name: str, text: str) -> Element:
    element = Element(name, {"dir": "auto"} if name == "td" else {})
    element.text = text
    return element


def _around(name: str, children: Iterable[Element]) -> Element:
    element = Element(name)
    element.extend(children)
    element.tail = "\n"
    return element
