"""Calls through a real room and a real worker: its logs, its files, its processes and the command line."""

import asyncio

from knowledge import agents
from knowledge.model_choices import Stage
from policy.channels import Channel
from tests.rig.models import Calls, sounding_seconds
from tests.rig.owner import SPEECH
from tests.rig.phone import ANN, phone_of
from tests.rig.tools import everything_stored
from voice_agent.runtime import audio


def in_files(site, marker):
    """Logs, spans, spools and temporary files."""
    files = [path for path in site.home.folder.rglob("*") if path.is_file()]
    assert "the tracer works" in (site.home.folder / "spans").read_text()
    return [path.name for path in files if path.exists() and marker.encode() in path.read_bytes()]


async def test_p1_without_consent_a_marker_is_nowhere_and_with_consent_the_same_search_finds_it(
    site, desk, desk_url
):
    async def talk(phone, marker):
        await phone.tools.add("desk", desk_url)
        await phone.tools.allow("desk/*", [Channel.PHONE], approval=False)
        await phone.tools.allow("desk/write", [Channel.PHONE], approval=True)
        await phone.call()
        if phone.line.options.consent == "ask":
            await phone.say("Yes.")
        failing, invented = Calls("desk__fail", {"text": marker}), Calls(marker, f'{{"{marker}')
        await phone.say(f"The word is {marker}.", failing, invented, f"You said {marker}.")

    async with phone_of(site.home) as without, phone_of(site.home, consent="ask") as twin:
        await asyncio.gather(talk(without, "zanzibar"), talk(twin, "quetzal"))
        await without.say("Write it.", Calls("desk__write", {"text": "zanzibar"}), "I cannot.")
        with site.proxy.down():
            await asyncio.gather(
                without.say("Again, zanzibar.", "Zanzibar."), twin.say("Again, quetzal.", "Fine.")
            )
            spooled = in_files(site, "zanzibar"), in_files(site, "quetzal")
        stored, _ = await asyncio.gather(without.hang_up(), twin.hang_up())
        tables = await everything_stored(without.database)

    assert (spooled[0], len(spooled[1])) == ([], 1)
    assert ("zanzibar" in tables.lower(), in_files(site, "zanzibar"), "quetzal" in tables) == (
        False,
        [],
        True,
    )
    assert "You said zanzibar." in without.heard
    assert (stored.turns, stored.consent.status, stored.call.number, stored.call.status) == (
        [],
        "off",
        ANN,
        "completed",
    )
    assert [(e.tool, e.status) for e in stored.tool_events] == [
        ("desk__fail", "failed"),
        ("", "denied"),
        ("desk__write", "denied"),
    ]
    assert (desk.effects, ANN[2:] in site.home.output("worker")) == ([], False)


async def test_call_simulate_makes_and_answers_calls_from_the_command_line(site):
    async with phone_of(site.home, consent="ask") as phone:
        home, user = site.home, ("--user", str(phone.agent.account_id))
        audio.write_wav(clip := home.folder / "clip.wav", SPEECH, 24000)
        phone.models.transcripts.append("What are your hours?")
        phone.models.replies.append("Nine to five.")
        made = await home.json(
            "call",
            "simulate",
            "--from",
            "anonymous",
            "--to",
            phone.line.number,
            "--press",
            "2#",
            "--audio",
            clip,
            "--no-start",
            *user,
        )
        shown = await home.json("session", "show", made["session_id"], *user)
        answering = asyncio.create_task(
            home.json("call", "simulate", "--answer", "--far-end", "busy", "--no-start", *user)
        )
        placed = await home.json("call", "place", ANN, "--objective", "Ask.", "--no-wait", *user)
        answered = await answering
        unknown = await home.fails("call", "simulate", "--from", ANN, "--to", "+12025550000", *user)

    assert (made["consent"]["status"], made["channel"], shown["turns"]) == ("declined", "phone", [])
    assert [turn["text"] for turn in made["turns"][-2:]] == ["What are your hours?", "Nine to five."]
    assert (answered["session_id"], answered["end_reason"]) == (placed["session_id"], "busy")
    assert "has no line +12025550000" in unknown


async def test_c1_a_call_through_a_trunk_that_has_no_bridge_fails_and_says_what_to_check(site):
    trunk = {"address": "127.0.0.1:9", "allowed_addresses": ["127.0.0.1"]}
    async with phone_of(site.home, trunk=trunk) as phone:
        await phone.place()
        call = (await phone.ended()).call

    assert (call.status, call.end_reason, phone.models.spoken) == ("failed", "trunk_failure", [])
    assert "line check" in call.problem


async def test_a_caller_hears_an_apology_when_a_trunk_has_only_the_trial_model(site):
    async with phone_of(site.home) as phone:
        await phone.add_line({"allowed_addresses": ["127.0.0.1/32"]})
        async with phone.scope() as scope:
            await agents.choose_model(scope, phone.agent, Stage.LLM, None)
        await phone.ring()
        stored = await phone.dropped()

    assert (stored.call.status, "--trial-model" in stored.call.problem) == ("refused", True)
    assert sounding_seconds(phone.room_client.heard) > 2
