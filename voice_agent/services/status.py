"""What an installation is doing now."""

from pathlib import Path
from urllib.parse import urlsplit

from pydantic import BaseModel, Field

from knowledge import notices
from knowledge.accounts import Account
from knowledge.agents import Agent
from knowledge.database import Database
from knowledge.model_choices import ModelChoice, Stage, StageChoice
from voice_agent.devstack.service_specs import Service
from voice_agent.devstack.stack import DEV
from voice_agent.models.keys import OPENAI, Keys
from voice_agent.models.selection import LOCAL, label, select
from voice_agent.runtime import addresses, gateway_address, processes
from voice_agent.runtime.settings import Settings


class StageStatus(ModelChoice, frozen=True):
    chosen: bool
    # `stored`, `environment` or None.
    key_source: str | None
    fallback: ModelChoice | None
    described: str = Field(exclude=True)


class Status(BaseModel, frozen=True):
    home: Path
    account: str
    agent: str
    database: str
    livekit_url: str | None
    sip_address: str | None
    console_url: str | None
    # Where a tunnel or a proxy must lead, for Twilio's and Telnyx's calls.
    gateway_url: str | None
    worker_health_url: str | None
    # The process ids of each service that this home has running.
    running: dict[str, list[int]]
    models: dict[Stage, StageStatus]
    unread_notices: int


async def status_of(database: Database, settings: Settings, account: Account, agent: Agent) -> Status:
    async with database.account(account.id) as scope:
        keys = await Keys.load(scope, settings)
        unread = len(await notices.recent(scope))
    livekit, worker = addresses.livekit(settings), processes.find(settings.home, Service.WORKER)
    pids = {
        str(name): [record.pid for record in processes.running(settings.home, name)]
        for name in (DEV, *Service)
    }
    address = urlsplit(database.url).netloc.rpartition("@")[2]
    return Status(
        home=settings.home.root,
        account=account.name,
        agent=agent.name,
        database=f"{'DATABASE_URL' if settings.database_url else 'embedded'}, at {address or 'a local socket'}",
        livekit_url=livekit.url if livekit else None,
        console_url=addresses.console_url(settings),
        gateway_url=gateway_address.url(settings, gateway.port)
        if (gateway := processes.find(settings.home, Service.GATEWAY))
        else None,
        sip_address=f"127.0.0.1:{bridge.port}"
        if (bridge := processes.find(settings.home, Service.SIP))
        else None,
        worker_health_url=f"http://{settings.worker_host}:{worker.port}/healthz"
        if worker and worker.port
        else None,
        running={name: found for name, found in pids.items() if found},
        models=stages_of(agent, keys),
        unread_notices=unread,
    )


def stages_of(agent: Agent, keys: Keys) -> dict[Stage, StageStatus]:
    stages = {}
    for stage, (primary, *fallbacks) in select(agent.models, keys).items():
        chosen = agent.models.get(stage, StageChoice()).primary is not None
        own_key = primary.key or (None if primary.provider == LOCAL or primary.url else primary.provider)
        source = keys.source(own_key) if own_key else None
        notes = ["chosen" if chosen else "default"]
        if source:
            notes.append("stored key" if source == "stored" else "key from the environment")
        if primary.provider == OPENAI and keys.settings.openai_base_url:
            notes.append("at OPENAI_BASE_URL")
        described = f"{label(primary)} ({', '.join(notes)})"
        stages[stage] = StageStatus(
            **dict(primary),
            chosen=chosen,
            key_source=source,
            fallback=fallbacks[0] if fallbacks else None,
            described=", then ".join([described, *map(label, fallbacks)]),
        )
    return stages
