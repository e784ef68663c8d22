"""Further databases in the Postgres of the benchmark's home."""

import contextlib
from urllib.parse import urlsplit

import asyncpg

from voice_agent.devstack import postgres


async def beside(settings, name):
    """Its URL. It is made if need be."""
    url = await postgres.database_url(settings)
    async with connected(url) as connection:
        if not await connection.fetchval("SELECT true FROM pg_database WHERE datname = $1", name):
            await connection.execute(f"CREATE DATABASE {name}")
    return urlsplit(url)._replace(path=f"/{name}").geturl()


@contextlib.asynccontextmanager
async def connected(url):
    connection = await asyncpg.connect(url)
    try:
        yield connection
    finally:
        await connection.close()
