"""A telephone for tests: a real baresip that calls over loopback, driven through its ctrl_tcp module."""

import asyncio
import collections
import contextlib
import json
import shutil
import socket
import wave
from pathlib import Path

import numpy as np

from tests.rig.network import THIS_MACHINE
from tests.rig.waiting import eventually

HOST = "127.0.0.1"
RATE = 8000
# baresip hangs up where its microphone's file ends, so this much silence follows what it says.
SILENT_SECONDS = 600
WAV_HEADER_BYTES = 44

# Paths are relative because baresip cuts them at 128 bytes. Nothing answers at dns_server: it keeps
# look-ups on this machine. No setting moves the RTP and DNS sockets off the wildcard address, so only
# a `Network` keeps those to itself.
CONFIG = """\
sip_listen {address}
net_interface {host}
dns_server {host}:{control}
ctrl_tcp_listen {host}:{control}
audio_source aufile,microphone.wav
audio_path .
snd_path .
module_path {modules}
module g711.so
module g722.so
module aufile.so
module sndfile.so
module srtp.so
module_app account.so
module_app menu.so
module_app ctrl_tcp.so
"""


class Softphone:
    """One number, with a folder to itself. `says` is a 16-bit WAV file, played as each call begins.

    With `certificate`, a PEM file that also holds its key, it is reached over TLS. With `srtp` it refuses plain audio.
    With `registrar` it has registered there, in that one's network, by the time that it is entered.
    """

    def __init__(
        self,
        folder,
        number="+12025550100",
        says=None,
        certificate=None,
        srtp=False,
        registrar=None,
        codec="PCMU",
    ):
        self.number = number
        self.rate = 16000 if codec == "G722" else RATE
        self._codec = codec
        self._registrar = registrar
        self._network = registrar.network if registrar else THIS_MACHINE
        self._host = registrar.host if registrar else HOST
        self._folder = Path(folder).resolve()
        self._says = says
        self._certificate = certificate
        self._srtp = srtp
        self._events = collections.defaultdict(asyncio.Queue)
        self._responses = asyncio.Queue()
        self._commanding = asyncio.Lock()

    async def __aenter__(self):
        program, modules = _baresip()
        port, control = _free_ports(self._network, self._host)
        self.address = f"{self._host}:{port}"
        self._folder.mkdir(parents=True, exist_ok=True)
        config = CONFIG.format(address=self.address, host=self._host, control=control, modules=modules)
        if self._certificate:
            shutil.copy(self._certificate, self._folder / "certificate.pem")
            config += "sip_certificate certificate.pem\n"
            self.address = f"{HOST}:{port + 1}"
        (self._folder / "config").write_text(config)
        account = f"<sip:{self.number}@{HOST}>;regint=0"
        if registrar := self._registrar:
            account = f"<sip:{self.number}@{registrar.address}>;regint=600;auth_pass={registrar.password}"
        account += f";audio_codecs={self._codec}/{self.rate}/1"
        (self._folder / "accounts").write_text(f"{account}{';mediaenc=srtp-mand' if self._srtp else ''}\n")
        self._set_microphone(self._says)
        async with contextlib.AsyncExitStack() as stack:
            log = stack.enter_context((self._folder / "baresip.log").open("wb"))
            self._process = await asyncio.create_subprocess_exec(
                *(*self._network.enter, program, "-4", "-s", "-f", "."),
                cwd=self._folder,
                stdin=asyncio.subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
            stack.push_async_callback(self._stop)
            reader, self._writer = await self._connect(control)
            stack.callback(self._writer.close)
            stack.callback(asyncio.create_task(self._read(reader)).cancel)
            await self._command("reginfo")  # answered only once everything is loaded
            if registrar:
                await eventually(lambda: registrar.bindings(self.number), 30)
            self._stack = stack.pop_all()
        return self

    async def __aexit__(self, *_):
        await self._stack.aclose()

    async def dial(self, number, address=None):
        self._forget_recordings()
        await self._command("dial", f"sip:{number}@{address or self._registrar.address}")

    async def register(self):
        """Again, as after a restart of the registrar."""
        await self._command("uadel", f"sip:{self.number}@{self._registrar.address}")
        await self._command("uanew", (self._folder / "accounts").read_text().strip())
        await eventually(lambda: self._registrar.bindings(self.number), 30)

    async def hold(self):
        await self._command("hold")

    async def resume(self):
        await self._command("resume")

    async def event(self, kind, seconds=60):
        """Takes the oldest event of this kind, waiting if there is none. Keys and reasons are in "param"."""
        async with asyncio.timeout(seconds):
            return await self._events[kind].get()

    async def answer(self):
        await self._command("accept")

    async def reject_busy(self):
        await self._command("hangup")  # 486, for a call that still rings

    async def hang_up(self):
        await self._command("hangup")

    async def press(self, keys):
        for key in keys:
            await self._command("sndcode", key)  # it releases only the last key of a string
            await asyncio.sleep(0.25)

    async def play(self, path):
        """Starts saying this file in the current call, and returns at once."""
        self._set_microphone(path)
        reply = await self._command("ausrc", "aufile,microphone.wav")
        self._set_microphone(self._says)  # for the next call; this one has read the whole file
        if "failed" in reply:
            raise RuntimeError(reply)

    def heard(self):
        """The last call's received audio so far, at `rate`, up to a hold. Time without packets is left out."""
        recordings = sorted(self._folder.glob("dump-*-dec.wav"))
        # The header's length is written only when baresip closes the file, which is after CALL_CLOSED.
        data = recordings[-1].read_bytes()[WAV_HEADER_BYTES:] if recordings else b""
        return np.frombuffer(data, "<i2", len(data) // 2)

    def _forget_recordings(self):
        for recording in self._folder.glob("dump-*.wav"):
            recording.unlink()

    def _set_microphone(self, path):
        with wave.open(str(self._folder / "microphone.wav"), "wb") as file:
            file.setparams((1, 2, self.rate, 0, "NONE", ""))
            file.writeframes(
                (_resampled(path, self.rate) if path else b"") + bytes(2 * self.rate * SILENT_SECONDS)
            )

    async def _connect(self, port):
        async with asyncio.timeout(30):
            while self._process.returncode is None:
                control = self._network.socket(socket.SOCK_STREAM)
                if control.connect_ex((self._host, port)) == 0:
                    return await asyncio.open_connection(sock=control)
                control.close()
                await asyncio.sleep(0.05)
        raise RuntimeError(f"baresip did not start:\n{(self._folder / 'baresip.log').read_text()}")

    async def _command(self, command, params=""):
        body = json.dumps({"command": command, "params": params}).encode()
        async with self._commanding, asyncio.timeout(30):
            self._writer.write(b"%d:%b," % (len(body), body))
            response = await self._responses.get()
        if not response["ok"]:
            raise RuntimeError(f"baresip refused {command}: {response['data']}")
        return response["data"]

    async def _read(self, reader):
        with contextlib.suppress(asyncio.IncompleteReadError, ConnectionError):
            while True:
                length = int((await reader.readuntil(b":"))[:-1])
                message = json.loads((await reader.readexactly(length + 1))[:-1])
                if message.get("response"):
                    self._responses.put_nowait(message)
                elif message.get("event"):
                    if message["type"].startswith("TRANSFER"):  # baresip leaves the prefix off these
                        message["type"] = "CALL_" + message["type"]
                    if message["type"] == "CALL_INCOMING":
                        self._forget_recordings()
                    self._events[message["type"]].put_nowait(message)

    async def _stop(self):
        with contextlib.suppress(ProcessLookupError):
            self._process.terminate()  # it hangs up first, and waits for the other side to agree
            try:
                await asyncio.wait_for(self._process.wait(), 2)
            except TimeoutError:
                self._process.kill()
        await self._process.wait()


def _baresip():
    if program := shutil.which("baresip"):
        for module in Path(program).resolve().parents[1].glob("lib*/baresip/modules/ctrl_tcp.so"):
            return program, module.parent
    raise FileNotFoundError("baresip and its modules are needed (Debian's baresip-core)")


def _free_ports(network, host):
    """A SIP port and a control port. baresip takes the first for UDP and TCP, and the next up for TLS."""
    port = network.free_sip_port(host)
    while (control := network.free_sip_port(host)) in (port, port + 1):
        pass
    return port, control


def _resampled(path, rate):
    with wave.open(str(path)) as file:
        if file.getsampwidth() != 2:
            raise ValueError(f"{path} is not 16-bit")
        frames = np.frombuffer(file.readframes(file.getnframes()), "<i2").reshape(-1, file.getnchannels())
        count = len(frames) * rate // file.getframerate()
    samples = np.fft.irfft(np.fft.rfft(frames.mean(axis=1)), count) * count / len(frames)
    return samples.round().clip(-32768, 32767).astype("<i2").tobytes()
