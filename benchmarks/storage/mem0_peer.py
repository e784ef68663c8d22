"""Our side of mem0: its database, its environment, and its processes, which run in the peers' Python."""

import asyncio
import contextlib
import json
import os
import shutil
from pathlib import Path

import rattler
from rattler.package_streaming import download_and_extract

from benchmarks.storage import databases
from voice_agent.devstack import locks
from voice_agent.models.local import catalog
from voice_agent.runtime import addresses

ROOT = Path(__file__).parents[2]
PYTHON = os.environ.get("BENCH_PEERS_PYTHON", ROOT / ".venv-peers" / "bin" / "python")
# mem0's README advises it for hybrid search. spaCy does not publish it on PyPI.
_SPACY_MODEL = "spacy-model-en_core_web_sm 3.8.*"


async def environment(settings):
    """What `benchmarks.peers.memory` reads. The home's model server must be running."""
    if not (embedder_url := addresses.local_models_url(settings.home)):
        raise RuntimeError("The model server is not running.")
    return {
        "MEM0_TELEMETRY": "False",
        "MEM0_DIR": str(settings.home.folder("mem0")),
        "BENCH_MEM0_DATABASE_URL": await databases.beside(settings, "mem0"),
        "BENCH_EMBEDDER_URL": embedder_url,
        "BENCH_EMBEDDER_KEY": addresses.local_models_token(settings.home),
        "BENCH_EMBEDDER_MODEL": catalog.DEFAULTS["embeddings"],
        "BENCH_SPACY_MODEL": str(await _spacy_model(settings.cache)),
    }


async def count(settings):
    async with databases.connected(await databases.beside(settings, "mem0")) as connection:
        if not await connection.fetchval("SELECT to_regclass('mem0')::text"):
            return 0
        return await connection.fetchval("SELECT count(*) FROM mem0")


async def fill(settings, rows):
    async with running(settings, "memory_fill") as process:
        await process.communicate("\n".join(map(json.dumps, rows)).encode())


@contextlib.asynccontextmanager
async def running(settings, module, *arguments):
    """A module of `benchmarks.peers`, which ends when its input does."""
    process = await asyncio.create_subprocess_exec(
        *(PYTHON, "-m", f"benchmarks.peers.{module}", *arguments),
        stdin=asyncio.subprocess.PIPE,
        stdout=asyncio.subprocess.PIPE,
        cwd=ROOT,
        env={"PATH": os.defpath, **await environment(settings)},
    )
    try:
        yield process
        process.stdin.close()
        if await process.wait():
            raise RuntimeError(f"{module} failed.")
    finally:
        if process.returncode is None:
            process.kill()
            await process.wait()


async def _spacy_model(cache):
    folder = cache / "programs" / "spacy-model"
    async with locks.installing(cache, folder.name):
        if not folder.exists():
            draft = folder.with_suffix(".new")
            gateway = rattler.Gateway(cache_dir=draft / "index")
            [[record, *_]] = await gateway.query(["conda-forge"], ["noarch"], [_SPACY_MODEL], recursive=False)
            await download_and_extract(rattler.Client(), record.url, draft / "package", record.sha256)
            (draft / "package" / "site-packages").rename(folder)
            shutil.rmtree(draft)
    return folder
