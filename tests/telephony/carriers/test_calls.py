import asyncio

import numpy as np
import pytest

from telephony.carriers import call, twilio
from telephony.connection import Answered, Audio, Behind, Closed, Held, Ringing
from tests.rig.carriers.running_line import (
    CALLER,
    NUMBER,
    TARGET,
    RunningLine,
    seconds_of,
    serving,
    soon,
    tone,
)

# Audio is played in real time.
pytestmark = pytest.mark.slow
only_twilio = pytest.mark.parametrize("name", ["twilio"])
only_telnyx = pytest.mark.parametrize("name", ["telnyx"])
DIAL = {"twilio": "/Calls.json", "telnyx": "/v2/calls"}
ANSWERED = {"twilio": "answered", "telnyx": "call.answered"}
ENDED = {"twilio": "completed", "telnyx": "call.hangup"}
BEGUN = {"twilio": "ringing", "telnyx": "call.initiated"}


async def both_hear(phone, ours, hertz=400):
    await ours.first(Answered)
    # The carrier has a new stream before we do. What we play meanwhile waits for the next frame, and here none follows.
    await phone.say(tone(hertz + 500, 0.2))
    await soon(lambda: seconds_of(hertz + 500, ours.heard()))
    await ours.play(tone(hertz, 0.2))
    await soon(lambda: seconds_of(hertz, phone.heard()) == seconds_of(hertz + 500, ours.heard()) == 0.2)


async def test_a_call_in_rings_until_it_is_answered_and_then_carries_audio_both_ways(line):
    phone, ours = await line.ringing()
    assert (ours.caller, phone.state, ours.events) == (CALLER, "ringing", [])
    await ours.call.answer()
    await both_hear(phone, ours)
    phone.hang_up()
    assert await ours.closed() == Closed()
    assert ours.events[0] == Answered()


async def test_a_refused_caller_gets_a_busy_signal_and_is_never_answered(line):
    phone, ours = await line.ringing()
    await ours.call.hang_up()
    await ours.call.hang_up()
    await ours.call.answer()
    await phone.ended()
    assert (phone.code, phone.was_answered) == (486, False)


async def test_a_call_that_nobody_decides_on_is_refused_before_the_carrier_gives_up(line, monkeypatch):
    monkeypatch.setattr(call, "ANSWER_SECONDS", 0.2)
    phone = line.carrier.ring(NUMBER)
    await phone.ended()
    assert (phone.code, phone.was_answered) == (486, False)


async def test_a_caller_who_gives_up_while_it_rings_closes_the_call(line, monkeypatch):
    monkeypatch.setattr(call, "ANSWER_SECONDS", 60)
    phone, ours = await line.ringing()
    phone.hang_up()
    assert await ours.closed() == Closed()


async def test_a_withheld_number_is_anonymous(line):
    _, ours = await line.ringing(None)
    assert ours.caller == "anonymous"


async def test_calls_at_once_each_have_their_own_audio(line):
    calls = [await line.talking(f"+1202555012{n}") for n in range(3)]
    await asyncio.gather(*(both_hear(*pair, 400 + 100 * n) for n, pair in enumerate(calls)))
    calls[0][0].hang_up()
    await calls[0][1].closed()
    assert seconds_of(400, calls[1][0].heard()) == seconds_of(900, calls[1][1].heard()) == 0
    assert [phone.state for phone, _ in calls] == ["ended", "up", "up"]


async def test_hanging_up_lets_the_last_words_be_heard(line):
    phone, ours = await line.talking()
    await ours.play(tone(400, 0.3))
    await ours.call.hang_up()
    await phone.ended()
    assert seconds_of(400, phone.heard()) == 0.3


async def test_keys_pass_both_ways_and_the_call_goes_on(line):
    phone, ours = await line.talking()
    await phone.press("1100#")
    await soon(lambda: ours.keys == "1100#")
    for key in "42*#":
        await ours.call.press(key)
    await soon(lambda: phone.keys == "42*#" and phone.stream)
    await both_hear(phone, ours)
    assert len(phone.stream_urls) == {"twilio": 2, "telnyx": 1}[line.carrier.name]
    assert ours.of(Answered) == [Answered()]


@only_twilio
async def test_many_rounds_of_keys_do_not_count_as_failed_streams(line, monkeypatch):
    monkeypatch.setattr(twilio, "KEY_SECONDS", 0.01)
    phone, ours = await line.talking()
    for key in "123456":
        await ours.call.press(key)
        await soon(lambda key=key: phone.keys.endswith(key))
    await soon(lambda: phone.stream)
    assert (phone.keys, ours.of(Closed)) == ("123456", [])


@only_telnyx
async def test_keys_and_audio_that_arrive_out_of_order_are_put_in_order(line):
    phone, ours = await line.talking()
    phone.sends_audio = False
    frames = [phone.stream.media(np.full(160, level, np.int16)) for level in (1000, 2000, 3000, *[8000] * 5)]
    # The fourth is lost, and the second comes twice.
    for index in (1, 0, 2, 1, 4, 5, 6, 7):
        await phone.stream.send(frames[index])
    await phone.stream.key("2", "2030-01-01T00:00:00.200000Z")
    await phone.stream.key("1", "2030-01-01T00:00:00.100000Z")
    await soon(lambda: len(ours.keys) == 2)
    assert ours.keys == "12"
    assert [round(level / 1000) for level in ours.heard()[::160] if level] == [1, 2, 3, 8, 8, 8, 8]


@only_telnyx
async def test_a_call_in_a_law_is_understood(line):
    phone, ours = await line.ringing()
    phone.codec = "PCMA"
    await ours.call.answer()
    await ours.first(Answered)
    await phone.say(said := tone(450, 0.02))
    await soon(lambda: any(np.abs(frame - said).max() < 200 for frame in ours.heard().reshape(-1, 160)))


@only_telnyx
async def test_a_codec_that_we_cannot_read_ends_the_call_and_is_reported(line):
    phone, ours = await line.ringing()
    phone.codec, phone.sends_audio = "G722", False
    await ours.call.answer()
    assert "not G.711" in (await ours.closed()).problem
    await phone.ended()
    assert [trouble.kind for trouble in line.audio] == ["no_audio"]


@only_telnyx
async def test_hold_is_reported_and_a_late_webhook_does_not_undo_its_end(line):
    phone, ours = await line.talking()
    line.carrier.tell(phone, "call.hold")
    await ours.first(Held)
    line.carrier.tell(phone, "call.unhold")
    await soon(lambda: len(ours.of(Held)) == 2)
    await line.carrier.deliver(line.carrier.last("call.hold"))
    await both_hear(phone, ours)
    assert ours.of(Held) == [Held(True), Held(False)]


async def test_clearing_drops_what_has_not_been_heard_and_its_marks_count_for_nothing(line):
    phone, ours = await line.talking()
    await ours.play(tone(400, 20))
    await ours.first(Behind)
    await ours.call.clear()
    await both_hear(phone, ours, 600)
    assert seconds_of(400, phone.heard()) < 10
    assert len(ours.of(Behind)) < 20


async def test_marks_tell_how_far_behind_the_listener_is_and_pauses_make_it_up(line):
    phone, ours = await line.talking()
    await ours.play(tone(400, 0.02))
    await ours.first(Behind)
    await ours.play(tone(400, 1))
    await soon(lambda: len(ours.of(Behind)) == 3)
    assert ours.of(Behind)[-1].seconds >= 0.5
    await ours.play(np.zeros(160 * 10, np.int16))
    await both_hear(phone, ours, 600)
    assert phone.stream._played == 160 * (1 + 50 + 10)


async def test_a_call_out_rings_is_answered_and_has_a_time_limit_at_the_carrier(line):
    ours = await line.dial()
    phone = await line.carrier.rung()
    await ours.first(Ringing)
    assert (phone.number, phone.line, phone.time_limit, ours.of(Answered)) == (TARGET, NUMBER, 615, [])
    phone.answer()
    await both_hear(phone, ours)
    await ours.call.hang_up()
    assert phone.state == "ended"


@only_twilio
async def test_a_call_in_has_a_time_limit_at_the_carrier(line):
    phone, _ = await line.talking()
    await soon(lambda: phone.time_limit == 1815)


@pytest.mark.parametrize("code", [486, 603, 404, 503])
async def test_a_call_out_that_is_not_answered_closes_with_the_reason(line, code):
    ours = await line.dial()
    (await line.carrier.rung()).refuse(code)
    assert await ours.closed() == Closed(code)


async def test_a_call_out_stops_ringing_at_its_deadline(line):
    ours = await line.dial(ring_seconds=1)
    phone = await line.carrier.rung()
    assert await ours.closed() == Closed(408)
    await phone.ended()


async def test_hanging_up_before_the_carrier_has_confirmed_a_dial_stops_the_ringing(line):
    unsent = await line.dial()
    await unsent.call.hang_up()
    assert not line.carrier.phones
    ours = await line.dial()
    await asyncio.sleep(0)
    await ours.call.hang_up()
    assert (await line.carrier.rung()).state == "ended"


async def test_a_dial_whose_answer_is_lost_is_not_sent_again_and_still_connects(line, name):
    line.carrier.failures[DIAL[name]] = ["lost"]
    ours = await line.dial()
    phone = await line.carrier.rung()
    phone.answer()
    await both_hear(phone, ours)
    assert len(line.carrier.phones) == 1


async def test_a_dial_that_was_given_up_is_not_sent_again_and_is_stopped_if_it_rings(line, name, monkeypatch):
    monkeypatch.setattr(call, "WEBHOOK_SECONDS", 0.1)
    line.carrier.failures[DIAL[name]] = ["lost"]
    line.carrier.withheld = {"initiated", BEGUN[name]}
    ours = await line.dial()
    assert "not dialled again" in (await ours.closed()).problem
    await line.carrier.deliver(line.carrier.last(BEGUN[name]))
    await (await line.carrier.rung()).ended()
    assert len(line.carrier.phones) == 1


async def test_a_dial_that_the_carrier_refuses_says_why_without_the_number(line):
    line.carrier.barred_prefix = "+44"
    closed = await (await line.dial("+442079460000")).closed()
    assert "that country" in closed.problem
    assert "2079460000" not in closed.problem


async def test_a_dial_says_so_when_no_webhook_reaches_us(line):
    line.carrier.tunnel.port = None
    closed = await (await line.dial(ring_seconds=0.1)).closed()
    assert "public URL" in closed.problem


async def test_late_and_repeated_callbacks_change_nothing(line, name):
    carrier = line.carrier
    carrier.withheld = {BEGUN[name]}
    ours = await line.dial()
    phone = await carrier.rung()
    phone.answer()
    await ours.first(Answered)
    for kind in (BEGUN[name], ANSWERED[name]):
        await carrier.deliver(carrier.last(kind))
    await both_hear(phone, ours)
    phone.hang_up()
    await soon(lambda: carrier.last(ENDED[name]))
    for kind in (ENDED[name], ANSWERED[name], ENDED[name]):
        assert (await carrier.deliver(carrier.last(kind)))[0] == 200
    await ours.closed()
    assert [event for event in ours.events if not isinstance(event, Audio | Behind)] == [Answered(), Closed()]


async def test_a_call_whose_end_is_told_before_its_beginning_never_rings(line, name):
    first = {"twilio": "voice", "telnyx": "call.initiated"}[name]
    line.carrier.withheld = {first, ENDED[name]}
    phone = line.carrier.ring(NUMBER)
    await soon(lambda: line.carrier.last(first))
    phone.hang_up()
    await line.carrier.deliver(await soon(lambda: line.carrier.last(ENDED[name])))
    # So that it is not the carrier's API that gives it away.
    line.carrier.failures[phone.id + {"twilio": ".json", "telnyx": ""}[name]] = [500]
    await line.carrier.deliver(line.carrier.last(first))
    line.carrier.withheld = set()
    await line.talking("+12025550124")
    assert [ours.caller for ours in line.calls] == ["+12025550124"]


@pytest.mark.parametrize("target", [TARGET, "sip:desk@pbx.example.com;x=a&b"])
async def test_a_transfer_that_is_answered_leaves_the_two_talking_without_us(line, target):
    phone, ours = await line.talking()
    transfer = asyncio.create_task(ours.call.transfer(target, 20))
    desk = await line.carrier.rung()
    desk.answer()
    assert await transfer
    assert await ours.closed() == Closed()
    await ours.call.hang_up()
    await soon(lambda: not phone.stream)
    await line.__aexit__()
    assert (desk.number, desk.time_limit, phone.joined_to) == (target, 1815, desk)
    assert phone.state == desk.state == "up"


@pytest.mark.parametrize("busy", [True, False])
async def test_a_transfer_to_a_busy_or_silent_target_leaves_the_caller_with_us(line, busy):
    phone, ours = await line.talking()
    transfer = asyncio.create_task(ours.call.transfer(TARGET, 20 if busy else 1.5))
    desk = await line.carrier.rung()
    if busy:
        desk.refuse()
    assert not await transfer
    assert desk.state == "ended"
    await both_hear(phone, ours)
    again = asyncio.create_task(ours.call.transfer(TARGET, 20))
    (await line.carrier.rung()).answer()
    assert await again


async def test_a_caller_who_hangs_up_during_a_transfer_closes_the_call(line):
    phone, ours = await line.talking()
    transfer = asyncio.create_task(ours.call.transfer(TARGET, 60))
    await line.carrier.rung()
    phone.hang_up()
    assert not await transfer
    assert await ours.closed() == Closed()


@only_twilio
async def test_a_transfer_whose_callback_is_lost_is_not_cut_off(line):
    phone, ours = await line.talking()
    line.carrier.withheld = {"answered"}
    transfer = asyncio.create_task(ours.call.transfer(TARGET, 1.5))
    (await line.carrier.rung()).answer()
    assert await transfer
    assert phone.state == "up"


async def test_a_dropped_socket_is_replaced_and_what_was_said_meanwhile_is_heard(line, caplog):
    phone, ours = await line.talking()
    await soon(lambda: line.carrier.name == "telnyx" or phone.time_limit)
    line.carrier.tunnel.cut()
    while "was dropped" not in caplog.text:
        await asyncio.sleep(0)
    await ours.play(tone(300, 0.1))
    await soon(lambda: len(phone.stream_urls) == 2 and phone.stream)
    await both_hear(phone, ours)
    assert (seconds_of(300, phone.heard()), ours.of(Closed)) == (0.1, [])


async def test_a_call_whose_stream_cannot_connect_is_hung_up_and_reported(line, monkeypatch):
    monkeypatch.setattr(call, "STREAM_SECONDS", 0.5)
    line.carrier.tunnel.strips_upgrade = True
    phone, ours = await line.ringing()
    await ours.call.answer()
    assert "passes WebSockets" in (await ours.closed()).problem
    await phone.ended()
    assert [trouble.kind for trouble in line.audio] == ["no_audio"]


@pytest.mark.parametrize(
    ("fault", "words"), [(None, None), ("sends_audio", "sent none"), ("returns_marks", "did not confirm")]
)
async def test_one_way_audio_is_reported(line, monkeypatch, fault, words):
    monkeypatch.setattr(call, "TELLING_SECONDS", 0)
    phone, ours = await line.ringing()
    if fault:
        setattr(phone, fault, False)
    await ours.call.answer()
    await ours.first(Answered)
    await ours.play(tone(400, 1.2))
    await soon(lambda: seconds_of(400, phone.heard()) > 0.1)
    phone.hang_up()
    await ours.closed()
    (trouble,) = line.audio
    assert (trouble.kind == "one_way_audio" and words in trouble.cause) if fault else trouble is None


async def test_a_line_that_stops_hangs_up_its_calls_and_dials_no_more(line):
    talking, _ = await line.talking()
    ringing, _ = await line.ringing()
    await line.__aexit__()
    await asyncio.gather(talking.ended(), ringing.ended())
    assert ringing.code == 486
    assert (await (await line.dial()).closed()).problem
    assert len(line.carrier.phones) == 2


async def test_a_call_goes_on_while_a_newer_connection_takes_the_lines_calls(line, server):
    phone, ours = await line.talking()
    async with RunningLine(line.carrier, server, line.stored) as newer:
        await newer.talking()
        await ours.call.press("1")
        await soon(lambda: phone.keys and phone.stream)
        await both_hear(phone, ours)


@only_telnyx
async def test_a_gateway_hangs_up_a_call_that_it_has_lost_but_not_one_that_was_transferred(line):
    transferred, ours = await line.talking()
    transfer = asyncio.create_task(ours.call.transfer(TARGET, 20))
    (await line.carrier.rung()).answer()
    assert await transfer
    lost, _ = await line.talking()
    async with serving(line.carrier) as server, RunningLine(line.carrier, server, line.stored):
        for phone in (transferred, lost):
            line.carrier.tell(phone, "streaming.stopped")
        await lost.ended()
    assert transferred.state == "up"


@only_telnyx
async def test_a_stream_that_is_dropped_before_the_answer_is_replaced_after_it(line):
    line.carrier.withheld = {"call.answered"}
    ours = await line.dial()
    phone = await line.carrier.rung()
    phone.answer()
    await (await soon(lambda: phone.stream)).send("not JSON")
    await soon(lambda: not phone.stream)
    assert ours.of(Answered) == []
    await line.carrier.deliver(line.carrier.last("call.answered"))
    await both_hear(phone, ours)
