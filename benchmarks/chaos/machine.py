"""A worker and a runner in a home of their own, as on one machine."""

import contextlib
import os
import re
import signal
from pathlib import Path
from uuid import UUID

import aiohttp

from benchmarks.chaos.programs import PYTHON, Program
from tests.rig.home import UsedHome
from voice_agent.runtime import processes

_SPOOL = re.compile(r"_([0-9a-f-]{36})\.jsonl")


class Service(Program):
    def __init__(self, home, name, *flags):
        self._home, self._name = home.settings.home, name
        environment = os.environ | home.variables | {"TMPDIR": str(home.folder / "tmp")}
        super().__init__([*PYTHON, "voice_agent", name, *flags], environment, self._home.log(name))

    def record(self):
        return next((one for one in processes.running(self._home, self._name) if one.pid == self.pid), None)

    async def is_ready(self):
        return self.record() is not None


class Worker(Service):
    async def health(self):
        if record := self.record():
            with contextlib.suppress(aiohttp.ClientError):
                async with aiohttp.request("GET", f"http://127.0.0.1:{record.port}/healthz") as answer:
                    return await answer.json()
        return {}

    async def is_ready(self):
        return (await self.health()).get("state") == "registered"

    def jobs(self):
        """Each session's process, known by the spool that it holds."""
        found = {}
        for process in self.family():
            with contextlib.suppress(OSError):
                for descriptor in Path(f"/proc/{process.pid}/fd").iterdir():
                    with contextlib.suppress(OSError):
                        if spool := _SPOOL.search(str(descriptor.readlink())):
                            found[UUID(spool[1])] = process
        return found


class Machine:
    def __init__(self, folder, variables):
        (temporary := folder / "tmp").mkdir(parents=True)
        self.home = UsedHome(folder, **variables)
        self.temporary = temporary
        self.worker = self.runner = None
        # Every one that was ever started here.
        self.services = []

    @property
    def spool(self):
        return self.home.root / "spool"

    async def start_worker(self):
        self.worker = Worker(self.home, "worker", "--no-start")
        self.services.append(self.worker)
        await self.worker.start()

    async def start_runner(self):
        self.runner = Service(self.home, "runner")
        self.services.append(self.runner)
        await self.runner.start()

    async def drain(self, service):
        """Whether it ended well."""
        service.signal(signal.SIGTERM)
        return await service.exited() == 0

    def work_done(self):
        """How many sessions its workers, and how many runs its runners, have begun."""
        return tuple(
            len(re.findall(rf"{what} \S+ started", log.read_text(errors="replace")))
            for what, log in (("Session", self.worker.log), ("Run", self.runner.log))
        )

    def left_behind(self):
        """Processes that have outlived the worker or the runner that started them."""
        return [process for service in self.services if not service.running for process in service.family()]

    def kill(self):
        for service in self.services:
            service.kill_family()
