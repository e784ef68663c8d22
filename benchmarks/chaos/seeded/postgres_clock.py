"""Puts a database on the virtual clock, so that leases, holds and retries run out as they would in real time.

`now()` and `clock_timestamp()` are shadowed by functions that read a sequence, which no transaction rolls back.
"""

import asyncio
import time

_TICK_SECONDS = 0.25
_MOMENT = "SELECT 'epoch'::timestamptz + {}('clock.microseconds') * interval '1 microsecond'"
# Before the migrations, so that defaults and triggers are bound to these.
INSTALL = f"""
    CREATE SCHEMA clock;
    CREATE SEQUENCE clock.microseconds;
    SELECT setval('clock.microseconds', (extract(epoch FROM now()) * 1e6)::bigint);
    CREATE FUNCTION clock.now() RETURNS timestamptz LANGUAGE plpgsql STABLE
        AS $$ BEGIN RETURN ({_MOMENT.format("pg_sequence_last_value")}); END $$;
    CREATE FUNCTION clock.clock_timestamp() RETURNS timestamptz LANGUAGE plpgsql
        AS $$ BEGIN RETURN ({_MOMENT.format("nextval")}); END $$;
    GRANT USAGE ON SCHEMA clock TO PUBLIC;
    GRANT ALL ON SEQUENCE clock.microseconds TO PUBLIC;
"""
SEARCH_PATH = "ALTER ROLE CURRENT_USER SET search_path = public, clock, pg_catalog"


async def tick(connection):
    await connection.execute(
        f"SELECT setval('clock.microseconds', greatest(nextval('clock.microseconds'), {round(time.time() * 1e6)}))"
    )


async def keep_ticking(connection):
    while True:
        await asyncio.sleep(_TICK_SECONDS)
        await tick(connection)
