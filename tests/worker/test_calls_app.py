import signal
import sys

from tests.rig.fixtures import registered
from tests.rig.home import UsedHome
from tests.rig.models import Calls
from tests.rig.phone import ANN, phone_of
from tests.rig.waiting import eventually

PROGRAM = '''
from voice_agent import App, Context

app = App()

def note(text):
    with open("events", "a") as events:
        print(text, file=events)

@app.tool(approval=False, read_only=True)
def order_status(context: Context, order: int) -> str:
    """Look up an order."""
    return f"{order} of {context.number} is packed"

app.variables(lambda context: {"shop": "Zanzibar"})
app.on_call_start(lambda context: note(f"start {context.channel}"))
app.on_turn(lambda context, turn: note(turn.text))
app.on_call_end(lambda context, end: note(f"end {end.reason} {end.consent}"))

if __name__ == "__main__":
    app.run()
'''


async def test_an_apps_worker_serves_a_call_with_its_tool_and_hooks(tmp_path, database, livekit):
    (script := tmp_path / "shop.py").write_text(f"#!{sys.executable}{PROGRAM}")
    script.chmod(0o700)
    variables = {"DATABASE_URL": database.url, "VOICE_AGENT_WORKER_PORT": "0", **livekit}
    patient = {
        f"VOICE_AGENT_{name}_SECONDS": "120" for name in ("HOLDING_PHRASE", "FILLER", "MODEL_DEADLINE")
    }
    home, events = UsedHome(tmp_path, **variables), tmp_path / "events"
    worker = UsedHome(tmp_path, script, **variables).start("worker", "--no-start", **patient)
    try:
        await eventually(lambda: registered(home), 120)
        async with phone_of(home, consent="ask") as phone:
            account = str(phone.agent.account_id)
            await home.json("--user", account, "grant", "allow", "order_status", "--channel", "phone")
            await phone.call()
            await phone.press("1")
            await phone.say("Where is my order?", Calls("order_status", {"order": 7}), "It is packed.")
            await phone.hang_up()
            await eventually(lambda: "\nend " in events.read_text())
            assert phone.models.tool_results() == [f"7 of {ANN} is packed"]
            assert '{"shop": "Zanzibar"}' in phone.models.chats[-1]["messages"][0]["content"]
    finally:
        worker.send_signal(signal.SIGINT)
        worker.wait(60)
    first, *turns, last = events.read_text().splitlines()
    assert (first, last) == ("start phone", "end hung_up True")
    assert turns[-2:] == ["Where is my order?", "It is packed."]
