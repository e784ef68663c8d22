import base64
import hmac
import json

import psutil
import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer
from pydantic import SecretStr

from knowledge.fleet import events
from knowledge.fleet.origins import Origin
from policy.channels import Channel
from policy.errors import RefusedError
from policy.lifecycle import State
from tests.rig.runs import Work
from tests.rig.tools import called, everything_stored

STEADY = """
REQUIRES = {"comm.gateway"}
class Steady(Role):
    @command(read_only=True)
    def whoami(self, n: int = 0):
        return [os.getpid(), os.environ.get("CITY"), os.environ.get("DATABASE_URL")]
    async def on_tick(self, event):
        await self.agent.capabilities["comm.gateway"].send_text("chat", "owner", str(event.data["n"]))
"""
UNRULY = """
class Unruly(Role):
    @command
    async def misbehave(self, how: str):
        if how == "raise": raise KeyError("private")
        if how == "refuse": raise RoleError("Not today.")
        if how == "block": time.sleep(600)
        if how == "die": os._exit(1)
    async def on_tick(self): await asyncio.sleep(600)
"""
KEEPER = """
REQUIRES = {"comm.gateway", "store.assets", "store.ledger"}
class Keeper(Role):
    @command
    async def keep(self, words: str):
        has, outcomes = self.agent.capabilities, []
        for attempt in (
            has["store.assets"].write(f"{self.agent.call_id}.txt", words),
            has["comm.gateway"].send_text("chat", "owner", words),
            self.agent.emit("kept", words=words),
            has["store.ledger"].append("heard", words=words),
            has["store.ledger"].append("heard", kind="words"),
        ):
            try: outcomes.append(await attempt or True)
            except RoleError: outcomes.append(False)
        print(words)
        return outcomes
    def on_kept(self): ...
    @command
    async def path(self, name: str):
        return str(self.agent.capabilities["store.assets"].safe_path("notes", name))
    @command
    async def round_trip(self, name: str):
        await self.agent.capabilities["store.assets"].write(name, bytes([0, 255]))
        return list(await self.agent.capabilities["store.assets"].read(name))
    @command
    async def send(self, channel: str):
        await self.agent.capabilities["comm.gateway"].send_text(channel, 42, "*hello*")
"""


async def tick(fleet, name, *numbers):
    agent = await fleet.agent(name)
    async with fleet.scope() as scope:
        for n in numbers:
            await events.post(scope, agent, "tick", {"n": n}, Origin())


async def test_a_role_that_raises_hangs_or_exits_harms_no_session_no_other_role_and_no_other_agent(fleet):
    broken = {
        "exits": "os._exit(3)\nclass A(Role): ...",
        "boots": "class A(Role):\n def on_boot(self): 1 / 0",
    }
    fleet.write("wild", unruly=UNRULY, **broken)
    fleet.write("calm", env="CITY=Oslo", steady=STEADY)
    await fleet.apply()
    wild, calm = await fleet.tools("wild", "misbehave"), await fleet.tools("calm", "whoami")
    async with fleet.hosted(role_seconds=1.5), wild.gate() as gate, calm.gate() as other:
        first = (await called(other, "whoami")).result
        tree = await fleet.until("wild", state=State.ACTIVE)
        done = [
            await called(gate, "misbehave", how=how) for how in ("raise", "refuse", "block", "die", "not")
        ]
        await tick(fleet, "wild", 1)
        [failed] = await fleet.told(1, "role_failed")
        assert (await called(other, "whoami", n=1)).result == first

    assert [call.status for call in done] == ["failed", "failed", "outcome_unknown", "outcome_unknown", "ok"]
    assert "KeyError at roles/unruly.py:7" in done[0].result
    assert "Not today." in done[1].result
    assert "not done within 1.5 seconds" in failed
    assert [role.reason for role in tree.roles] == [
        "In on_boot, it raised ZeroDivisionError at roles/boots.py:4: division by zero.",
        "In loading, its process ended.",
        None,
    ]
    pid, *variables = json.loads(first)
    assert (variables, psutil.pid_exists(pid)) == (["Oslo", None], False)


async def test_events_are_held_while_paused_or_restored_and_replayed_in_order_by_one_of_two_hosts(
    fleet, proxy
):
    await fleet.apply(fleet.write("a", steady=STEADY))
    async with fleet.hosted(proxy.url, lost_seconds=3):
        await fleet.until("a", state=State.ACTIVE)
        async with fleet.hosted():
            await fleet.move("a", State.PAUSING)
            await tick(fleet, "a", *range(5))
            # The first host is cut off, so its claim runs out.
            with proxy.down():
                await fleet.until("a", hosted=False)
                assert await fleet.told() == []
                await fleet.move("a", State.RESUMING)
                assert await fleet.told(5) == [f"a: {n}" for n in range(5)]
            await fleet.until("a", state=State.ACTIVE, held_events=0)
    await tick(fleet, "a", 5)
    async with fleet.database.operator() as scope:
        await scope.run("fleet.halt")
    tree = await fleet.describe("a")

    assert (tree.state, tree.held_events, len(await fleet.told())) == (State.PAUSED, 1, 5)
    assert "restored" in tree.state_reason


async def test_an_agent_that_failed_to_boot_boots_with_the_next_runner_and_keeps_to_its_rate_limit(fleet):
    await fleet.apply(fleet.write("a", "rate_limit_max_calls: 1\nrate_limit_window: 3600", steady=STEADY))
    tools = await fleet.tools("a", "whoami")
    await tick(fleet, "a", 1, 2)
    async with fleet.hosted(secret_key=SecretStr("another")):
        assert "another secret key" in (await fleet.until("a", state=State.FAILED)).state_reason
    async with fleet.hosted():
        await fleet.until("a", state=State.ACTIVE, degraded=False, held_events=1)
        async with tools.gate() as gate:
            first, second = [await called(gate, "whoami", n=n) for n in (1, 2)]
        with pytest.raises(RefusedError, match="rate limit for calls, sessions and runs"):
            async with fleet.consenting_call("a"):
                pass

    assert (first.status, "rate limit for commands" in second.result) == ("ok", True)
    assert (await fleet.told(kind="role_message"), (await fleet.describe("a")).held_events) == (["a: 1"], 1)


async def test_what_a_role_keeps_of_a_call_needs_its_consent_and_goes_with_it(fleet):
    await fleet.apply(fleet.write("a", keeper=KEEPER))
    await fleet.tools("a", "keep", "path", channels=[Channel.PHONE])
    async with fleet.hosted(), fleet.consenting_call("a") as joined:
        await fleet.until("a", state=State.ACTIVE)
        await fleet.move("a", State.PAUSING)
        granted = await called(joined.gate, "keep", words="quetzal")
        assert "could not be erased" in (await called(joined.gate, "path", name="x")).result
        assert ((await fleet.describe("a")).held_events, await fleet.told()) == (1, ["a: quetzal"])
        joined.recorder.withdraw("keypad")
        await fleet.until("a", held_events=0)
        withdrawn = await called(joined.gate, "keep", words="zanzibar")
    stored = await everything_stored(fleet.database)

    assert json.loads(granted.result) == [True, True, True, False, True]
    assert json.loads(withdrawn.result) == [False, False, False, False, True]
    assert [word for word in ("quetzal", "zanzibar", "heard") if word in stored] == ["heard"]


async def test_texts_reach_a_webhook_and_telegram_and_no_path_leaves_the_agents_folder(fleet, tmp_path):
    received = {}

    async def receive(request):
        received[request.path] = request.headers, await request.read()
        return web.json_response({"ok": True})

    app = web.Application()
    app.router.add_post("/{path:.*}", receive)
    async with TestServer(app, host="127.0.0.1") as server:
        url = f"http://127.0.0.1:{server.port}"
        env = f"WEBHOOK_URL={url}/hook\nWEBHOOK_SECRET=shh\nTELEGRAM_API_URL={url}\nTELEGRAM_BOT_TOKEN=1:a"
        await fleet.apply(fleet.write("a", env=env, keeper=KEEPER))
        tools = await fleet.tools("a", "send", "path", "round_trip")
        async with fleet.hosted(), tools.gate() as gate:
            sent = [
                (await called(gate, "send", channel=one)).status for one in ("webhook", "telegram", "fax")
            ]
            inside = fleet.settings.home.root / (await called(gate, "path", name="a.txt")).result
            inside.with_name("link").symlink_to(tmp_path)
            escapes = [await called(gate, "path", name=name) for name in ("../../x", str(tmp_path), "link/x")]
            kept = [await called(gate, "round_trip", name=name) for name in ("a/b.bin", "../b.bin")]
            assert (await called(gate, "keep", words="x")).status == "denied"

    headers, body = received["/hook"]
    signed = f"{headers['webhook-id']}.{headers['webhook-timestamp']}.".encode() + body
    assert sent == ["ok", "ok", "failed"]
    assert (
        headers["webhook-signature"]
        == f"v1,{base64.b64encode(hmac.digest(b'shh', signed, 'sha256')).decode()}"
    )
    assert json.loads(body)["data"] == {"agent": "a", "recipient": "42", "text": "*hello*", "call_id": None}
    assert json.loads(received["/bot1:a/sendMessage"][1]) == {"chat_id": "42", "text": "*hello*"}
    assert all("leaves the agent's folder" in call.result for call in escapes)
    assert (kept[0].result, kept[1].status) == ("[0, 255]", "failed")


async def test_the_sample_researcher_answers_commands_only_and_says_when_it_is_paused(fleet):
    fleet.copy_examples()
    await fleet.apply()
    work = Work(fleet.database, fleet.settings, (await fleet.tools("researcher", "research")).agent)
    fleet.models.replies.append("Blue.")
    async with work.runner():
        chat = await work.chat()
        said = [(await chat.say(text)).output for text in ("Hello?", "/research What's the sky's colour?")]
        await fleet.move("researcher", State.PAUSING)
        with pytest.raises(RefusedError, match=r"Researcher is paus.*agent resume"):
            await chat.say("/research More?")

    assert said == ["This agent answers commands only. They are: /research question=….", "Blue."]
    assert [request["messages"][-1]["content"] for request in fleet.models.chats] == [
        "What's the sky's colour?"
    ]
    assert (fleet.models.keys, len(await fleet.assets("researcher"))) == ({"key-of-researcher"}, 1)
    assert await fleet.told() == ["Receptionist: The front desk is open."]
