"""A whole installation, as `voice-agent dev` starts it, from this tree or from the released commit."""

import asyncio
import contextlib
import io
import json
import os
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

RELEASED = "0d00f64912933f82975be264cd72498089ba1340"
THIS_TREE = Path(__file__).parents[2]
_START_SECONDS = 600


def released_tree(cache):
    """Exported once from this repository's history. It runs on the packages that are installed now."""
    tree = cache / "releases" / RELEASED
    if not tree.is_dir():
        archive = subprocess.run(
            ["git", "archive", RELEASED], cwd=THIS_TREE, capture_output=True, check=False
        )
        if archive.returncode:
            raise SystemExit(f"This clone lacks the commit {RELEASED}: run `git fetch --unshallow`.")
        tree.parent.mkdir(exist_ok=True)
        with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
            files.extractall(draft := Path(tempfile.mkdtemp(dir=tree.parent)), filter="data")
        draft.rename(tree)
    return tree


class Installation:
    """It is reached through its commands alone, which are the same in both trees. A `Caller` can call it."""

    def __init__(self, tree, home, variables):
        self._tree = tree
        self.home = home
        self._variables = os.environ | variables | {"PYTHONPATH": str(tree), "VOICE_AGENT_HOME": str(home)}

    async def start(self, *arguments, **streams):
        return await asyncio.create_subprocess_exec(
            *(sys.executable, "-m", "voice_agent", *arguments, "--json"),
            cwd=self._tree,
            env=self._variables,
            stdout=subprocess.PIPE,
            **streams,
        )

    async def run(self, *arguments):
        command = await self.start(*arguments)
        output, _ = await command.communicate()
        if command.returncode:
            raise SystemExit(f"`voice-agent {arguments[0]}` failed in {self._tree}: {output.decode()}")
        return json.loads(output)

    async def invite(self):
        invited = await self.run("room-token")
        return invited["url"], invited["token"], invited["room"]

    async def tell_models(self, *_):
        """Its models are real."""

    async def close_room(self, room):
        """The room goes with the installation."""


@contextlib.asynccontextmanager
async def running(tree, **variables):
    """In a new home."""
    with tempfile.TemporaryDirectory() as home, tempfile.TemporaryFile() as log:
        installation = Installation(tree, Path(home), variables)
        dev = await installation.start("dev", stderr=log)
        try:
            if not await asyncio.wait_for(dev.stdout.readline(), _START_SECONDS):
                log.seek(0)
                raise SystemExit(f"`voice-agent dev` did not start in {tree}:\n{log.read().decode()}")
            yield installation
        finally:
            with contextlib.suppress(ProcessLookupError):
                dev.terminate()
            await dev.wait()
