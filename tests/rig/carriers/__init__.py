"""Stand-ins for Twilio and Telnyx on loopback, which also play the telephones at the far end."""

from tests.rig.carriers.telnyx import Telnyx
from tests.rig.carriers.tunnel import Tunnel
from tests.rig.carriers.twilio import Twilio

__all__ = ["Telnyx", "Tunnel", "Twilio"]
