"""What PBXs and carriers send and baresip does not, written out by hand and sent through Kamailio."""

import asyncio
import re
import struct

import numpy as np
import pytest

from telephony.connection import Answered, Closed, Held, Ringing
from telephony.registration.codecs import Decoder, Encoder
from telephony.registration.process import Timing
from tests.rig.registered import seconds_of, tone
from tests.rig.sip_script import ScriptedPhone
from tests.rig.waiting import eventually

pytestmark = pytest.mark.slow
ANN = "+12025550100"
SILENCE = b"\xff" * 160


@pytest.fixture
async def phone(registrar):
    async with ScriptedPhone(registrar, ANN) as phone:
        await phone.register()
        yield phone


async def answered(line, phone, *headers, offer=None, sender=None):
    phone.begin("agent", sender)
    phone.send("INVITE", offer or phone.media.description(), *headers)
    await (call := await line.incoming()).call.answer()
    response = await phone.response()
    phone.send("ACK")
    await call.until(Answered)
    return call, response


async def reinvite(phone, offer, answer=""):
    response = await phone.ask("INVITE", offer)
    if response.code == 200:
        phone.send("ACK", answer)
    return response


def heard_at(port, codec="PCMU"):
    kind, decoder = {"PCMU": 0, "PCMA": 8, "G722": 9}[codec], Decoder(codec)
    pcm = b"".join(decoder.decode(data[12:]) for data in port.received if data[1] & 0x7F == kind)
    return np.frombuffer(pcm, "<i2")


def say(port, to, hertz, sequences, codec="PCMU", kind=0):
    encoder = Encoder(codec)
    payloads = {
        n: encoder.encode(tone(hertz, 0.02).tobytes()) for n in range(min(sequences), max(sequences) + 1)
    }
    for sequence in sequences:
        port.send_rtp(to, sequence, payloads[sequence], kind)


async def test_a_call_moves_to_another_address_and_codec(line, phone):
    call, first = await answered(line, phone)
    other = await phone.port("127.0.0.2")
    second = await reinvite(phone, other.description("8 101"))
    # One that was still on its way.
    phone.media.send_rtp(first.media_address, 900, SILENCE)
    await call.is_heard(1000, lambda: heard_at(other, "PCMA"), 16000)
    say(other, second.media_address, 500, range(20), "PCMA", 8)
    await eventually(lambda: seconds_of(500, call.heard()) > 0.3, 10)

    third = await reinvite(phone, other.description("8 101"))
    origins = [re.search(r"o=- (\d+) (\d+)", answer.body).groups() for answer in (first, second, third)]
    assert origins == [(origins[0][0], version) for version in "122"]


@pytest.mark.parametrize(
    ("attribute", "host"), [("a=sendonly", None), ("a=inactive", None), ("a=sendrecv", "0.0.0.0")]
)
async def test_each_form_of_hold_is_one_and_an_invite_without_an_offer_ends_it(line, phone, attribute, host):
    call, _ = await answered(line, phone)
    await reinvite(phone, phone.media.description("0 101", attribute, host=host))
    assert await call.until(Held) == Held(True)
    offer = await reinvite(phone, "", answer=phone.media.description())
    assert "a=sendrecv" in offer.body
    await call.is_heard(1000, lambda: heard_at(phone.media), 16000)
    assert call.all(Held) == [Held(True), Held(False)]


async def test_a_call_may_begin_without_an_offer_and_its_answer_is_repeated_until_acknowledged(line, phone):
    phone.begin("agent")
    phone.send("INVITE")
    await (call := await line.incoming()).call.answer()
    assert " RTP/AVP 9 8 0 101" in (await phone.response()).body
    await eventually(lambda: sum(b"RTP/AVP" in data for data in phone.sip.received) > 1, 10)
    phone.send("ACK", phone.media.description("9"))
    await call.until(Answered)
    await eventually(lambda: len(phone.media.received) > 5, 10)
    assert heard_at(phone.media, "G722")[-320:].std() < 10


async def test_video_is_declined_and_an_offer_of_fax_leaves_the_call_as_it_was(line, phone):
    offer = phone.media.description() + "m=video 5004 RTP/AVP 96\r\nc=IN IP4 127.0.0.9\r\na=inactive"
    parts = "--b\r\nContent-Type: application/isup\r\n\r\nx\r\n"
    parts += f"--b\r\nContent-Type: application/sdp\r\n\r\n{offer}\r\n--b--"
    call, answer = await answered(line, phone, "Content-Type: multipart/mixed;boundary=b", offer=parts)
    assert answer.body.endswith("m=video 0 RTP/AVP 96\r\n")
    head = phone.media.description().split("m=")[0]
    for unusable in (
        head + "m=image 5006 udptl t38\r\n",
        phone.media.description("18"),
        "m=\r\nc=\r\n",
        head,
    ):
        assert (await reinvite(phone, unusable)).code == 488
    await call.is_heard(1000, lambda: heard_at(phone.media), 16000)


@pytest.mark.parametrize("method", ["UPDATE", "INVITE"])
async def test_a_session_timer_that_is_left_to_us_is_refreshed(line, phone, method):
    headers = "Require: timer", "Session-Expires: 1;refresher=uas", f"Allow: ACK, BYE, {method}"
    call, answer = await answered(line, phone, *headers)
    assert answer["Session-Expires"] == "1;refresher=uas"
    refresh = await phone.request(method)
    phone.respond(refresh, 200, phone.media.description() if refresh.body else "")
    if refresh.body:
        acknowledged = f"CSeq: {refresh['CSeq'].split()[0]} ACK".encode()
        await eventually(lambda: any(acknowledged in data for data in phone.sip.received), 10)
    phone.respond(await phone.request(method), 481)
    assert "no longer knew" in (await call.until(Closed)).problem


async def test_a_session_that_the_caller_stops_refreshing_ends(line, phone):
    call, answer = await answered(line, phone, "Supported: timer", "Session-Expires: 1800")
    assert answer["Session-Expires"] == "1800;refresher=uac"
    assert (await phone.ask("UPDATE", "", "Supported: timer", "Session-Expires: 1")).code == 200
    phone.respond(await phone.request("BYE"), 200)
    assert "no longer knew" in (await call.until(Closed)).problem


async def test_keys_pass_in_sip_info_where_rtp_has_none(line, phone):
    call, _ = await answered(line, phone, offer=phone.media.description("0"))
    for kind, body in [
        ("dtmf-relay", "Signal=1\r\nDuration=160"),
        ("dtmf-relay", "Signal= 11"),
        ("dtmf", "*"),
    ]:
        assert (await phone.ask("INFO", body, f"Content-Type: application/{kind}")).code == 200
    await eventually(lambda: call.keys == "1#*", 10)
    pressing = asyncio.create_task(call.call.press("7"))
    phone.respond(info := await phone.request("INFO"), 200)
    await pressing
    assert info.body.startswith("Signal=7\r\n")


async def test_a_key_that_is_sent_both_ways_counts_once(line, phone):
    call, answer = await answered(line, phone)
    phone.media.send_rtp(answer.media_address, 1, struct.pack("!BBH", 5, 0x8A, 800), 101)
    for key in "56":
        await phone.ask("INFO", f"Signal={key}", "Content-Type: application/dtmf-relay")
    await eventually(lambda: "6" in call.keys, 10)
    assert call.keys == "56"


async def test_audio_keeps_its_length_though_packets_are_lost_and_overtaken(line, phone):
    call, answer = await answered(line, phone)
    say(phone.media, answer.media_address, 500, [0, 2, 1, 3, 3, *range(5, 20)])
    await eventually(lambda: len(call.heard()) > 19.5 * 320, 10)
    assert len(call.heard()) <= 20 * 320
    assert seconds_of(500, call.heard()) >= 0.34


async def test_audio_goes_back_to_where_it_comes_from_but_never_to_a_stranger(line, phone):
    call, answer = await answered(line, phone)
    stranger, translated = await phone.port("127.0.0.3"), await phone.port()
    say(stranger, answer.media_address, 700, range(20))
    say(translated, answer.media_address, 500, range(20))
    await call.is_heard(1000, lambda: heard_at(translated), 16000)
    assert seconds_of(500, call.heard()) > 0.3
    assert not seconds_of(700, call.heard())
    assert not stranger.received


async def test_a_call_whose_audio_never_comes_or_stops_is_ended_and_only_the_first_is_one_way(line_at, phone):
    async with line_at(timing=Timing(no_audio=1, one_way=0.5)) as line:
        for packets in (0, 5):
            call, answer = await answered(line, phone)
            for sequence in range(packets):
                phone.media.send_rtp(answer.media_address, sequence, SILENCE)
            phone.respond(await phone.request("BYE"), 200)
            assert "Audio stopped" in (await call.until(Closed)).problem
        assert [trouble and trouble.kind for trouble in line.audio] == ["one_way_audio", None]


async def test_early_media_is_no_answer_however_long_it_rings(line, phone):
    call = await line.dial(ANN)
    invite = await phone.request("INVITE")
    assert invite["To"].startswith("<sip:12025550100@")
    for _ in range(12):
        phone.respond(invite, 183, phone.media.description())
    await call.until(Ringing)
    await eventually(lambda: phone.media.received, 10)
    say(phone.media, invite.media_address, 400, range(20))
    sent = len(phone.media.received)
    await eventually(lambda: len(phone.media.received) > sent + 10, 10)
    assert call.events == [Ringing()]

    phone.respond(invite, 200)
    await call.until(Answered)
    say(phone.media, invite.media_address, 500, range(20, 40))
    await eventually(lambda: seconds_of(500, call.heard()) > 0.3, 10)
    assert not seconds_of(400, call.heard())


async def test_an_answer_that_crosses_our_cancel_is_hung_up(line, phone):
    call = await line.dial(ANN)
    phone.respond(invite := await phone.request("INVITE"), 180)
    await call.until(Ringing)
    await call.call.hang_up()
    await phone.request("CANCEL")
    phone.respond(invite, 200, phone.media.description())
    await phone.request("ACK")
    phone.respond(await phone.request("BYE"), 200)
    assert call.events == [Ringing(), Closed(487)]


async def test_nobody_else_can_make_the_line_dial(line, phone, registrar):
    call = await line.dial(ANN)
    elsewhere = f"<sip:19005550100@{registrar.address}>"
    phone.respond(await phone.request("INVITE"), 302, "", f"Contact: {elsewhere}")
    assert await call.until(Closed) == Closed(302)
    await answered(line, phone)
    assert (await phone.ask("REFER", "", f"Refer-To: {elsewhere}")).code == 403
    assert "INVITE sip:1900" not in registrar.log


async def test_a_transfer_is_done_only_if_the_other_side_takes_the_call(line, phone):
    call, _ = await answered(line, phone)
    for code, seconds in ((603, 20), (202, 1)):
        transferring = asyncio.create_task(call.call.transfer("201", seconds))
        phone.respond(await phone.request("REFER"), code)
        assert not await transferring
    transferring = asyncio.create_task(call.call.transfer("**610", 20))
    phone.respond(refer := await phone.request("REFER"), 202)
    assert refer["Refer-To"].startswith("<sip:**610@")
    await phone.ask("BYE")
    assert await transferring


async def test_a_caller_who_withholds_their_number_is_anonymous_though_the_network_names_them(line, phone):
    asserted = "P-Asserted-Identity: <tel:+12025550111>"
    assert (await answered(line, phone, asserted))[0].caller == "+12025550111"
    assert (await answered(line, phone, asserted, "Privacy: id"))[0].caller == "anonymous"
    assert (await answered(line, phone, sender="<tel:+12025550122>"))[0].caller == "+12025550122"


async def test_pings_are_answered_and_what_is_not_understood_is_refused(line, phone):
    for method, headers, code in [
        ("OPTIONS", [], 200),
        ("MESSAGE", [], 405),
        ("INVITE", ["Require: 100rel"], 420),
    ]:
        phone.begin("agent")
        assert (await phone.ask(method, "", *headers)).code == code
    assert line.calls.empty()
