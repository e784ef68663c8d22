"""How this installation reaches Twilio, Telnyx and its own public URLs."""

from telephony.carriers.account import Network
from voice_agent.runtime import public_clients
from voice_agent.runtime.settings import Settings


def carrier_network(settings: Settings) -> Network:
    return Network(settings.twilio_api_url, settings.telnyx_api_url, public_clients.connector)
