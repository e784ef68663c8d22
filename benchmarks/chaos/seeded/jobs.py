"""Many calls' jobs in one process, each of which can lose Postgres or be killed alone.

A job is known by a context variable. A killed one is never run again, so no `finally` of its has an effect, and
it loses what the kernel would take from it: its sockets and the lock on its spool.
"""

import asyncio
import contextlib
import contextvars
import functools
import time
import weakref
from unittest import mock

import asyncpg

from knowledge import jobs as queue
from knowledge.journal.spool import LiveSpool, Spool
from telephony.trunks import LINE_PREFIX
from tests.rig.fake_livekit import server
from tests.rig.fake_livekit.room import Room

JOB = contextvars.ContextVar("job", default=None)
# The call for whose account the runner is working.
SERVED = contextvars.ContextVar("served", default=None)


class Job:
    def __init__(self, call, context, clock):
        self.call, self.dead = call, False
        self.tasks, self.connections, self.spools = weakref.WeakSet(), [], []
        self._context, self._clock = context, clock

    def kill(self):
        self.dead = True
        # Collecting them would run their `finally` blocks.
        self.tasks = set(self.tasks)
        contextvars.Context().run(self._release)

    def _release(self):
        self._clock.stop_waiting_for(lambda context: context.get(JOB) is self)
        self._context.room.leave()
        for connection in self.connections:
            connection.terminate()
        for spool in self.spools:
            spool.close(remove=False)


class Postgres:
    """As one call's job sees it, and the runner while it works for that call's account."""

    def __init__(self):
        self.away_until, self.stalls = 0, False
        # For how long it is away after the next commit, which is carried out and not answered.
        self.after_next_commit = None

    def go_away(self, seconds, *, stalls=False):
        self.away_until, self.stalls = max(self.away_until, time.monotonic() + seconds), stalls

    async def fail_if_away(self, connection, patience):
        if (left := self.away_until - time.monotonic()) > 0:
            if connection:
                connection.terminate()
            if self.stalls:
                await asyncio.sleep(min(left, patience))
            raise TimeoutError if self.stalls and left > patience else ConnectionResetError


@contextlib.contextmanager
def kept_apart(calls, clock):
    """`calls` gives each call by the ids of its line and of its account, as text."""
    jobs, loop = [], asyncio.get_running_loop()

    class JobContext(server.JobContext):
        async def run(self):
            call = calls[self.job.metadata.removeprefix(LINE_PREFIX)]
            JOB.set(job := Job(call, self, clock))
            job.tasks.add(asyncio.current_task())
            self.room.context = contextvars.copy_context()
            jobs.append(job)
            call.jobs.append(job)
            await super().run()

    def new_task(loop, coroutine, context=None):
        task = asyncio.Task(coroutine, loop=loop, context=context)
        if job := JOB.get() if context is None else context.get(JOB):
            job.tasks.add(task)
        return task

    loop.set_task_factory(new_task)
    replacements = (
        (server, "JobContext", JobContext),
        (asyncio.Handle, "_run", _unless_dead(asyncio.Handle._run)),
        *((Room, name, _in_its_own_process(getattr(Room, name))) for name in ("emit", "on_text")),
        (LiveSpool, "__init__", _noting_spool(LiveSpool.__init__)),
        (Spool, "append", _noting_lines(Spool.append)),
        (queue, "work", _serving(queue.work, calls)),
        (asyncpg, "connect", _connecting(asyncpg.connect)),
        *(
            (asyncpg.Connection, name, _querying(getattr(asyncpg.Connection, name)))
            for name in ("execute", "fetch", "copy_from_query")
        ),
    )
    with contextlib.ExitStack() as patches:
        for owner, name, replacement in replacements:
            patches.enter_context(mock.patch.object(owner, name, replacement))
        yield jobs


def _unless_dead(run):
    def running(handle):
        if not ((job := handle._context.get(JOB)) and job.dead):
            run(handle)
        elif isinstance(transport := getattr(handle._callback, "__self__", None), asyncio.Transport):
            transport.abort()
        elif handle._callback == handle._loop._sock_connect_cb:
            _, connecting, _ = handle._args
            handle._loop.remove_writer(connecting)
            connecting.close()

    return running


def _in_its_own_process(deliver):
    def delivering(room, *arguments):
        context = getattr(room, "context", None) or contextvars.Context()
        if not ((job := context.get(JOB)) and job.dead):
            context.copy().run(deliver, room, *arguments)

    return delivering


def _noting_spool(create):
    def creating(spool, *arguments, **options):
        create(spool, *arguments, **options)
        if job := JOB.get():
            job.spools.append(spool)

    return creating


def _noting_lines(append):
    def appending(spool, lines):
        if job := JOB.get():
            job.call.spooled += lines
        append(spool, lines)

    return appending


def _connecting(connect):
    async def connecting(*arguments, **options):
        if not (job := JOB.get()):
            return await connect(*arguments, **options)
        await job.call.postgres.fail_if_away(None, options["timeout"])
        job.connections.append(connection := await connect(*arguments, **options))
        return connection

    return connecting


def _serving(work, calls):
    """The runner's loops over all accounts are spared, or one seed's outage would hold up the others."""

    def serving(handler):
        async def handling(job):
            token = SERVED.set(calls.get(str(job.account_id)))
            try:
                await handler(job)
            finally:
                SERVED.reset(token)

        return handling

    return lambda url, handlers, *more: work(
        url, {kind: serving(one) for kind, one in handlers.items()}, *more
    )


def _querying(query):
    @functools.wraps(query)
    async def querying(connection, statement, *arguments, **options):
        if job := JOB.get():
            job.call.on_statement()
            if job.dead:
                await asyncio.Future()
        if not (call := job.call if job else SERVED.get()):
            return await query(connection, statement, *arguments, **options)
        postgres = call.postgres
        await postgres.fail_if_away(connection, connection._config.command_timeout or 60)
        answer = await query(connection, statement, *arguments, **options)
        if statement == "COMMIT" and job and postgres.after_next_commit:
            postgres.go_away(postgres.after_next_commit)
            postgres.after_next_commit = None
            await postgres.fail_if_away(connection, 0)
        return answer

    return querying
