"""Making an account's agents what their folders say, all of them or none."""

from collections.abc import Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from knowledge import agents, documents, skills
from knowledge.agents import Agent
from knowledge.database import Scope
from knowledge.fleet import declarations, environment, events, lifecycle
from knowledge.fleet.declarations import Declaration, Manifest
from knowledge.model_choices import Stage, StageChoice
from knowledge.recall import index
from knowledge.skills import Rule
from policy.errors import InvalidInputError
from policy.lifecycle import State
from voice_agent.fleet import own_models, role_capabilities
from voice_agent.fleet.folders import Folder
from voice_agent.fleet.manifest import Read
from voice_agent.fleet.role_config import load_config
from voice_agent.models.keys import Keys
from voice_agent.runtime import addresses
from voice_agent.runtime.settings import Settings
from voice_agent.skills import library

_MAXIMS = ("user", "self", "rules")


class Applied(NamedTuple):
    # Parents first.
    agents: list[Agent]
    warnings: list[str]


async def apply(
    scope: Scope, settings: Settings, folders: Sequence[Folder], *, overwrite_soul: bool = False
) -> Applied:
    """An error leaves the transaction to be rolled back."""
    # Two applies at once could otherwise each make half of a cycle.
    await agents.lock_all(scope)
    warnings = [warning for folder in folders for warning in folder.read.warnings]
    done = [
        await _apply(scope, settings, folder, warnings, overwrite_soul) for folder in _parents_first(folders)
    ]
    every = {one.id: one for one in await agents.every(scope)}
    for agent, folder in done:
        line = [agent]
        while (master_id := line[-1].master_id) and line[-1] not in line[:-1]:
            line.append(every[master_id])
            if master_id == agent.id:
                raise _cycle(folder.read, [one.name for one in line])
    await lifecycle.settle(scope)
    return Applied([await agents.find(scope, agent.id) for agent, _ in done], warnings)


def _parents_first(folders: Sequence[Folder]) -> list[Folder]:
    places: dict[tuple[str, str], int] = {}
    for place, folder in enumerate(folders):
        for field in ("id", "name"):
            value = getattr(folder.read.manifest, field)
            if (first := places.setdefault((field, value.lower()), place)) != place:
                raise InvalidInputError(
                    f"{folder.read.places[field]}: {folders[first].read.places[field]} has the {field} {value!r} too.",
                    "Give each agent its own.",
                )
    order = TopologicalSorter[int]()
    for place, folder in enumerate(folders):
        master = folder.read.manifest.master_id.lower()
        parent = places.get(("id", master), places.get(("name", master)))
        order.add(place, *([] if parent is None else [parent]))
    try:
        return [folders[place] for place in order.static_order()]
    except CycleError as error:
        ring = [folders[place].read for place in reversed(error.args[1])]
        raise _cycle(ring[0], [one.manifest.name for one in ring]) from None


def _cycle(read: Read, names: Sequence[str]) -> InvalidInputError:
    return InvalidInputError(
        f"{read.places['master_id']}: master_id makes a cycle: {' under '.join(names)}.",
        "Leave one of them without a master_id.",
    )


async def _apply(
    scope: Scope, settings: Settings, folder: Folder, warnings: list[str], overwrite_soul: bool
) -> tuple[Agent, Folder]:
    read, manifest, vault = folder.read, folder.read.manifest, addresses.vault(settings)
    agent, is_new = await _placed(scope, read)
    before = await declarations.of(scope, agent.id)
    earlier = before.manifest if before else Manifest(name=manifest.name, id=manifest.id, autostart=False)
    stored = await environment.read(scope, vault, agent.id)
    if folder.variables is None and stored:
        warnings.append(
            f"{agent.name} has no .env here, and keeps the one applied before. An empty one clears it."
        )
    changed = folder.variables is not None and await environment.replace(
        scope, vault, agent.id, folder.variables
    )
    with read.at("messages"):
        agent = await agents.change(
            scope,
            agent,
            description=_or_reset(manifest.description, earlier.description),
            greeting=_or_reset(manifest.messages.get("greeting"), earlier.messages.get("greeting")),
        )
    agent = await _choose_models(scope, settings, agent, read, earlier)
    await _set_skills(scope, settings, agent, read, earlier, warnings)
    if manifest.maxim_categories is not None or earlier.maxim_categories is not None:
        with read.at("memory"):
            categories = _MAXIMS if manifest.maxim_categories is None else manifest.maxim_categories
            agent = await agents.set_maxim_categories(scope, agent, categories)
    soul = await _write_soul(scope, settings, agent, read, before, warnings, overwrite_soul)
    problems = role_capabilities.problems(
        folder.roles, folder.sources, await load_config(scope, settings, agent)
    )
    same = (
        before
        and not changed
        and (manifest, folder.sources, folder.roles) == (earlier, before.sources, before.roles)
    )
    # Applying again is also how a disabled role is given another try.
    restart = not (same and before and not before.problems and not problems)
    await declarations.put(
        scope, agent.id, manifest, folder.roles, folder.sources, problems, soul, restart=restart
    )
    if not folder.roles and (dropped := await events.discard(scope, agent.id)):
        warnings.append(f"{agent.name} has no roles any more, so its {dropped} held events are dropped.")
    if is_new and not manifest.autostart:
        await lifecycle.end_boot(scope, agent.id, State.IDLE)
    elif manifest.autostart and agent.state in (State.IDLE, State.FAILED):
        await lifecycle.request(scope, agent, State.BOOTING)
    return agent, folder


async def _placed(scope: Scope, read: Read) -> tuple[Agent, bool]:
    """The agent with this id, else an undeclared one of this name, else a new one; and whether it is new."""
    manifest, every = read.manifest, await agents.every(scope)
    agent, namesake = _with_id(every, manifest.id), _named(every, manifest.name)
    if namesake and namesake is not agent and (agent or namesake.declared_id):
        raise InvalidInputError(
            f"{read.places['name']}: another agent is named {namesake.name}, "
            f"with the id {namesake.declared_id or namesake.id}.",
            "Choose another name, or give that id.",
        )
    master = manifest.master_id and (_with_id(every, manifest.master_id) or _named(every, manifest.master_id))
    if manifest.master_id and not master:
        raise InvalidInputError(
            f"{read.places['master_id']}: no agent has the id {manifest.master_id!r}.",
            "Apply the parent first, or the folder that holds both.",
        )
    known = agent or namesake
    agent = known or await declarations.add_booting_agent(scope, manifest.name)
    await agents.change(scope, agent, name=manifest.name)
    master_id = master.id if master else None
    return await declarations.place_agent(scope, agent.id, manifest, master_id), not known


def _with_id(every: Sequence[Agent], wanted: str) -> Agent | None:
    return next(
        (one for one in every if wanted.lower() in (str(one.id), (one.declared_id or "").lower())), None
    )


def _named(every: Sequence[Agent], wanted: str) -> Agent | None:
    return next((one for one in every if one.name.lower() == wanted.lower()), None)


def _or_reset(now: str | None, earlier: str | None) -> str | None:
    """What the manifest no longer says goes back to its default. What it never said is left to the commands."""
    return "" if now is None and earlier is not None else now


async def _choose_models(
    scope: Scope, settings: Settings, agent: Agent, read: Read, earlier: Manifest
) -> Agent:
    def is_from_env(own: StageChoice) -> bool:
        # `model set` can give OpenAI neither a URL nor such a key.
        one = own.primary
        return bool(
            one and ((one.key or "").startswith(environment.PREFIX) or (one.provider == "openai" and one.url))
        )

    by_hand: Mapping[Stage, StageChoice] = {
        stage: own
        for stage, own in agent.models.items()
        if stage not in earlier.models and not is_from_env(own)
    }
    variables = await environment.read(scope, addresses.vault(settings), agent.id)
    wanted = {
        **by_hand,
        **own_models.chosen(read, agent.id, variables, await Keys.load(scope, settings), by_hand),
    }
    for stage in Stage:
        if (own := wanted.get(stage, StageChoice())) != agent.models.get(stage, StageChoice()):
            await agents.choose_model(scope, agent, stage, own.primary)
            agent = await agents.choose_model(scope, agent, stage, own.fallback, fallback=True)
            if stage is Stage.EMBEDDINGS:
                await index.embed_later(scope, agent.account_id, agent.id)
    return agent


async def _set_skills(
    scope: Scope, settings: Settings, agent: Agent, read: Read, earlier: Manifest, warnings: list[str]
) -> None:
    wanted = read.manifest.skills
    if not (wanted or earlier.skills):
        return
    has = await library.of(scope, agent, settings)
    for rule in Rule:
        if rule in wanted or rule in earlier.skills:
            slugs = wanted.get(rule, [])
            await skills.remove_rules(
                scope, agent, rule, [one for one in getattr(has.rules, rule) if one not in slugs]
            )
            await skills.add_rules(scope, agent, rule, slugs)
    for slug in sorted(
        {one for slugs in wanted.values() for one in slugs} - {one.skill.slug for one in has.entries}
    ):
        warnings.append(
            f"{read.places['skills']}: {agent.name} has no skill {slug} yet. See `voice-agent skill list`."
        )


async def _write_soul(
    scope: Scope,
    settings: Settings,
    agent: Agent,
    read: Read,
    before: Declaration | None,
    warnings: list[str],
    overwrite: bool,
) -> str | None:
    """Returns the soul as an apply has last left it."""
    rules, applied, soul = read.manifest.rules, before.applied_soul if before else None, documents.Kind.SOUL
    if rules is None:
        return applied
    now = await documents.current(scope, agent, soul)
    if now.revision and now.text not in (applied, rules) and not overwrite:
        warnings.append(
            f"{read.places['rules']}: the soul of {agent.name} has been edited, and is kept in place of these rules. "
            "See `voice-agent soul diff`; --overwrite-soul replaces it."
        )
        return applied
    with read.at("rules"):
        await documents.save(
            scope,
            agent,
            soul,
            rules,
            based_on=now.revision,
            limit=settings.soul_characters,
            reason="Applied agent.yml.",
        )
    return (await documents.current(scope, agent, soul)).text
