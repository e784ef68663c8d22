"""A home, used as its owner would: through the `voice-agent` program."""

import asyncio
import json
import os
import subprocess
import sys
from functools import partial
from pathlib import Path
from typing import NamedTuple

import psutil

from tests.rig import fork_server
from voice_agent.runtime.settings import Settings

PROGRAM = Path(sys.executable).with_name("voice-agent")


class Ran(NamedTuple):
    status: int
    out: str
    err: str


class UsedHome:
    """A command that is waited for is forked, unless a `program` is named: then each starts from nothing."""

    def __init__(self, folder, program=None, **variables):
        self.folder = folder
        self.root = folder / "home"
        self.program = program or PROGRAM
        self._run = partial(subprocess.run, capture_output=True, text=True) if program else fork_server.run
        # Other tests keep the processors busy, and no call is to be turned away for that.
        self.variables = {
            "VOICE_AGENT_HOME": str(self.root),
            "VOICE_AGENT_WORKER_CPU_PERCENT": "off",
            **variables,
        }
        folder.mkdir(exist_ok=True)

    @property
    def settings(self):
        prefix = "VOICE_AGENT_"
        given = {
            name
            if name == f"{prefix}HOME" or not name.startswith(prefix)
            else name[len(prefix) :].lower(): value
            for name, value in self.variables.items()
        }
        return Settings(**given)

    def start(self, *arguments, **variables):
        """In the background, with its output in the file that `output` reads."""
        with (self.folder / f"{arguments[0]}.out").open("w") as out:
            return subprocess.Popen(
                [self.program, *arguments],
                stdin=subprocess.DEVNULL,
                stdout=out,
                stderr=out,
                cwd=self.folder,
                env=os.environ | self.variables | variables,
            )

    def output(self, command):
        return (self.folder / f"{command}.out").read_text()

    async def run(self, *arguments, **more):
        return await asyncio.to_thread(self._ran, *arguments, **more)

    def _ran(self, *arguments, stdin="", seconds=170, **variables):
        done = self._run(
            [str(word) for word in (self.program, *arguments)],
            input=stdin,
            cwd=self.folder,
            env=os.environ | self.variables | variables,
            timeout=seconds,
        )
        return Ran(done.returncode, done.stdout, done.stderr)

    async def json(self, *arguments, **more):
        ran = await self.run(*arguments, "--json", **more)
        assert ran.status == 0, ran.err
        return json.loads(ran.out)

    async def fails(self, *arguments, **more):
        """The one line that a failure prints."""
        ran = await self.run(*arguments, **more)
        assert ran.status != 0
        [line] = ran.err.splitlines()
        assert "Unexpected" not in line
        return line

    def stop(self):
        ran = self._ran("stop")
        assert ran.status == 0, ran.err


def survivors(processes):
    return [p for p in processes if p.is_running() and p.status() != psutil.STATUS_ZOMBIE]
