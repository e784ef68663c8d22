"""One installation under light, steady traffic and no fault, measured whenever it is at rest."""

import asyncio
import itertools
import json
import os
import random
import time
from types import SimpleNamespace

import aiohttp
import psutil

from benchmarks.chaos import evidence, flatness
from benchmarks.chaos.machine import Service
from benchmarks.chaos.record import Errand, Kind, Played
from benchmarks.chaos.traffic import Script, Traffic
from benchmarks.targets import Target
from knowledge import chats, credentials
from voice_agent.client.chat import Chat

# One at a time, each followed by a chat, a run and requests to the API.
_SCRIPTS = (
    Script(Kind.CONSENTS, 1, uses_tool=True, errand=Errand.MESSAGE),
    Script(Kind.DECLINES, 0, errand=Errand.BOOKING, way="twilio"),
    Script(Kind.OWNER, 1, uses_tool=True),
    Script(Kind.CONSENTS, 0, errand=Errand.MESSAGE, way="registered"),
    Script(Kind.UNASKED, 1, errand=Errand.BOOKING),
    Script(Kind.WITHDRAWS, 1, way="telnyx"),
)
_EVERY_SECONDS = 30
_REST_SECONDS = 8
_PAGES = ("/api/inbox", "/api/bookings")


async def soak(site, minutes):
    played = Played("soak")
    traffic = Traffic(site, played, random.Random(0), 0, 1)
    await site.have_machines(1)
    await site.open_gateway()
    [machine] = site.machines
    console = Service(machine.home, "serve")
    await site.start(console)
    async with site.scope() as scope:
        _, token = await credentials.issue(scope, site.agent.account_id, credentials.Kind.TOKEN, "Soak")
    samples, failures, began = [], [], time.monotonic()
    for count, script in enumerate(itertools.cycle(_SCRIPTS), 1):
        if time.monotonic() > began + 60 * minutes:
            break
        await (caller := traffic.caller(script.kind, script.way)).converse(script)
        await traffic.ask_for_runs(1, scheduled=count % 2 == 0)
        failures += [*await _chat(site), *await _browse(console, token)]
        await asyncio.sleep(max(_REST_SECONDS, began + count * _EVERY_SECONDS - time.monotonic()))
        samples.append(await _sample(site, console))
        how = caller.record.dropped or "whole"
        print(
            f"soak {(time.monotonic() - began) / 60:5.1f} min, {how}: {json.dumps(samples[-1])}", flush=True
        )
    await evidence.gather(site, played)
    figure = f"{len(failures)} in {len(samples)} rounds{''.join(f'; {one}' for one in set(failures))}"
    played.targets += [
        Target("In the soak, chats and API requests that failed", "none", figure, not failures),
        *flatness.targets(samples),
    ]
    return played


async def _chat(site):
    async with site.scope() as scope:
        chat_id = await chats.begin(scope, site.agent)
    screen = SimpleNamespace(stream=lambda _: None, line=lambda *_: None)
    chat = Chat(site.database, site.settings, site.agent, chat_id, screen)
    run = await asyncio.wait_for(chat.say("What is new?"), 120)
    return [] if run.status == "succeeded" else [f"a chat's reply was {run.status}"]


async def _browse(console, token):
    failures = []
    async with aiohttp.ClientSession(headers={"Authorization": f"Bearer {token}"}) as http:
        for page in _PAGES:
            async with http.get(f"http://127.0.0.1:{console.record().port}{page}") as answer:
                await answer.read()
                failures += [] if answer.ok else [f"{page} answered {answer.status}"]
    return failures


async def _sample(site, console):
    [machine], postgres = site.machines, site.postgres().process
    # Its SIP client has a session of its own.
    gateway = psutil.Process(site.gateway.service.pid)
    families = {
        "the worker": machine.worker.family(),
        "the runner": machine.runner.family(),
        "the gateway": [gateway, *gateway.children(recursive=True)],
        "the console": console.family(),
        "LiveKit": site.livekit.family(),
        "Postgres": [postgres, *postgres.children()],
    }
    sample = {name: flatness.held_by(family) for name, family in families.items()}
    # A backend keeps open each table that it has read, and its connections are counted at both ends.
    del sample["Postgres"]["open files"], sample["Postgres"]["threads"]
    folders = (machine.home.root, machine.temporary, site.gateway.home.folder)
    files = sum(len(names) for folder in folders for *_, names in os.walk(folder))
    return sample | {"the homes": {"files": files}}
