"""Spares Postgres the work of starting a backend for each call, and of planning each statement anew.

That is most of its work here, and no check is about it. A connection that a job closes while it is idle goes to a
later job, as through a pooler. One that a fault breaks is closed, so Postgres rolls back and frees its locks.
"""

import contextlib
import contextvars
from unittest import mock

import asyncpg
from asyncpg.pool import PoolConnectionHolder

from benchmarks.chaos.seeded.jobs import JOB

_STATEMENTS = 1000


@contextlib.contextmanager
def kept_warm():
    connect, set_codec = asyncpg.connect, asyncpg.Connection.set_type_codec
    introspect, terminate = asyncpg.Connection._introspect_types, PoolConnectionHolder.terminate
    idle, used, types = [], set(), {}

    async def connecting(*arguments, **options):
        if JOB.get() and idle:
            return idle.pop()
        kept = {"statement_cache_size": _STATEMENTS, "max_cached_statement_lifetime": 0}
        kept["server_settings"] = {"plan_cache_mode": "force_generic_plan"}
        return await connect(*arguments, **options | kept)

    async def setting_codec(connection, *arguments, **options):
        # It has its codec, and setting that again would drop its statements.
        if connection not in used:
            await set_codec(connection, *arguments, **options)

    async def introspecting(connection, oids, timeout):
        if (key := frozenset(oids)) not in types:
            types[key] = await introspect(connection, oids, timeout)
        return types[key]

    def handing_on(holder):
        if not ((job := JOB.get()) and holder.is_connected() and holder.is_idle()):
            terminate(holder)
            return
        connection, holder._con = holder._con, None
        job.connections.remove(connection)
        # Its reader has the job's context, and would die with it.
        connection._transport.pause_reading()
        contextvars.Context().run(connection._transport.resume_reading)
        used.add(connection)
        idle.append(connection)

    with (
        mock.patch.object(asyncpg, "connect", connecting),
        mock.patch.object(asyncpg.Connection, "set_type_codec", setting_codec),
        mock.patch.object(asyncpg.Connection, "_introspect_types", introspecting),
        mock.patch.object(PoolConnectionHolder, "terminate", handing_on),
    ):
        yield
