"""A telephone whose every message a test writes, for what PBXs and carriers send and baresip does not."""

import asyncio
import re
import struct
from uuid import uuid4


class SipMessage:
    def __init__(self, data):
        head, _, self.body = data.decode().partition("\r\n\r\n")
        self.first, *lines = head.split("\r\n")
        self._headers = [line.split(":", 1) for line in lines]
        self.code = int(self.first.split()[1]) if self.first.startswith("SIP/") else None

    def all(self, name):
        return [value.strip() for key, value in self._headers if key.lower() == name.lower()]

    def __getitem__(self, name):
        return ", ".join(self.all(name))

    @property
    def media_address(self):
        return re.search(r"c=IN IP4 (\S+)", self.body)[1], int(re.search(r"m=audio (\d+)", self.body)[1])


class Port(asyncio.DatagramProtocol):
    """A UDP socket, with all that it has received."""

    @classmethod
    async def open(cls, network, host):
        (made := network.socket()).bind((host, 0))
        return (await asyncio.get_running_loop().create_datagram_endpoint(cls, sock=made))[1]

    def connection_made(self, transport):
        self.transport, self.received, self.arrived = transport, [], asyncio.Event()
        self.host, self.port = transport.get_extra_info("sockname")

    def datagram_received(self, data, sender):
        self.sender = sender
        self.received.append(data)
        self.arrived.set()

    def send_rtp(self, to, sequence, payload, kind=0, timestamp=None):
        timestamp = 160 * sequence if timestamp is None else timestamp
        self.transport.sendto(struct.pack("!BBHII", 0x80, kind, sequence, timestamp, 7) + payload, to)

    def description(self, formats="0 101", *attributes, host=None):
        lines = ["v=0", f"o=- 1 1 IN IP4 {self.host}", "s=-", f"c=IN IP4 {host or self.host}", "t=0 0"]
        lines += [f"m=audio {self.port} RTP/AVP {formats}", "a=rtpmap:101 telephone-event/8000", *attributes]
        return "\r\n".join(lines) + "\r\n"


class ScriptedPhone:
    """One call at a time, through the registrar, which asks it for no password."""

    def __init__(self, registrar, user="+12025550100"):
        self._registrar, self._user = registrar, user
        self._ports, self._taken, self._sequence, self._route = [], set(), 0, []
        self.server = (registrar.host, registrar.port)

    async def __aenter__(self):
        self.sip, self.media = await self.port(), await self.port()
        self._contact = f"<sip:{self._user}@{self.sip.host}:{self.sip.port}>"
        return self

    async def __aexit__(self, *_):
        if self._route:
            self.send("BYE")
        for port in self._ports:
            port.transport.close()

    async def port(self, host=None):
        self._ports.append(await Port.open(self._registrar.network, host or self._registrar.host))
        return self._ports[-1]

    async def register(self, query=False):
        self.begin(self._user)
        self._target = f"sip:{self._registrar.address}"
        return await self.ask("REGISTER", contact=not query)

    def begin(self, user, sender=None):
        self._target = f"sip:{user}@{self._registrar.address}"
        self._from = f"{sender or f'<sip:{self._user}@{self._registrar.host}>'};tag={uuid4().hex}"
        self._to, self._call_id, self._route = f"<{self._target}>", uuid4().hex, []

    def send(self, method, body="", *headers, contact=True):
        self._sequence += method != "ACK"
        lines = [
            f"{method} {self._target} SIP/2.0",
            f"Via: SIP/2.0/UDP {self.sip.host}:{self.sip.port};branch=z9hG4bK{uuid4().hex}",
            *(f"Route: {route}" for route in self._route),
            *(f"From: {self._from}", f"To: {self._to}", f"Call-ID: {self._call_id}", "Max-Forwards: 70"),
            f"CSeq: {self._sequence} {method}",
        ]
        self._write([*lines, *headers], body, contact)

    async def ask(self, method, body="", *headers, contact=True):
        self.send(method, body, *headers, contact=contact)
        return await self.response(method)

    async def response(self, method="INVITE"):
        """The final one, to the last request."""
        sequence = f"{self._sequence} {method}"
        response = await self._next(lambda m: (m.code or 0) >= 200 and m["CSeq"] == sequence)
        if method == "INVITE" and response.code == 200 and "tag=" not in self._to:
            self._to, self._route = response["To"], response.all("Record-Route")[::-1]
            self._target = re.search("<(.*)>", response["Contact"])[1]
        return response

    async def request(self, method):
        request = await self._next(lambda message: message.first.startswith(method))
        if method == "INVITE" and "tag=" not in request["To"]:
            self._from, self._to = f"{request['To']};tag={uuid4().hex}", request["From"]
            self._call_id, self._route = request["Call-ID"], request.all("Record-Route")
            self._target = re.search("<(.*)>", request["Contact"])[1]
        return request

    def respond(self, request, code, body="", *headers):
        copied = [
            f"{name}: {value}"
            for name in ("Via", "Record-Route", "From", "Call-ID", "CSeq")
            for value in request.all(name)
        ]
        self._write([f"SIP/2.0 {code} Scripted", *copied, f"To: {self._from}", *headers], body, True)

    def _write(self, lines, body, contact):
        if body and not any(line.startswith("Content-Type") for line in lines):
            lines.append("Content-Type: application/sdp")
        lines += [f"Contact: {self._contact}"] * contact + [
            "User-Agent: script",
            f"Content-Length: {len(body)}",
        ]
        self.sip.transport.sendto("\r\n".join([*lines, "", body]).encode(), self.server)

    async def _next(self, wanted):
        """A message that was sent again is taken once."""
        async with asyncio.timeout(30):
            while True:
                self.sip.arrived.clear()
                for data in self.sip.received:
                    if data not in self._taken and wanted(message := SipMessage(data)):
                        self._taken.add(data)
                        return message
                await self.sip.arrived.wait()
