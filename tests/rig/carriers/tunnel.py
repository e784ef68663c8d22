"""An HTTPS tunnel on loopback: it ends TLS, and passes the bytes on to `port`."""

import asyncio
import contextlib
import ipaddress
import ssl
from datetime import UTC, datetime, timedelta

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec


class Tunnel:
    def __init__(self, folder, path=""):
        self.port = None
        self.path = path
        # As a proxy that has not been told about WebSockets.
        self.strips_upgrade = False
        self.certificate = folder / "tunnel.pem"
        self.certificate.write_bytes(_self_signed())
        self.trust = ssl.create_default_context(cafile=self.certificate)
        self._open = set()

    async def __aenter__(self):
        tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        tls.load_cert_chain(self.certificate)
        self._server = await asyncio.start_server(self._pass_on, "127.0.0.1", 0, ssl=tls)
        self.url = f"https://127.0.0.1:{self._server.sockets[0].getsockname()[1]}{self.path}"
        return self

    async def __aexit__(self, *_):
        self._server.close()
        self.cut()
        await asyncio.sleep(0)

    def cut(self):
        """Breaks every connection, with no closing handshake."""
        for writer in list(self._open):
            writer.transport.abort()

    async def _pass_on(self, reader, writer):
        ends = [writer]
        self._open.add(writer)
        with contextlib.suppress(OSError, asyncio.CancelledError):
            if self.port:
                inner_reader, inner_writer = await asyncio.open_connection("127.0.0.1", self.port)
                ends.append(inner_writer)
                await asyncio.gather(self._copy(reader, inner_writer), self._copy(inner_reader, writer))
        self._open.discard(writer)
        for end in ends:
            end.close()

    async def _copy(self, reader, writer):
        with contextlib.suppress(OSError):
            while data := await reader.read(65536):
                writer.write(data.replace(b"Upgrade: websocket\r\n", b"") if self.strips_upgrade else data)
                await writer.drain()
        writer.close()


def _self_signed():
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string("CN=tunnel")
    address = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1))
    pem = serialization.Encoding.PEM
    return builder.add_extension(address, False).sign(key, hashes.SHA256()).public_bytes(
        pem
    ) + key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
