"""The words for what the SIP client reports."""

from knowledge.lines import Registration
from policy.errors import UnavailableError
from telephony.connection import Trouble
from telephony.registration.process import Message

ONE_WAY_AUDIO = Trouble(
    "one_way_audio",
    "On the last call, no audio arrived from the other party.",
    "Turn off SIP ALG in the router, let this machine send and receive UDP, "
    "and turn on NAT support (symmetric RTP) for this account at the provider or PBX.",
)
CLIENT_STOPPED = Trouble(
    "client", "The SIP client stopped, or could not be started.", "If this lasts, see the gateway's log."
)
# For a call in that had to be refused.
UNUSABLE = {
    "not_encrypted": Trouble(
        "encryption",
        "A call was refused because its audio would not have been encrypted, as a line with TLS requires.",
        "Turn on SRTP (SDES, AES_CM_128_HMAC_SHA1_80) for this account at the provider or PBX.",
    ),
    "encrypted": Trouble(
        "encryption",
        "A call was refused because it requires encrypted audio, which only a line with TLS has.",
        "Set the line's transport to TLS, or turn off SRTP for this account at the provider or PBX.",
    ),
}
CALL_PROBLEMS = {
    "unreachable": "The registrar did not answer.",
    "unregistered": "The line is not registered.",
    "undiallable": "That is not a number or an address that can be dialled.",
    "no_audio": "Audio stopped arriving from the other party.",
    "expired": "The other party's network no longer knew of the call.",
    "no_codec": "The other party has none of the codecs G.722, PCMA and PCMU.",
    "not_encrypted": "The other party would not encrypt the audio.",
    "encrypted": "The other party requires encrypted audio, which only a line with TLS has.",
    "client": "The SIP client stopped.",
}
_CERTIFICATE = {
    "name": ("is for another name", "Register with the name that the certificate is for."),
    "expired": ("has expired, or is not valid yet", "Have it renewed, and check this machine's clock."),
    "": (
        "is not signed by an authority that this line trusts",
        "If the server is your own, give the line its authority's certificate (--authority-file).",
    ),
}


class RegistrationError(UnavailableError):
    def __init__(self, trouble: Trouble) -> None:
        super().__init__(trouble.cause, trouble.remedy)
        self.trouble = trouble


def of_registration(reported: Message, registration: Registration) -> Trouble:
    server, code = registration.proxy or registration.host, reported.get("code")
    match reported["kind"], reported.get("detail", ""):
        case "password", _:
            cause = f"{registration.host} did not accept the user name and password (SIP {code})."
            remedy = (
                "Check both. They are those of the SIP account, not of the provider's or router's website."
            )
        case "refused", _:
            cause = f"{registration.host} refused the registration (SIP {code})."
            remedy = "Check that the account is active and may have another telephone."
        case "unknown_host", _:
            cause, remedy = f"No server is named {server}.", "Check the spelling, or give its address."
        case "private_address", _:
            cause = f"{server} is not at an address that this line may reach."
            remedy = "Ask the operator to add the line with `voice-agent line add`."
        case "certificate", detail:
            fault, remedy = _CERTIFICATE[detail]
            cause = f"The certificate of {server} {fault}."
        case _, "dns":
            cause = f"The line is not registered, because the name {server} could not be looked up."
            remedy = "Check this machine's network."
        case _, "tls":
            # A server that is stopping breaks off the handshake just as one without TLS does.
            cause = f"The line is not registered, because {server} does not answer with TLS 1.2 or later."
            remedy = "Check that it is running, and the port, which is usually 5061 for TLS."
        case _:
            over = registration.transport.upper()
            cause = f"The line is not registered, because {server} does not answer over {over}."
            remedy = "Check the network, and the address, port and transport."
    return Trouble(reported["kind"], cause, remedy)
