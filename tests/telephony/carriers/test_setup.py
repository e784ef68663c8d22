import copy

import pytest

from policy.errors import InvalidInputError, RefusedError, UnavailableError
from telephony.carriers import setup
from tests.rig.carriers.running_line import NUMBER

only_twilio = pytest.mark.parametrize("name", ["twilio"])
only_telnyx = pytest.mark.parametrize("name", ["telnyx"])


def used_elsewhere(carrier):
    carrier.connections = {"7": "old.example"}
    before = {
        "twilio": {"voice_url": "https://old.example/in?key=k3y", "voice_method": "GET"},
        "telnyx": {"connection_id": "7", "connection_name": "old.example"},
    }[carrier.name]
    if NUMBER not in carrier.numbers:
        carrier.add_number(NUMBER)
    carrier.numbers[NUMBER].update(before)
    return copy.deepcopy(carrier.numbers[NUMBER])


async def set_up(carrier, stored=None, **options):
    return await setup.set_up(carrier.network, NUMBER, stored or carrier.given, carrier.secret, **options)


async def check(carrier, stored, gateway_runs=False):
    return await setup.check(carrier.network, NUMBER, stored, carrier.secret, gateway_runs=gateway_runs)


async def undo(carrier, stored):
    return " ".join(await setup.undo(carrier.network, NUMBER, stored, carrier.secret))


def changes(carrier):
    return [request for request in carrier.requests if request[0] != "GET"]


async def test_set_up_says_where_calls_went_and_removal_puts_that_back_even_after_a_move(carrier):
    before = used_elsewhere(carrier)
    done = await set_up(carrier)
    assert "old.example" in done.remarks[1]
    assert "k3y" not in str(done.remarks)
    moved = await set_up(carrier, done.carrier.model_copy(update={"public_url": "https://new.example/"}))
    assert moved.remarks == (f"{carrier.name.title()} now sends the number's calls to https://new.example.",)
    assert [trouble.kind for trouble in await check(carrier, done.carrier)] == ["number"]
    assert await check(carrier, moved.carrier) == []
    assert "old.example" in await undo(carrier, moved.carrier)
    assert carrier.numbers[NUMBER] == before
    assert not getattr(carrier, "applications", None)
    assert not getattr(carrier, "profiles", None)


async def test_saving_twice_changes_nothing_even_if_the_first_was_not_stored(carrier):
    stored = await carrier.set_up(NUMBER)
    carrier.requests.clear()
    assert (await set_up(carrier, stored)).carrier == stored
    assert (await set_up(carrier)).carrier.application_id == stored.application_id
    assert changes(carrier) == []


async def test_removal_leaves_a_number_alone_that_points_elsewhere(carrier):
    stored = await carrier.set_up(NUMBER)
    now = used_elsewhere(carrier)
    assert "somewhere else" in (await check(carrier, stored))[0].cause
    assert "stays as it is" in await undo(carrier, stored)
    assert carrier.numbers[NUMBER] | {"status_callback": ""} == now | {"status_callback": ""}


async def test_removal_leaves_a_number_alone_that_another_installation_has_taken(carrier):
    stored = await carrier.set_up(NUMBER)
    await set_up(carrier, carrier.given.model_copy(update={"public_url": "https://new.example"}))
    carrier.requests.clear()
    assert "stays as it is" in await undo(carrier, stored)
    assert changes(carrier) == []


async def test_a_number_that_the_account_does_not_have_is_refused(carrier):
    carrier.add_number(NUMBER + "1")
    with pytest.raises(RefusedError, match="does not have the number"):
        await set_up(carrier)
    assert changes(carrier) == []


@pytest.mark.parametrize(
    ("secret", "words"), [("wrong", "does not accept"), ("", "is missing"), ("a\nb", "a space")]
)
async def test_a_wrong_secret_is_named(carrier, secret, words):
    with pytest.raises(InvalidInputError, match=words):
        await setup.set_up(carrier.network, NUMBER, carrier.given, secret)


async def test_a_secret_that_was_replaced_shows_in_a_check_and_does_not_stop_a_removal(carrier):
    stored = await carrier.set_up(NUMBER)
    arguments = carrier.network, NUMBER, stored, "replaced"
    assert [trouble.kind for trouble in await setup.check(*arguments, gateway_runs=False)] == ["password"]
    assert "does not accept" in (await setup.undo(*arguments))[0]


async def test_a_carrier_that_fails_once_is_asked_again_and_one_that_is_down_is_named(carrier):
    carrier.failures[""] = [503]
    await carrier.set_up(NUMBER)
    carrier.failures[""] = [503] * 3
    with pytest.raises(UnavailableError, match="API answered with status 503"):
        await set_up(carrier)


@only_twilio
@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"trunk_sid": "TK1"}, "SIP trunk"),
        ({"voice_application_sid": "AP1"}, "TwiML app"),
        ({"capabilities": {"voice": False}}, "voice calls"),
    ],
)
async def test_a_number_whose_voice_url_twilio_would_ignore_is_refused(carrier, fields, words):
    carrier.add_number(NUMBER, **fields)
    with pytest.raises(RefusedError, match=words):
        await set_up(carrier)
    assert changes(carrier) == []


@only_twilio
@pytest.mark.parametrize("account", [None, "SK" + "0" * 32, "AC/../x"])
async def test_what_is_not_an_account_sid_is_never_sent(carrier, account):
    with pytest.raises(InvalidInputError, match="account's SID"):
        await set_up(carrier, carrier.given.model_copy(update={"account": account}))
    assert carrier.requests == []


@only_twilio
async def test_a_trial_account_is_remarked_on_and_an_old_password_is_not_kept(carrier):
    carrier.trial = True
    carrier.add_number(NUMBER, voice_url="https://me:hunter2@old.example/in")
    done = await set_up(carrier)
    assert "trial account" in str(done.remarks)
    assert "hunter2" not in repr(done)


@only_telnyx
async def test_a_number_that_is_not_active_is_refused(carrier):
    carrier.add_number(NUMBER, status="port-pending")
    with pytest.raises(RefusedError, match="port-pending"):
        await set_up(carrier)


@only_telnyx
async def test_calls_out_are_allowed_to_the_lines_countries(carrier):
    stored = await carrier.set_up(NUMBER)
    (profile,) = carrier.profiles.values()
    assert profile["whitelisted_destinations"] == ["CA", "US"]
    await set_up(carrier, stored, countries=[49, 999])
    assert profile["whitelisted_destinations"] == ["CA", "DE", "US"]


@only_telnyx
async def test_an_account_that_may_not_have_another_profile_still_takes_calls_and_keeps_its_own(carrier):
    carrier.add_number(NUMBER)
    carrier.profiles["1"], carrier.profile_limit = {"id": "1", "name": "Default"}, 1
    done = await set_up(carrier)
    assert "outbound voice profile in Telnyx's portal" in str(done.remarks)
    assert await check(carrier, done.carrier) == []
    carrier.applications[done.carrier.application_id]["outbound"]["outbound_voice_profile_id"] = "1"
    assert "portal" not in str((await set_up(carrier, done.carrier)).remarks)
    await undo(carrier, done.carrier)
    assert list(carrier.profiles) == ["1"]


@only_telnyx
async def test_removal_frees_the_number_if_its_earlier_connection_is_gone(carrier):
    used_elsewhere(carrier)
    stored = (await set_up(carrier)).carrier
    carrier.connections.clear()
    assert "no longer" in await undo(carrier, stored)
    assert carrier.numbers[NUMBER]["connection_id"] == ""


async def test_a_check_follows_the_public_url_to_the_gateway(line):
    async def cause(stored=line.stored):
        return "".join(trouble.cause for trouble in await check(carrier, stored, gateway_runs=True))

    carrier, tunnel = line.carrier, line.carrier.tunnel
    assert await cause() == ""
    assert "at a public address" in await cause(line.stored.model_copy(update={"public_only": True}))
    tunnel.strips_upgrade = True
    assert "does not pass WebSockets" in await cause()
    tunnel.strips_upgrade = False
    await line.__aexit__()
    assert "does not lead to the gateway" in await cause()
    tunnel.port = None
    assert "cannot be reached" in await cause()
    tunnel.trust = True
    assert "no valid certificate" in await cause()


@pytest.mark.parametrize(
    ("given", "kept"),
    [
        (" HTTPS://Calls.Example.com:443/ ", "https://calls.example.com"),
        ("https://example.com:8443/a/b/", "https://example.com:8443/a/b"),
        ("https://bücher.example", "https://xn--bcher-kva.example"),
    ],
)
def test_a_public_url_has_one_spelling(given, kept):
    assert setup.public_url(given) == kept


@pytest.mark.parametrize(
    "given",
    ["", "example.com", "http://example.com", "https://", "https://u:p@example.com", "https://example.com?a=1",
     "https://example.com/#x", "https://example.com:99999", "https://example.com/a b", 'https://a"b.example'],
)  # fmt: skip
def test_a_public_url_must_be_plain_https(given):
    with pytest.raises(InvalidInputError, match="HTTPS address"):
        setup.public_url(given)
