"""Azure's recogniser reads in native code that has no limit. The tool here grows as that would."""

import signal
import sys

from knowledge import calls
from tests.rig.fixtures import registered
from tests.rig.home import UsedHome
from tests.rig.models import Calls
from tests.rig.phone import phone_of
from tests.rig.waiting import eventually

PROGRAM = '''
from voice_agent import App

app, kept = App(), []

@app.tool(approval=False, read_only=True, channels=["phone"])
def read_much() -> str:
    """Read a long answer."""
    kept.append(b"x" * 600 * 2**20)
    return "Read."

if __name__ == "__main__":
    app.run()
'''


async def test_a_call_that_outgrows_its_memory_is_ended_and_the_worker_goes_on(tmp_path, database, livekit):
    (script := tmp_path / "greedy.py").write_text(f"#!{sys.executable}{PROGRAM}")
    script.chmod(0o700)
    variables = {"DATABASE_URL": database.url, "VOICE_AGENT_WORKER_PORT": "0", **livekit}
    home = UsedHome(tmp_path, **variables)
    worker = UsedHome(tmp_path, script, **variables).start(
        "worker", "--no-start", VOICE_AGENT_SESSION_MEMORY_MB="600"
    )

    async def end_reason():
        async with phone.scope() as scope:
            return (await calls.recent(scope))[0].end_reason

    try:
        await eventually(lambda: registered(home), 120)
        async with phone_of(home) as phone:
            await phone.call()
            phone.models.replies.extend([Calls("read_much", {}), "Done."])
            await phone.speak("Read it.")

            assert await eventually(end_reason, 30) == "lost"
            assert worker.poll() is None
    finally:
        worker.send_signal(signal.SIGINT)
        worker.wait(60)
