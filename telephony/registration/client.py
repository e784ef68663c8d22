"""A registered line's connection: keeps its SIP client running, and hands on what that reports."""

import asyncio
import contextlib
import logging
import time
import uuid
from pathlib import Path
from typing import NoReturn

from knowledge.lines import Line
from telephony.connection import PhoneCall, Reports
from telephony.registration import addresses, process, troubles
from telephony.registration.call import RegisteredCall
from telephony.registration.process import Message, SipProcess, Timing

logger = logging.getLogger(__name__)
_FIRST_PAUSE, _LONGEST_PAUSE = 0.5, 60.0
_NOT_AN_ADDRESS, _UNAVAILABLE = 484, 503


class RegisteredLine:
    def __init__(
        self, program: Path, line: Line, password: str, reports: Reports, timing: Timing | None = None
    ) -> None:
        assert line.options.registration
        self._program, self._line, self._registration = program, line, line.options.registration
        self._password, self._reports, self._timing = password, reports, timing or Timing()
        self._process: SipProcess | None = None
        self._registered = asyncio.Event()
        self._calls: dict[str, RegisteredCall] = {}

    async def run(self) -> NoReturn:
        pause = _FIRST_PAUSE
        while True:
            began = time.monotonic()
            try:
                await self._run_once()
                logger.warning("The SIP client of line %s stopped.", self._line.id)
            except OSError as error:
                logger.warning("%s cannot be run: %s.", self._program, error.strerror)
            except Exception as error:
                # Its text could hold a number.
                logger.error(
                    "The SIP client of line %s is restarted after %s.", self._line.id, type(error).__name__
                )
            self._reports.state(troubles.CLIENT_STOPPED)
            if time.monotonic() - began > _LONGEST_PAUSE:
                pause = _FIRST_PAUSE
            await asyncio.sleep(pause)
            pause = min(2 * pause, _LONGEST_PAUSE)

    async def dial(self, target: str, ring_seconds: float, call_seconds: float) -> PhoneCall:
        """The gateway keeps the call's limit, with time for a goodbye. If it dies, the client hangs up."""
        # Never without a registration: a server that trusts this machine's address would take anyone's call.
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(self._registered.wait(), self._timing.reply)
        name = uuid.uuid4().hex
        call = RegisteredCall(name, self._process, self._dialled)
        if not self._registered.is_set():
            call.close(_UNAVAILABLE, "unregistered")
        elif dialled := self._dialled(target):
            self._calls[name] = call
            call.dial(dialled, ring_seconds)
        else:
            call.close(_NOT_AN_ADDRESS, "undiallable")
        return call

    def _dialled(self, target: str) -> str | None:
        return addresses.dialled(target, self._line.number, self._registration)

    async def _run_once(self) -> None:
        async with process.started(
            self._program, self._registration, self._password, self._timing, str(self._line.id)
        ) as self._process:
            problem = ""
            try:
                async for message in self._process.messages():
                    self._handle(message)
                problem = "client"
            finally:
                self._registered.clear()
                while self._calls:
                    self._calls.popitem()[1].close(None, problem)

    def _handle(self, message: Message) -> None:
        match message["event"]:
            case "state" if message["trouble"]:
                self._registered.clear()
                self._reports.state(troubles.of_registration(message["trouble"], self._registration))
            case "state":
                self._registered.set()
                self._reports.state(None)
            case "unusable":
                self._reports.audio(troubles.UNUSABLE[message["problem"]])
            case "incoming":
                call = RegisteredCall(message["call"], self._process, self._dialled)
                self._calls[message["call"]] = call
                headers = message["from"], message["asserted"], message["privacy"], message["remote_party"]
                self._reports.incoming(addresses.caller(*headers), call)
            case kind if known := self._calls.get(message["call"]):
                known.handle(message)
                if kind == "closed":
                    del self._calls[message["call"]]
                    self._judge_audio(message)

    def _judge_audio(self, closed: Message) -> None:
        if closed.get("listened", 0) >= self._timing.one_way:
            self._reports.audio(None if closed["heard"] else troubles.ONE_WAY_AUDIO)
