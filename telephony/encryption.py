"""Whether a line's audio is encrypted between the bridge and the carrier (SRTP)."""

from livekit import api

from knowledge.lines import Line


def is_encrypted(line: Line) -> bool:
    """SRTP's keys travel in the SIP messages, so it protects nothing without TLS."""
    return line.options.trunk is not None and line.options.trunk.transport == "tls"


def set_encryption(
    message: api.SIPInboundTrunkInfo | api.SIPOutboundTrunkInfo | api.CreateSIPParticipantRequest, line: Line
) -> None:
    if is_encrypted(line):
        # If it were only allowed, a carrier that is not set up for it would get plain audio, and nobody would know.
        message.media.encryption = api.SIPMediaEncryption.SIP_MEDIA_ENCRYPT_REQUIRE
        # Servers from before `media` read this field.
        message.media_encryption = message.media.encryption
