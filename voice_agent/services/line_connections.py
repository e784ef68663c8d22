"""What a change to a line needs of a registrar or a carrier."""

from knowledge.lines import Carrier, Credentials, Line, Options, Registration
from policy.errors import UnavailableError, VoiceAgentError
from telephony.carriers import setup
from telephony.registration.probe import prove
from voice_agent.devstack import sip_client
from voice_agent.runtime import addresses
from voice_agent.runtime.carrier_network import carrier_network
from voice_agent.runtime.settings import Settings

_URL_FIELDS = ("voice_url", "status_callback")


async def try_registration(
    settings: Settings, registration: Registration, password: str, *, operator: bool
) -> None:
    try:
        program = await sip_client.install(settings)
    except VoiceAgentError:
        if operator:
            raise
        # The cause names the machine's folders.
        raise UnavailableError(
            "The SIP client could not be installed.", "The operator sees why with `voice-agent line check`."
        ) from None
    await prove(program, registration, password)


async def set_up_carrier(
    settings: Settings, number: str, options: Options, credentials: Credentials
) -> tuple[Options, list[str]]:
    """It succeeds only if the carrier's account has the number."""
    assert options.carrier
    carrier = _with_urls(options.carrier, credentials)
    done = await setup.set_up(
        carrier_network(settings), number, carrier, credentials.password, countries=options.countries
    )
    return options.model_copy(update={"carrier": done.carrier}), list(done.remarks)


def with_urls_as_credentials(options: Options, credentials: Credentials) -> tuple[Options, Credentials]:
    """Before a line is stored, since its options are not encrypted."""
    previous = dict(_with_urls(options.carrier, credentials).previous) if options.carrier else {}
    urls = {name: previous.pop(name) for name in _URL_FIELDS if previous.get(name)}
    carrier = options.carrier and options.carrier.model_copy(update={"previous": previous})
    return options.model_copy(update={"carrier": carrier}), credentials.model_copy(
        update={"previous_urls": urls}
    )


def _with_urls(carrier: Carrier, credentials: Credentials) -> Carrier:
    # A URL's method stays in the options. Where there is none, the line has changed its account.
    urls = credentials.previous_urls if carrier.previous else {}
    return carrier.model_copy(update={"previous": urls | carrier.previous})


async def undo_carrier(
    settings: Settings, number: str, carrier: Carrier, credentials: Credentials
) -> list[str]:
    carrier, secret = _with_urls(carrier, credentials), credentials.password
    return list(await setup.undo(carrier_network(settings), number, carrier, secret))


async def leave_carrier(settings: Settings, line: Line, after: Options | None = None) -> list[str]:
    """For a line as it was before its removal, or before a change. A registration the gateway ends by itself."""
    if not (carrier := line.options.carrier) or (after and carrier.same_account(after.carrier)):
        return []
    try:
        credentials = line.opened(addresses.vault(settings))
    except VoiceAgentError:
        return [
            f"{carrier.name.title()} still sends the calls of {line.number} here. Change that in its console."
        ]
    return await undo_carrier(settings, line.number, carrier, credentials)
