"""One attempt at a run: it is claimed, bounded by its time and by cancellation, and ended in its journal."""

import asyncio
import contextlib
import logging
from functools import partial

from knowledge import runs
from knowledge.database import Database, DatabaseAwayError
from knowledge.jobs import Job
from knowledge.journal.entries import Failure
from knowledge.journal.recorder import Recorder
from knowledge.journal.run_entries import Finished
from knowledge.runs import Run, Status
from knowledge.sessions import EndReason
from policy.errors import NotFoundError, VoiceAgentError
from voice_agent.conversation.join import open_recorder
from voice_agent.runs import briefing
from voice_agent.runs.errors import Skipped, Unheard
from voice_agent.runs.scheduled_call import report, ring
from voice_agent.runtime import tracing
from voice_agent.runtime.logs import describe
from voice_agent.runtime.settings import Settings

logger = logging.getLogger(__name__)

_LOOK_SECONDS = 0.5


async def execute(database: Database, settings: Settings, job: Job) -> None:
    assert job.run_id
    # Only now, since it takes seconds, and many a runner never has a run. A claimed run must not wait for it.
    from voice_agent.runs.learning.dispatch import learn  # noqa: PLC0415
    from voice_agent.runs.tasks import perform  # noqa: PLC0415

    tracing.start()
    async with database.account(job.account_id) as scope:
        claimed = await runs.claim(scope, job.run_id)
    if claimed is None:
        return
    run, session = claimed
    logger.info("Run %s started", run.id)
    recorder = open_recorder(database, session, settings)
    do = partial(learn if run.kind.learns else perform, database, settings, run, recorder)
    task = partial(briefing.write, database, run) if briefing.is_asked_for(run) else do
    if run.call is None:
        working = asyncio.create_task(task())
    elif run.call.task:
        working = asyncio.create_task(report(database, settings, run, recorder, task))
    else:
        working = asyncio.create_task(ring(database, settings, run))
    watching = asyncio.create_task(_until_taken_away(database, run))
    reason = EndReason.SHUTDOWN
    try:
        await asyncio.wait(
            [working, watching], timeout=run.timeout_seconds, return_when=asyncio.FIRST_COMPLETED
        )
        in_time = working.done()
        working.cancel()
        # A tool that is running is waited for, so that its true outcome is recorded.
        await asyncio.wait([working])
        if in_time:
            reason = _record_result(recorder, working)
        elif watching.done():
            reason = EndReason.CANCELLED
        else:
            reason = EndReason.TIME_LIMIT
            _fail(recorder, f"It was not done within its {run.timeout_seconds:g} seconds.")
    finally:
        working.cancel()
        watching.cancel()
        await recorder.close(reason)


def _record_result(recorder: Recorder, working: "asyncio.Task[str]") -> EndReason:
    if (error := working.exception()) is None:
        recorder.record(Finished(status=Status.SUCCEEDED, output=working.result()))
        return EndReason.DONE
    if isinstance(error, Skipped):
        recorder.record(Finished(status=Status.SKIPPED, error=str(error)))
        return EndReason.DONE
    if isinstance(error, VoiceAgentError):
        _fail(recorder, str(error), error.output if isinstance(error, Unheard) else "")
    else:
        logger.error("Session %s failed", recorder.session.id, exc_info=error)
        _fail(recorder, f"The agent failed ({describe(error)}). The runner's log has more.")
    return EndReason.ERROR


def _fail(recorder: Recorder, message: str, output: str = "") -> None:
    recorder.record(Failure(stage="run", message=message))
    recorder.record(Finished(status=Status.FAILED, output=output, error=message))


async def _until_taken_away(database: Database, mine: Run) -> None:
    """By a cancellation, or by another runner that took this one for dead."""
    with contextlib.suppress(NotFoundError):
        while True:
            await asyncio.sleep(_LOOK_SECONDS)
            with contextlib.suppress(DatabaseAwayError):
                async with database.account(mine.account_id) as scope:
                    run = await runs.get(scope, mine.id)
                if run.status is not Status.RUNNING or run.session_id != mine.session_id:
                    return
