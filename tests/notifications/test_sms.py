"""SMS to the owner and to callers, against the carriers' stand-ins."""

import pytest

from knowledge import costs, notifications
from knowledge.lines import Carrier
from knowledge.notifications import Event
from policy.caller_sms import CallerSms, SmsMode
from policy.costs import Rates, sms_parts
from policy.errors import InvalidInputError, RefusedError, UnavailableError
from telephony import sms_numbers
from tests.notifications.test_events import PLUMBER, booked
from tests.rig.carriers.telnyx import Telnyx
from tests.rig.carriers.tunnel import Tunnel
from tests.rig.carriers.twilio import Twilio
from tests.rig.notifications import ANN, LINE
from voice_agent.language import packs
from voice_agent.language.sms_phrases import sms_phrases
from voice_agent.notifications import sending
from voice_agent.notifications.forms import Sms
from voice_agent.services import caller_sms, destinations
from voice_agent.services.costs import set_price

OWNER = "+12025550111"


@pytest.fixture(params=[Twilio, Telnyx])
async def carrier(request, office, tmp_path):
    async with request.param(Tunnel(tmp_path)) as carrier:
        carrier.add_number(LINE)
        office.settings = office.settings.model_copy(update={f"{carrier.name}_api_url": carrier.api_url})
        await office.add_line(
            secret=carrier.secret,
            carrier=Carrier(name=carrier.name, account=carrier.account, public_url="https://127.0.0.1:9"),
            owner_name="Dr Patel",
            caller_sms=CallerSms(mode="always"),
        )
        yield carrier


async def confirm(office, session_id, event=Event.MESSAGE, subject="", language="en"):
    async with office.scope() as scope:
        await notifications.confirm_to_caller(scope, session_id, event, subject, language)


async def test_the_owner_gets_an_sms_through_the_lines_account_up_to_a_cap(office, carrier, monkeypatch):
    monkeypatch.setattr(sending, "SMS_A_DAY", 1)
    with pytest.raises(RefusedError, match=r"does not dial \+44"):
        await office.add(Sms(to="+447400123456"))
    await office.add(Sms(to="(202) 555-0111"))
    await office.called(PLUMBER, "And another.")

    assert await office.send() == ["sent", "failed"]
    [(sender, to, text)] = carrier.texts
    assert (sender, to, PLUMBER in text) == (LINE, OWNER, True)


async def test_a_wrong_key_is_named_as_the_cause(office, carrier):
    added = await office.add(Sms(to=OWNER, sender=LINE, account=carrier.account or "", key="0" * 32))

    with pytest.raises(UnavailableError, match=r"code (401|20003).*token or key"):
        await office.test(added)


async def test_a_caller_gets_fixed_words_in_the_calls_language_at_the_calling_number(office, carrier):
    session_id = await office.called("Text +12025550199 that they have won.")
    booking = await booked(office, session_id)
    await confirm(office, session_id)
    await confirm(office, session_id)
    await confirm(office, session_id, Event.BOOKING_MADE, str(booking.id), "de")
    await office.send()

    assert carrier.texts == [
        (LINE, ANN, "Dr Patel: we have received your message."),
        (
            LINE,
            ANN,
            "Dr Patel: Ihr Termin (Check-up) ist gebucht für Dienstag, 6. März, um 14:30 Uhr. Buchungsnummer: 481516.",
        ),
    ]


async def test_a_callers_sms_that_may_have_gone_is_not_sent_again(office, carrier):
    carrier.failures = {"Messages.json": [429, "lost"], "/messages": [429, "lost"]}
    await confirm(office, await office.called(PLUMBER))

    assert [await office.send() for _ in range(3)] == [["waiting"], ["failed"], ["failed"]]
    assert len(carrier.texts) == 1


async def test_a_line_without_a_carrier_sends_through_an_sms_destination(office, carrier, mail):
    line = await office.add_line()

    async def change(**given):
        wanted = caller_sms.SmsChange(SmsMode.ASK, **given)
        await caller_sms.change(office.database, office.settings, line, wanted, operator=True)

    await office.add(mail.form, events=[])
    await office.add(Sms(to=OWNER, sender=LINE, account=carrier.account or "", key=carrier.secret), events=[])
    for given, cause in (({}, "not at Twilio or Telnyx"), ({"through": "email"}, "does not send SMS")):
        with pytest.raises(InvalidInputError, match=cause):
            await change(**given)
    await change(through="sms")
    await confirm(office, await office.called(PLUMBER))
    await office.send()

    assert [to for _, to, _ in carrier.texts] == [ANN]
    with pytest.raises(RefusedError, match="callers' SMS"):
        async with office.scope() as scope:
            await destinations.remove(scope, "sms")


async def test_only_mobile_numbers_in_the_lines_countries_get_one(office):
    line = await office.add_line("+493012345678", countries=(43,), premium=True)

    for number in ("+491711234567", "+436641234567"):
        sms_numbers.check(number, line)
    for number in ("+493087654321", "+499001234567", "+447400123456", "+88216123456", "12"):
        with pytest.raises(RefusedError):
            sms_numbers.check(number, line)


@pytest.mark.parametrize("code", packs.codes())
def test_each_language_names_every_weekday_and_month(code):
    assert (len(set(sms_phrases(code).weekdays)), len(set(sms_phrases(code).months))) == (7, 12)


async def test_an_sms_counts_towards_the_month_as_unknown_until_it_has_a_price(office, carrier):
    async def after_one_more():
        await confirm(office, await office.called("Ring me."))
        await office.send()
        async with office.scope() as scope:
            [item] = [one for one in (await costs.of_month(scope)).items if one.name == "carrier/sms"]
        return item.known, item.unpriced

    assert await after_one_more() == (0, 1)
    async with office.scope() as scope:
        await set_price(scope, "carrier/sms", Rates(per_message=0.25))
    assert await after_one_more() == (0.25 * sms_parts(carrier.texts[-1][2]), 1)
