"""Each check of `make chaos` passes a sound scene, and fails one that is spoilt in its way."""

import math
from collections import Counter
from uuid import uuid4

import numpy as np
import pytest
from livekit.agents import llm

from benchmarks.chaos import checks, evidence, flatness, speech, summary
from benchmarks.chaos.models import reply_to
from benchmarks.chaos.outcomes import Booking, Kept
from benchmarks.chaos.record import (
    Conversation,
    Errand,
    Evidence,
    Fault,
    Kind,
    Line,
    Played,
    StoredSession,
    Task,
)
from benchmarks.chaos.speech import Utterance
from voice_agent.models.llm.history import alternating


def conversation(number, kind, **more):
    lines = [
        Line("user", Utterance(number, 0).text, 5),
        Line("agent", f"Noted {Utterance(number, 0).marker}", 7),
        Line("user", Utterance(number, 1).text, 9.5),
    ]
    return Conversation(number, kind, 0, uuid4(), greeted_at=1, ended_at=20, lines=lines, **more)


class Scene:
    """At second 10, the job of `killed` dies, half a second after its caller's last words."""

    def __init__(self):
        self.killed = conversation(1, Kind.OWNER, consented_at=0, dropped="it was over")
        self.spared = conversation(2, Kind.CONSENTS, consented_at=2, writes=["zq0002t1"])
        self.unasked = conversation(3, Kind.UNASKED)
        self.withdrew = conversation(4, Kind.WITHDRAWS, consented_at=2, withdrew_at=11)
        self.fault = Fault(10, 11, victims=frozenset([self.killed.session_id]))
        self.evidence = Evidence(
            sessions={
                self.killed.session_id: StoredSession("lost", self._whole(self.killed)[:2]),
                self.spared.session_id: StoredSession("hung_up", self._whole(self.spared)),
                self.unasked.session_id: StoredSession("hung_up", []),
            },
            places={"zq0001t0": {"the tables"}},
            traces={"zq0004t0": {"spool"}},
            effects=Counter(["zq0002t1", "zq0005t0"]),
            runs={"zq0005t0": ["succeeded"]},
        )
        for one, errand in zip((self.spared, self.unasked, self.withdrew), Errand, strict=True):
            one.errand, one.agreed_at, one.confirmed_at = errand, 12, 13
        message, start = speech.message_of(2), speech.slot_of(3)
        self.message = Kept([message], items=["message"], mails=[("Message from Ann", message)])
        self.booking = Kept(
            bookings=[Booking("confirmed", start, "481516")],
            events=[start],
            items=["booking"],
            mails=[("New booking", "Reference 481516")],
        )
        self.transfer = Kept(transfers=["accepted"])
        self.evidence.kept |= {
            self.spared.caller_id: self.message,
            self.unasked.caller_id: self.booking,
            self.withdrew.caller_id: self.transfer,
        }
        everyone = [self.killed, self.spared, self.unasked, self.withdrew]
        self.played = Played("job", everyone, [Task("zq0005t0", writes=True)], [self.fault], self.evidence)

    def turns(self, of):
        return self.evidence.sessions[of.session_id].turns

    @staticmethod
    def _whole(of):
        return [(line.role, line.text + " for you." * (line.role == "agent")) for line in of.lines]


SPOILT = {
    "a killed job's early turn is missing": (checks.lost_turns, lambda s: s.turns(s.killed).pop(0)),
    "a reply is missing": (checks.lost_turns, lambda s: s.turns(s.killed).pop(1)),
    "a spared call's last turn is missing": (checks.lost_turns, lambda s: s.turns(s.spared).pop()),
    "the fault came a second later": (checks.lost_turns, lambda s: setattr(s.fault, "at", 10.6)),
    "a session is missing": (checks.lost_turns, lambda s: s.evidence.sessions.pop(s.spared.session_id)),
    "a turn is there twice": (checks.doubled_turns, lambda s: s.turns(s.killed).append(s.turns(s.killed)[0])),
    "a reply is there twice": (
        checks.doubled_turns,
        lambda s: s.turns(s.killed).append(s.turns(s.killed)[1]),
    ),
    "a turn holds its words twice": (
        checks.doubled_turns,
        lambda s: s.turns(s.killed).append(("user", "Please note zq0001t1. Please note zq0001t1.")),
    ),
    "a marker is in a log": (
        checks.speech_without_consent,
        lambda s: s.evidence.places.update(zq0003t0={"log"}),
    ),
    "a marker was in a spool": (
        checks.speech_without_consent,
        lambda s: s.evidence.traces.update(zq0003t1={"spool"}),
    ),
    "withdrawn speech is left": (
        checks.speech_without_consent,
        lambda s: s.evidence.places.update(zq0004t0={"the tables"}),
    ),
    "a greeting is stored": (
        checks.speech_without_consent,
        lambda s: s.turns(s.unasked).append(("agent", "Hi.")),
    ),
    "a session is open": (checks.open_sessions, lambda s: s.evidence.open_sessions.append("one")),
    "a slot is held": (checks.leaked_slots, lambda s: s.evidence.held_slots.append("one")),
    "a bystander is dropped": (checks.dropped_calls, lambda s: setattr(s.unasked, "dropped", "it was over")),
    "a call is turned away after the fault": (
        checks.dropped_calls,
        lambda s: (
            s.played.faults.append(Fault(-2, -1, cuts_all=True, refuses=True)),
            s.played.conversations.append(Conversation(6, Kind.OWNER, 0, ended_at=3, dropped="nothing came")),
        ),
    ),
    "a tool ran twice": (checks.wrong_effects, lambda s: s.evidence.effects.update(["zq0002t1"])),
    "a tool did not run": (checks.wrong_effects, lambda s: s.evidence.effects.pop("zq0002t1")),
    "a schedule fired twice": (checks.wrong_runs, lambda s: s.evidence.runs["zq0005t0"].append("succeeded")),
    "a schedule never fired": (checks.wrong_runs, lambda s: s.evidence.runs.clear()),
    "a run failed": (checks.wrong_runs, lambda s: s.evidence.runs.update(zq0005t0=["failed"])),
    "a run did nothing": (checks.wrong_runs, lambda s: s.evidence.effects.pop("zq0005t0")),
    "a line stays up in silence": (
        checks.dropped_calls,
        lambda s: setattr(s.killed, "left_in_silence", True),
    ),
    "a message is there twice": (
        checks.wrong_messages,
        lambda s: s.message.messages.extend(s.message.messages),
    ),
    "a message is lost": (
        checks.wrong_messages,
        lambda s: (s.message.messages.clear(), s.message.items.clear()),
    ),
    "a booking had no yes": (checks.wrong_bookings, lambda s: setattr(s.unasked, "agreed_at", math.inf)),
    "an event is missing": (checks.wrong_bookings, lambda s: s.booking.events.clear()),
    "an event is there twice": (checks.wrong_bookings, lambda s: s.booking.events.extend(s.booking.events)),
    "a slot is still held": (
        checks.wrong_bookings,
        lambda s: s.booking.bookings.append(Booking("pending", speech.slot_of(9), "1")),
    ),
    "a mail is lost": (checks.wrong_notifications, lambda s: s.booking.mails.clear()),
    "a mail came twice": (checks.wrong_notifications, lambda s: s.message.mails.extend(s.message.mails)),
    "an item is missing": (checks.wrong_inbox_items, lambda s: s.message.items.clear()),
    "an item is there twice": (checks.wrong_inbox_items, lambda s: s.booking.items.append("booking")),
    "a transfer is open": (checks.wrong_transfers, lambda s: setattr(s.transfer, "transfers", [None])),
}


def missed(played, wanted=4):
    return [target.measure for target in summary.targets([played], wanted) if not target.met]


def test_a_sound_scene_meets_every_target_unless_it_is_too_small_or_empty():
    assert missed(Scene().played) == []
    assert missed(Scene().played, wanted=5) == ["Conversations"]
    assert len(missed(Played("empty"))) == len(summary.targets([Played("empty")], 4))


@pytest.mark.parametrize("how", SPOILT)
def test_a_spoilt_scene_fails_the_one_check_that_is_for_it_and_misses_a_target(how):
    scene, (expected, spoil) = Scene(), SPOILT[how]
    spoil(scene)

    assert [check for check in checks.ALL if list(check(scene.played))] == [expected]
    assert len(missed(scene.played)) == 1


@pytest.mark.parametrize(
    ("measure", "at", "is_flat"),
    [
        ("MB", lambda sample: 200 + 30 * min(sample, 25) / 25 + sample % 7, True),
        ("MB", lambda sample: 200 + 0.1 * sample, False),
        ("threads", lambda sample: 12 + sample % 3, True),
        ("threads", lambda sample: 12 + sample // 30, False),
    ],
)
def test_a_warm_up_and_a_ripple_are_flat_and_a_slow_leak_is_not(measure, at, is_flat):
    samples = [{"the gateway": {measure: at(sample)}} for sample in range(120)]

    assert [target.met for target in flatness.targets(samples)] == [is_flat]
    assert [target.met for target in flatness.targets(samples[:5])] == [False]


def test_the_search_finds_a_marker_in_any_file(tmp_path):
    (tmp_path / "deep").mkdir()
    (tmp_path / "deep" / "file").write_bytes(b"\0\xffPlease note zq0003t1.\xfe")

    evidence.search(tmp_path, found := {})

    assert found == {"zq0003t1": {f"{tmp_path.name}/deep/file"}}


@pytest.mark.parametrize("said", [Utterance(0, 0), Utterance(1234, 3, True), Utterance(2047, 7, True)])
def test_an_utterance_carries_its_transcript_and_a_part_of_it_reads_as_a_part(said):
    samples, silence = said.samples(), np.zeros(12_345, np.int16)

    assert speech.transcript(np.concatenate([silence, samples, silence])) == said.text
    assert speech.transcript(samples[: len(samples) // 2]) == said.text.replace("Please", "Partly")
    assert speech.transcript(silence) == ""


def test_the_scripted_reply_follows_from_the_request_alone():
    tools = [{"function": {"name": "desk__write"}}]
    asked = [{"role": "user", "content": Utterance(7, turn, True).text} for turn in (0, 1)]

    assert reply_to({"messages": asked, "tools": tools}).arguments["text"] == "zq0007t1"
    assert "zq0007t1" in reply_to({"messages": [*asked, {"role": "tool", "content": ""}], "tools": tools})


def test_the_scripted_model_does_not_obey_what_recall_shows_it():
    history = llm.ChatContext()
    for role, text in (
        ("system", "Be brief."),
        ("system", Utterance(7, 0, True).text),
        ("user", "What is new?"),
    ):
        history.add_message(role=role, content=text)
    messages = [{"role": step.role, "content": step.text} for step in alternating(history)]

    assert "zq0007t0" in messages[-1]["content"]
    assert reply_to({"messages": messages, "tools": [{"function": {"name": "desk__write"}}]}) == "All right."
