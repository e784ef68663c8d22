"""A registrar for tests: a real Kamailio, over UDP, TCP and TLS.

Any user may register, all with one password. A plus in a name is ignored. The user `desk` must authenticate as
`login`. Every request of the product's is challenged, within a call too.
"""

import asyncio
import contextlib
import os
import re
import shutil
import signal
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from knowledge.lines import Registration
from tests.rig.network import THIS_MACHINE
from tests.rig.sip_script import ScriptedPhone
from tests.rig.waiting import eventually

DOMAIN = "pbx.test"


class Registrar:
    password = "correct-horse-7"

    def __init__(self, folder, network=THIS_MACHINE, host="127.0.0.1", least_expiry=1):
        self.network, self.host = network, host
        self._folder = Path(folder).resolve() / "registrar"
        self._least_expiry = least_expiry

    async def __aenter__(self):
        self._folder.mkdir(parents=True, exist_ok=True)
        self.port = self.network.free_sip_port(self.host)
        self.address = f"{self.host}:{self.port}"
        self.authority = _certify(self._folder, self.host)
        values = {
            "HOST": self.host,
            "PORT": self.port,
            "TLS_PORT": self.port + 1,
            "DOMAIN": DOMAIN,
            "FOLDER": self._folder,
            "PASSWORD": self.password,
            "LEAST_EXPIRY": self._least_expiry,
        }
        template = Path(__file__).with_name("kamailio.cfg").read_text()
        (self._folder / "kamailio.cfg").write_text(re.sub(r"%(\w+)%", lambda m: str(values[m[1]]), template))
        await self.start()
        return self

    async def __aexit__(self, *_):
        await self.stop()

    def registration(self, user, transport="udp", **changes):
        secure = transport == "tls"
        fields = {
            "host": self.host,
            "port": self.port + secure,
            "authority": self.authority if secure else None,
        }
        return Registration(user=user, transport=transport, **fields | changes)

    async def start(self):
        if not (program := shutil.which("kamailio") or shutil.which("kamailio", path="/usr/sbin")):
            raise FileNotFoundError("Kamailio is needed (Debian's kamailio and kamailio-tls-modules)")
        with (self._folder / "kamailio.log").open("ab") as log:
            self._process = await asyncio.create_subprocess_exec(
                *(*self.network.enter, program, "-DD", "-E", "-m", "32", "-M", "8"),
                *("-f", self._folder / "kamailio.cfg", "-Y", self._folder, "-w", self._folder),
                stdin=asyncio.subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        try:
            async with asyncio.timeout(30), ScriptedPhone(self, "nobody") as phone:
                while self._process.returncode is None:
                    if phone.sip.received:
                        return
                    phone.begin("nobody")
                    phone.send("OPTIONS")
                    await asyncio.sleep(0.03)
            raise RuntimeError(f"Kamailio did not start:\n{self.log}")
        except BaseException:
            await self.stop()
            raise

    async def stop(self):
        """As in a power cut. It forgets every registration."""
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self._process.pid, signal.SIGKILL)
        await self._process.wait()
        # Its children hold the ports for a moment longer.
        await eventually(self._has_let_go, 30)

    def _has_let_go(self):
        with self.network.socket() as probe, contextlib.suppress(OSError):
            probe.bind((self.host, self.port))
            return True
        return False

    async def restart(self):
        """Over TCP and TLS a line notices at once, and over UDP when it next refreshes."""
        await self.stop()
        await self.start()

    async def bindings(self, user):
        async with ScriptedPhone(self, user) as phone:
            return re.findall(r"<(.*?)>", ",".join((await phone.register(query=True)).all("Contact")))

    @property
    def log(self):
        return (self._folder / "kamailio.log").read_text()


def _certify(folder, host):
    key, name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string(f"CN={DOMAIN}")
    now, day = datetime.now(UTC), timedelta(days=1)
    names = x509.SubjectAlternativeName([x509.DNSName(DOMAIN), x509.IPAddress(ip_address(host))])
    certificate = (
        x509.CertificateBuilder(
            name, name, key.public_key(), x509.random_serial_number(), now - day, now + day
        )
        .add_extension(names, critical=False)
        .sign(key, hashes.SHA256())
        .public_bytes(serialization.Encoding.PEM)
    )
    (folder / "certificate.pem").write_bytes(certificate)
    plain = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    (folder / "key.pem").write_bytes(key.private_bytes(*plain))
    return certificate.decode()
