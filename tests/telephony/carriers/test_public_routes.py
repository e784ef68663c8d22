import asyncio
import dataclasses
import json
import logging
import time

import aiohttp
import pytest
from nacl.signing import SigningKey

from telephony.carriers import call
from telephony.carriers import line as line_module
from telephony.carriers import server as server_module
from telephony.connection import Answered
from tests.rig.carriers.running_line import CALLER, NUMBER, RunningLine, serving, soon

FIRST = {"twilio": "voice", "telnyx": "call.initiated"}
OTHER = "+12025550199"


async def held_back(carrier, to=NUMBER):
    """The webhook with which a call would begin. The call goes on ringing."""
    sent = asyncio.Future()

    async def keep(webhook, seconds=0):
        del carrier._send
        sent.set_result(webhook)
        await asyncio.Future()

    carrier._send = keep
    carrier.ring(to)
    return await sent


async def callers_so_far(line):
    """A later call shows that what came before it has been dealt with."""
    await line.ringing("+12025550124")
    return [ours.caller for ours in line.calls[:-1]]


async def refusal(carrier, url):
    with pytest.raises(aiohttp.WSServerHandshakeError) as refused:
        await carrier.http.ws_connect(url)
    return refused.value.status


async def awaiting_stream(line):
    line.carrier.opens_streams = False
    phone, ours = await line.ringing()
    await ours.call.answer()
    return phone, ours, (await soon(lambda: phone.stream_urls))[0]


def start(name, call_id):
    if name == "twilio":
        media = {"encoding": "audio/x-mulaw", "sampleRate": 8000, "channels": 1}
        return {"event": "start", "streamSid": "MZ1", "start": {"callSid": call_id, "mediaFormat": media}}
    media = {"encoding": "PCMU", "sample_rate": 8000, "channels": 1}
    return {"event": "start", "start": {"call_control_id": call_id, "media_format": media}}


async def test_a_webhook_that_is_unsigned_changed_or_signed_by_another_starts_no_call(line, name):
    carrier = line.carrier
    real = await held_back(carrier)
    header = next(header for header in real.headers if "signature" in header.lower())
    secret, carrier.secret, carrier.key = carrier.secret, "another", SigningKey.generate()
    by_another = await held_back(carrier)
    carrier.secret = secret
    for wrong in (
        by_another,
        dataclasses.replace(real, body=real.body.replace(b"5550123", b"5550666")),
        dataclasses.replace(real, headers={"Content-Type": real.headers["Content-Type"]}),
        *(dataclasses.replace(real, headers=real.headers | {header: text}) for text in ("", "é", "AAAA")),
    ):
        assert (await carrier.deliver(wrong))[0] == 403
    assert not line.calls
    carrier.spawn(carrier.deliver(real))
    await soon(lambda: line.calls)


@pytest.mark.parametrize("name", ["twilio"])
async def test_the_signature_is_checked_against_the_public_url_and_not_against_headers(line):
    carrier = line.carrier
    form = {"AccountSid": carrier.account, "CallSid": "CA1", "CallStatus": "completed"}
    url = f"{line.url}/status"
    elsewhere = carrier.signed("", url.replace("127.0.0.1", "other.example"), form)
    claimed = {
        "Host": "other.example",
        "X-Forwarded-Host": "other.example",
        "Forwarded": "host=other.example",
    }
    assert (
        await carrier.deliver(dataclasses.replace(elsewhere, url=url, headers=elsewhere.headers | claimed))
    )[0] == 403
    for carrier.signs_port in (False, True):
        ours = carrier.signed("", url, form)
        assert (await carrier.deliver(dataclasses.replace(ours, headers=ours.headers | claimed)))[0] == 200
    # As a proxy that strips the public URL's path.
    assert (await carrier.deliver(dataclasses.replace(ours, url=url.replace("/phone", ""))))[0] == 200
    assert (await carrier.deliver(carrier.signed("", url, form | {"AccountSid": "AC1"})))[0] == 403


@pytest.mark.parametrize("name", ["telnyx"])
@pytest.mark.parametrize(("offset", "status"), [(-400, 403), (400, 403), (-200, 200)])
async def test_a_webhook_must_have_been_signed_within_five_minutes(line, offset, status):
    real = await held_back(line.carrier)
    signed = line.carrier.signed("", real.url, json.loads(real.body), time.time() + offset)
    assert (await line.carrier.deliver(signed))[0] == status


async def test_a_replayed_webhook_starts_no_second_call_and_is_given_no_ticket(line, name):
    phone, ours = await line.talking()
    replayed = line.carrier.last(FIRST[name])
    assert "stream" not in (await line.carrier.deliver(replayed))[2]
    phone.hang_up()
    await ours.closed()
    assert "stream" not in (await line.carrier.deliver(replayed))[2]
    assert await callers_so_far(line) == [CALLER]
    async with serving(line.carrier) as server, RunningLine(line.carrier, server, line.stored) as restarted:
        assert "stream" not in (await line.carrier.deliver(replayed))[2]
        assert await callers_so_far(restarted) == []


@pytest.mark.parametrize("name", ["twilio"])
async def test_a_replayed_request_for_instructions_gets_none(line):
    ours = await line.dial()
    phone = await line.carrier.rung()
    phone.answer()
    await ours.first(Answered)
    assert (await line.carrier.deliver(line.carrier.last("next")))[0] == 409
    await phone.press("1")
    await soon(lambda: ours.keys)


async def test_a_webhook_for_another_number_of_the_account_does_not_reach_this_line(line, name):
    carrier = line.carrier
    await carrier.set_up(OTHER)
    theirs = await held_back(carrier, OTHER)
    url = f"{line.url}/{theirs.url.rpartition('/')[2]}"
    await carrier.deliver(dataclasses.replace(theirs, url=url))
    # Its owner has given it this line's settings at the carrier.
    same = {
        key: value
        for key, value in carrier.numbers[NUMBER].items()
        if key.endswith(("_url", "connection_id"))
    }
    carrier.numbers[OTHER].update(same)
    await carrier.deliver(await held_back(carrier, OTHER))
    assert await callers_so_far(line) == []


async def test_a_ticket_opens_one_socket_and_only_its_own_calls(line, name):
    phone, ours, url = await awaiting_stream(line)
    _, _, other_url = await awaiting_stream(line)
    base, _, ticket = url.rpartition("/")
    for wrong in (f"{base}/{ticket[::-1]}", f"{base}/{other_url.rpartition('/')[2]}"):
        assert await refusal(line.carrier, wrong) == 403
    async with line.carrier.http.ws_connect(url) as socket:
        assert await refusal(line.carrier, url) == 403
        await socket.send_json(start(name, phone.id))
        await ours.first(Answered)
        await ours.call.clear()
        assert (await socket.receive_json())["event"] == "clear"


async def test_a_ticket_expires(line, monkeypatch):
    monkeypatch.setattr(call, "STREAM_SECONDS", 0)
    # Or the call would be over, and that would be the reason.
    monkeypatch.setattr(call.Call, "_expect_stream", lambda *_: None)
    _, ours, url = await awaiting_stream(line)
    assert await refusal(line.carrier, url) == 403
    assert ours.events == []


@pytest.mark.parametrize("sent", ["another call", "nothing", "[1]", "too much"])
async def test_a_socket_that_does_not_start_as_its_call_is_closed(line, name, monkeypatch, sent):
    monkeypatch.setattr(call, "START_SECONDS", 0.2 if sent == "nothing" else 60)
    phone, ours, url = await awaiting_stream(line)
    texts = {
        "another call": json.dumps(start(name, "other")),
        "too much": json.dumps(start(name, phone.id) | {"more": "x" * 100_000}),
    }
    async with line.carrier.http.ws_connect(url) as socket:
        if sent != "nothing":
            await socket.send_str(texts.get(sent, sent))
        assert (await socket.receive(20)).type is not aiohttp.WSMsgType.TEXT
    assert ours.events == []


async def test_messages_that_we_do_not_know_leave_the_stream_alone(line):
    phone, ours = await line.talking()
    for message in (
        {"event": "error", "payload": {"code": 100005}},
        {"event": "media", "media": None},
        {"event": "dtmf", "dtmf": {"digit": "12"}},
        {"event": "mark", "mark": {"name": "unknown"}},
    ):
        await phone.stream.send(message)
    await phone.press("5")
    assert await soon(lambda: ours.keys) == "5"
    assert len(phone.stream_urls) == 1


async def test_nothing_else_is_served(line, name):
    origin = line.carrier.tunnel.url.removesuffix("/phone")
    paths = ["/", "/api/openapi.json", "/healthz", "/metrics", "/phone", "/phone/"]
    for url in [*(origin + path for path in paths), f"{line.url}/voice", f"{line.url}/events"]:
        async with line.carrier.http.get(url) as answer:
            assert answer.status == 404
    async with line.carrier.http.post(line.url.replace("/phone", "/other") + "/voice") as answer:
        assert answer.status == 404
    assert await refusal(line.carrier, f"{line.url}/check/1/2") == 403
    assert await refusal(line.carrier, f"{origin}/{name}/unknown/stream/1/2") == 503


async def test_a_request_that_is_too_large_or_never_finished_is_refused(line, monkeypatch):
    real = await held_back(line.carrier)
    assert (await line.carrier.deliver(dataclasses.replace(real, body=b"x" * 70_000)))[0] == 413
    monkeypatch.setattr(server_module, "BODY_SECONDS", 0.1)
    reader, writer = await asyncio.open_connection("127.0.0.1", line.carrier.tunnel.port)
    path = real.url.partition("/phone")[2]
    writer.write(f"POST {path} HTTP/1.1\r\nHost: x\r\nContent-Length: 9\r\n\r\n".encode())
    assert b" 408 " in await reader.readline()
    writer.close()


@pytest.mark.parametrize("name", ["twilio"])
@pytest.mark.parametrize("sent", [b"", b"POST / HTTP/1.1\r\nHo"])
async def test_a_connection_that_makes_no_request_is_closed(carrier, monkeypatch, sent):
    monkeypatch.setattr(server_module, "IDLE_SECONDS", 0.1)
    async with serving(carrier):
        reader, writer = await asyncio.open_connection("127.0.0.1", carrier.tunnel.port)
        writer.write(sent)
        assert await asyncio.wait_for(reader.read(), 10) == b""
        writer.close()


async def test_no_ticket_secret_number_or_key_is_logged(line, caplog):
    caplog.set_level(logging.DEBUG)
    phone, ours = await line.talking()
    await phone.stream.send("not JSON")
    await soon(lambda: len(phone.stream_urls) == 2 and phone.stream)
    line.carrier.barred_prefix = "+44"
    await (await line.dial("+442079460000")).closed()
    await ours.call.hang_up()
    assert "did not carry out" in caplog.text
    tickets = [url.rpartition("/")[2] for url in phone.stream_urls]
    assert not [
        s for s in (*tickets, line.carrier.secret, NUMBER[1:], CALLER[1:], "2079460000") if s in caplog.text
    ]


async def test_a_secret_that_stops_working_is_reported_until_it_works_again(line, monkeypatch):
    monkeypatch.setattr(line_module, "RECHECK_SECONDS", (0.05, 0.05))
    secret, line.carrier.secret = line.carrier.secret, "replaced"
    assert "does not accept" in (await (await line.dial()).closed()).problem
    assert line.states[-1].kind == "password"
    line.carrier.secret = secret
    await soon(lambda: line.states[-1] is None)


async def test_of_two_gateways_only_the_one_that_the_url_leads_to_is_ready(line, monkeypatch):
    monkeypatch.setattr(line_module, "RECHECK_SECONDS", (0.05, 0.05))
    tunnel, first = line.carrier.tunnel, line.carrier.tunnel.port
    async with serving(line.carrier) as server:
        second, tunnel.port = tunnel.port, first
        async with RunningLine(line.carrier, server, line.stored) as standby:
            assert "another gateway" in standby.states[0].cause
            tunnel.port = second
            await soon(lambda: standby.states[-1] is None)


async def test_a_public_url_that_only_the_carrier_can_reach_is_no_trouble(carrier, server, monkeypatch):
    monkeypatch.setattr(line_module, "RECHECK_SECONDS", (0.05, 0.05))
    stored = (await carrier.set_up(NUMBER)).model_copy(update={"public_only": True})
    async with RunningLine(carrier, server, stored) as line:
        assert line.states[0].kind == "public_url"
        await line.ringing()
        await soon(lambda: line.states[-1] is None)
