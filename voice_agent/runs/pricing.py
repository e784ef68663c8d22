"""Turns what sessions have used into money. A session is priced again only when it has used more."""

import asyncio
import importlib
import math
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import NamedTuple
from uuid import UUID

from knowledge import agents, costs, lines, session_costs
from knowledge.agents import Agent
from knowledge.database import Database, Scope
from knowledge.journal.entries import Usage
from knowledge.model_choices import ModelChoice, Stage
from policy.costs import Cost, CostPart, Rates, guess_for
from voice_agent.models.keys import LOCAL, OPENAI
from voice_agent.runtime.settings import Settings

CARRIER = "carrier"


class _Priced(NamedTuple):
    part: CostPart
    # What the cap counts if the part has no price.
    guess: float


async def price_stale(database: Database, settings: Settings, of_account: UUID | None = None) -> None:
    """Any process may do this, at any time."""
    async with database.operator() as scope:
        stale = await session_costs.stale(scope, of_account)
    for account_id, session_id in stale:
        await price(database, settings, account_id, session_id)


async def price(database: Database, settings: Settings, account_id: UUID, session_id: UUID) -> None:
    async with database.account(account_id) as scope:
        hosted = any(used.provider != LOCAL for used in await session_costs.usage(scope, session_id))
    if hosted:
        # It takes long, and the session's recorder would wait for the lock below.
        await asyncio.to_thread(_load_price_list)
    async with database.account(account_id) as scope:
        if not (taken := await session_costs.take(scope, session_id)):
            return
        agent_id, at, is_test = taken
        if agent_id is None:  # The session has been deleted.
            await session_costs.keep(scope, session_id)
            return
        agent, own = (
            await agents.find(scope, agent_id),
            {one.name: one.rates for one in await costs.prices(scope)},
        )
        parts = [
            _of_model(used, own, _url_of(used, agent, settings), at)
            for used in await session_costs.usage(scope, session_id)
            if used.input_tokens or used.output_tokens or used.characters or used.audio_seconds
        ]
        if not is_test:
            parts += await _of_carrier(scope, session_id, own)
        cost = Cost(parts=[part for part, _ in parts])
        guessed = sum(guess for part, guess in parts if part.amount is None)
        await session_costs.store(scope, session_id, cost, guessed)
        if cost.known or guessed:
            await costs.warn_near_cap(scope)
        if cost.unknown:
            await costs.warn_of_unpriced(scope, cost.unknown)


async def add_embeddings(scope: Scope, settings: Settings, choice: ModelChoice, tokens: int) -> None:
    used = Usage(
        stage=Stage.EMBEDDINGS, provider=choice.provider, model=choice.model or "", input_tokens=tokens
    )
    own = {one.name: one.rates for one in await costs.prices(scope)}
    url = choice.url or (settings.openai_base_url if choice.provider == OPENAI else None)
    # The price list takes long to load.
    await costs.add_to_day(scope, *await asyncio.to_thread(_of_model, used, own, url, datetime.now(UTC)))


def _load_price_list() -> None:
    importlib.import_module("voice_agent.models.prices").load()


def _of_model(used: Usage, own: Mapping[str, Rates], url: str | None, at: datetime) -> _Priced:
    name = f"{used.provider}/{used.model}".lower()
    if used.provider == LOCAL:
        return _Priced(CostPart(stage=used.stage, name=name, amount=0, source="local"), 0)
    if rates := own.get(name):
        amount = _at(rates, used)
    else:
        from voice_agent.models.prices import listed_cost  # noqa: PLC0415

        is_voice = used.stage == session_costs.CALLER_VOICE
        amount = listed_cost(used.model_copy(update={"stage": Stage.TTS}) if is_voice else used, url, at)
    source = "unknown" if amount is None else "owner" if rates else "library"
    part = CostPart.model_validate({"stage": used.stage, "name": name, "amount": amount, "source": source})
    # A speech model may report only tokens, or only its audio.
    guesses = (_at(guess_for(stage), used) for stage in (used.stage, Stage.REALTIME, Stage.STT))
    return _Priced(part, next(filter(None, guesses), 0))


def _at(rates: Rates, used: Usage) -> float | None:
    return rates.of(
        minutes=used.audio_seconds / 60,
        characters=used.characters,
        input_tokens=used.input_tokens,
        output_tokens=used.output_tokens,
    )


def _url_of(used: Usage, agent: Agent, settings: Settings) -> str | None:
    """Another server may use one of OpenAI's names for a model, and charge otherwise."""
    for stage in agent.models.values():
        for choice in (stage.primary, stage.fallback):
            if choice and choice.url and (choice.provider, choice.model) == (used.provider, used.model):
                return choice.url
    return settings.openai_base_url if used.provider == OPENAI else None


async def _of_carrier(scope: Scope, session_id: UUID, own: Mapping[str, Rates]) -> list[_Priced]:
    legs = await session_costs.legs(scope, session_id)
    local = {line.id for line in await lines.every(scope) if line.options.is_local} if legs else set()
    parts = []
    for line_id, number, direction, seconds in legs:
        if line_id not in local:
            name = f"{number}/{direction}" if f"{number}/{direction}" in own else f"{CARRIER}/{direction}"
            # Carriers bill each minute that is begun.
            minutes = max(1, math.ceil(seconds / 60))
            amount = own[name].of(minutes=minutes) if name in own else None
            source = "unknown" if amount is None else "owner"
            part = CostPart.model_validate(
                {"stage": CARRIER, "name": name, "amount": amount, "source": source}
            )
            parts.append(_Priced(part, guess_for(CARRIER).of(minutes=minutes) or 0))
    return parts
