"""The carriers' own SDKs work with the stand-ins, and the stand-ins refuse what the carriers would."""

import asyncio

import pytest
from twilio.base.exceptions import TwilioRestException
from twilio.rest import Client

from telephony.carriers.account import ApiError
from tests.rig.carriers.running_line import NUMBER, TARGET, soon

pytestmark = pytest.mark.slow


def twilio_client(carrier, secret):
    client = Client(carrier.account, secret, environment={"unused": ""})
    client.api.base_url = carrier.api_url
    return client


@pytest.mark.parametrize("name", ["twilio"])
async def test_twilios_client_works_with_the_stand_in(carrier):
    def use():
        client = twilio_client(carrier, carrier.secret)
        assert client.api.account.fetch().type == "Full"
        (number,) = client.incoming_phone_numbers.list(phone_number=NUMBER)
        assert number.update(voice_url=url).voice_url == url
        made = client.calls.create(
            TARGET, NUMBER, url=url, timeout=9, time_limit=60, status_callback_event=["ringing", "completed"]
        )
        assert made.fetch().status == "ringing"
        assert client.calls.list(parent_call_sid=made.sid) == []
        assert made.update(status="canceled").status == "canceled"
        with pytest.raises(TwilioRestException) as ended:
            made.update(status="completed")
        with pytest.raises(TwilioRestException) as wrong:
            twilio_client(carrier, "wrong").api.account.fetch()
        assert (ended.value.code, wrong.value.code) == (21220, 20003)

    url = carrier.tunnel.url
    carrier.add_number(NUMBER)
    await asyncio.to_thread(use)


@pytest.mark.parametrize("name", ["telnyx"])
async def test_telnyxs_client_works_with_the_stand_in(carrier):
    import telnyx

    carrier.add_number(NUMBER)
    options = {"base_url": carrier.api_url, "max_retries": 0, "_strict_response_validation": True}
    async with telnyx.AsyncTelnyx(api_key=carrier.secret, **options) as client:
        (number,) = (await client.phone_numbers.list(filter={"phone_number": NUMBER[1:]})).data
        profile = await client.outbound_voice_profiles.create(name="out", whitelisted_destinations=["US"])
        application = await client.call_control_applications.create(
            application_name="line",
            webhook_event_url=carrier.tunnel.url,
            webhook_api_version="2",
            outbound={"outbound_voice_profile_id": profile.data.id},
        )
        found = await client.call_control_applications.list(filter={"application_name": {"contains": "lin"}})
        assert found.data == [application.data]
        updated = await client.phone_numbers.update(number.id, connection_id=application.data.id)
        assert updated.data.connection_name == "line"
        made = (await client.calls.dial(connection_id=application.data.id, from_=NUMBER, to=TARGET)).data
        (phone := await carrier.rung()).answer()
        await client.calls.actions.send_dtmf(made.call_control_id, digits="1#")
        await client.calls.actions.hangup(made.call_control_id)
        assert (phone.keys, phone.state) == ("1#", "ended")
        assert (await client.calls.retrieve_status(made.call_control_id)).data.end_time
        with pytest.raises(telnyx.UnprocessableEntityError):
            await client.calls.actions.hangup(made.call_control_id)
        with pytest.raises(telnyx.AuthenticationError):
            await client.with_options(api_key="wrong").phone_numbers.list()


@pytest.mark.parametrize("name", ["telnyx"])
async def test_telnyxs_library_accepts_the_stand_ins_signatures_and_events(line):
    from telnyx import types
    from telnyx.lib.webhook_verification import WebhookVerificationError, verify_webhook_signature

    phone, _ = await line.talking()
    phone.hang_up()
    await soon(lambda: line.carrier.last("call.hangup"))
    for kind in ("initiated", "answered", "hangup"):
        webhook = line.carrier.last(f"call.{kind}")
        verify_webhook_signature(webhook.body, webhook.headers, line.carrier.public_key)
        data = getattr(types, f"Call{kind.title()}WebhookEvent").model_validate_json(webhook.body).data
        assert (data.payload.call_control_id, data.payload.model_extra) == (phone.id, {})
    with pytest.raises(WebhookVerificationError):
        verify_webhook_signature(webhook.body + b" ", webhook.headers, line.carrier.public_key)


@pytest.mark.parametrize(
    ("name", "wrong"),
    [
        ("twilio", {"TimeLimitSeconds": "60"}),
        ("twilio", {"Timeout": "7.5"}),
        ("telnyx", {"time_limit": 60}),
        ("telnyx", {"timeout_secs": "30"}),
        ("telnyx", {"stream_codec": "pcmu"}),
    ],
)
async def test_a_parameter_that_the_sdk_does_not_have_is_a_fault(line, name, wrong):
    if name == "twilio":
        path, content = "/Calls", {"data": {"To": TARGET, "From": NUMBER, "Url": line.url} | wrong}
    else:
        path = "/calls"
        content = {
            "json": {"to": TARGET, "from": NUMBER, "connection_id": line.stored.application_id} | wrong
        }
    with pytest.raises(ApiError):
        await line.connection.account.request("POST", path, **content)
    assert line.carrier.faults.pop()
    assert not line.carrier.phones
