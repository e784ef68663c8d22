"""What a change to a line needs of a registrar or a carrier."""

from knowledge.lines import Carrier, Line, Options, Registration
from policy.errors import UnavailableError, VoiceAgentError
from telephony.carriers import setup
from telephony.registration.probe import prove
from voice_agent.devstack import sip_client
from voice_agent.runtime import addresses
from voice_agent.runtime.carrier_network import carrier_network
from voice_agent.runtime.settings import Settings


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
    settings: Settings, number: str, options: Options, secret: str
) -> tuple[Options, list[str]]:
    """It succeeds only if the carrier's account has the number."""
    assert options.carrier
    done = await setup.set_up(
        carrier_network(settings), number, options.carrier, secret, countries=options.countries
    )
    return options.model_copy(update={"carrier": done.carrier}), list(done.remarks)


async def undo_carrier(settings: Settings, number: str, carrier: Carrier, secret: str) -> list[str]:
    return list(await setup.undo(carrier_network(settings), number, carrier, secret))


async def leave_carrier(settings: Settings, line: Line, after: Options | None = None) -> list[str]:
    """For a line as it was before its removal, or before a change. A registration the gateway ends by itself."""
    if not (carrier := line.options.carrier) or (after and carrier.same_account(after.carrier)):
        return []
    try:
        secret = line.opened(addresses.vault(settings)).password
    except VoiceAgentError:
        return [
            f"{carrier.name.title()} still sends the calls of {line.number} here. Change that in its console."
        ]
    return await undo_carrier(settings, line.number, carrier, secret)
