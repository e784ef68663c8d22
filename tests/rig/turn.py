"""Enough of a TURN client (RFC 8656) to ask a server what it would relay. It speaks TCP."""

import hashlib
import hmac
import ipaddress
import secrets
import struct

COOKIE = 0x2112A442
ALLOCATE, CREATE_PERMISSION = 0x3, 0x8
USERNAME, INTEGRITY, ERROR, PEER, REALM, NONCE, TRANSPORT = 0x6, 0x8, 0x9, 0x12, 0x14, 0x15, 0x19
UDP = bytes([17, 0, 0, 0])


class TurnClient:
    """Each request returns its error code, or None if it was granted."""

    def __init__(self, connection, username, password):
        self._stream = connection.makefile("rwb")
        challenge = self._exchange(ALLOCATE, {TRANSPORT: UDP})
        self._login = {USERNAME: username.encode(), REALM: challenge[REALM], NONCE: challenge[NONCE]}
        self._key = hashlib.md5(b":".join([username.encode(), challenge[REALM], password.encode()])).digest()

    def allocate(self):
        return self._request(ALLOCATE, {TRANSPORT: UDP})

    def permit(self, host, port):
        peer = struct.pack("!HHI", 1, port ^ COOKIE >> 16, int(ipaddress.IPv4Address(host)) ^ COOKIE)
        return self._request(CREATE_PERMISSION, {PEER: peer})

    def _request(self, method, attributes):
        error = self._exchange(method, attributes | self._login, self._key).get(ERROR)
        return error and error[2] * 100 + error[3]

    def _exchange(self, method, attributes, key=None):
        body = b"".join(_attribute(*one) for one in attributes.items())
        header = struct.pack("!HHI", method, len(body) + (24 if key else 0), COOKIE) + secrets.token_bytes(12)
        signature = _attribute(INTEGRITY, hmac.digest(key, header + body, "sha1")) if key else b""
        self._stream.write(header + body + signature)
        self._stream.flush()
        rest, answer = self._stream.read(int.from_bytes(self._stream.read(20)[2:4])), {}
        while rest:
            kind, length = struct.unpack_from("!HH", rest)
            answer[kind], rest = rest[4 : 4 + length], rest[4 + length + -length % 4 :]
        return answer


def _attribute(kind, value):
    return struct.pack("!HH", kind, len(value)) + value + bytes(-len(value) % 4)
