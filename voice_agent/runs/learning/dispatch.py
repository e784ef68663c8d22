"""Does a learning run of any kind."""

from livekit.agents.utils import http_context

from knowledge import agents
from knowledge.database import Database
from knowledge.journal.recorder import Recorder
from knowledge.runs import Kind, Run
from voice_agent.models.keys import Keys
from voice_agent.runs.learning.assessment import assess
from voice_agent.runs.learning.attempt import Attempt
from voice_agent.runs.learning.consolidation import analyse, consolidate
from voice_agent.runs.learning.reflection import reflect
from voice_agent.runtime.settings import Settings

_WORK = {
    Kind.CONSOLIDATION: consolidate,
    Kind.ASSESSMENT: assess,
    Kind.ANALYSIS: analyse,
    Kind.REFLECTION: reflect,
}


async def learn(database: Database, settings: Settings, run: Run, recorder: Recorder) -> str:
    """Returns its output, which quotes nobody unless the run is a dry one."""
    # Nobody waits, so a model may think for as long as the run lasts.
    settings = settings.model_copy(update={"model_deadline_seconds": run.timeout_seconds})
    async with database.account(run.account_id) as scope:
        agent, keys = await agents.find(scope, run.agent_id), await Keys.load(scope, settings)
    async with http_context.open():
        return await _WORK[run.kind](Attempt(database, settings, run, recorder, agent, keys))
