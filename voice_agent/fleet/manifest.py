"""Reading agent.yml."""

import contextlib
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import ValidationError

from knowledge import agents, text
from knowledge.fleet import rates
from knowledge.fleet.declarations import Manifest
from knowledge.model_choices import ModelChoice, Stage, StageChoice
from knowledge.skills import Rule, slug_of
from voice_agent.fleet.yaml_fields import Field, located
from voice_agent.runtime.text_files import read_text

_FILE_BYTES = 1024 * 1024
# The keys that are accepted, each with what the reference says of it.
TOP_KEYS = {
    "name": "Required. The agent's name.",
    "id": "Required. Any text by which the agent is found again, so that its name can change. A "
    "new id adopts an agent of the same name that has no agent.yml yet.",
    "master_id": "Its parent's id or name. A parent starts first, and their roles can send each other "
    "events.",
    "description": "What it is for. This is part of its prompt, except on calls.",
    "autostart": "With `false`, it is idle until `agent start`.",
    "conversational": "With `false`, it answers only `/COMMAND` messages, and refuses voice sessions and "
    "calls.",
    "roles": "The files of `roles/` to load. By default, all whose names do not begin with `_`.",
    "personality": "`rules` is its soul, as text or a list. `messages` holds texts for its roles, of "
    "which `greeting` is also its first words to you.",
    "rate_limit_max_calls": "The most sessions and runs, the most commands, and the most events in one window. "
    "The three are counted apart. Further events wait, and the rest is refused. Without "
    "it, commands and events have 600 each.",
    "rate_limit_window": "That window, in seconds. The default is 60.",
    "models": "For each stage, `PROVIDER MODEL` or a mapping of a model's keys. A mapping may add a "
    "`fallback` of the same form.",
    "skills": "The lists `preload`, `allow` and `exclude`, as the `skill` commands of those names set them.",
    "memory": "`maxim_categories` lists the categories that stand in the prompt. The default is "
    "`[user, self, rules]`.",
}
MODEL_KEYS = {
    "provider": "`local`, `openai`, `compatible`, or the name of a plugin.",
    "model": "By default, the provider's own.",
    "url": "The address of a compatible server.",
    "voice": "For `tts` and `realtime`.",
    "language": "A code such as `de`, or `auto`.",
    "key": "The name of a variable in the agent's `.env`, or of a stored key.",
    "options": "A mapping of what `model set --option` takes.",
}
_NO_SCOPE = (
    "scope",
    "A memory belongs to its agent: remove this, and share single ones with `voice-agent memory`.",
)


class Read(NamedTuple):
    manifest: Manifest
    # The file and line of each field that later checks may refuse.
    places: dict[str, str]
    warnings: list[str]

    def at(self, field: str) -> contextlib.AbstractContextManager[None]:
        return located(self.places.get(field, self.places["name"]))


def read(path: Path) -> Read:
    warnings: list[str] = []
    root = Field.root(
        path,
        read_text(path, _FILE_BYTES),
        warnings,
        if_empty="Give it at least a name and an id.",
        if_several="Give each agent its own folder.",
    )
    top = root.fields(TOP_KEYS)
    places = {name: field.place for name, field in top.items()}
    values: dict[str, Any] = {}
    for name in ("name", "id"):
        if name not in top or not (written := top[name].text(or_number=name == "id")):
            raise top.get(name, root).error(
                f"the agent has no {name}.", f"Add a line like `{name}: reception`."
            )
        with located(places[name]):
            values[name] = text.name(written, "agent" if name == "name" else "id")
    if field := top.get("master_id"):
        values["master_id"] = " ".join(field.text(or_number=True).split())
    if field := top.get("description"):
        written = field.text()
        with located(field.place):
            values["description"] = text.bounded(written, "description", agents.DESCRIPTION_CHARACTERS)
    values |= {name: top[name].truth() for name in ("autostart", "conversational") if name in top}
    if field := top.get("roles"):
        values["roles"] = list(dict.fromkeys(name.removesuffix(".py") for name in field.texts()))
    if field := top.get("rate_limit_max_calls"):
        values["rate_limit_max_calls"] = int(field.number(rates.MOST, whole=True))
    if field := top.get("rate_limit_window"):
        values["rate_limit_window"] = field.number(366 * 86400)
    personality = top["personality"].fields(("rules", "messages")) if "personality" in top else {}
    if field := personality.get("rules"):
        values["rules"], places["rules"] = field.prose() or None, field.place
    if field := personality.get("messages"):
        values["messages"] = {name: one.text() for name, one in field.fields().items()}
        places["messages"] = field.place
    if field := top.get("models"):
        stages = field.fields(list(Stage))
        values["models"] = {stage: _stage(one) for stage, one in stages.items()}
        places |= {one.name: one.place for one in stages.values()}
    if field := top.get("skills"):
        values["skills"] = {rule: _slugs(one) for rule, one in field.fields(list(Rule)).items()}
    if "memory" in top and (
        field := top["memory"].fields(["maxim_categories"], _NO_SCOPE).get("maxim_categories")
    ):
        values["maxim_categories"] = field.texts()
    return Read(Manifest(**values), places, warnings)


def _stage(field: Field) -> StageChoice:
    if not field.is_mapping:
        return StageChoice(primary=_choice(field, {}))
    parts = field.fields((*MODEL_KEYS, "fallback"))
    fallback = None
    if second := parts.pop("fallback", None):
        fallback = _choice(second, second.fields(MODEL_KEYS) if second.is_mapping else {})
    return StageChoice(primary=_choice(field, parts) if parts else None, fallback=fallback)


def _choice(field: Field, parts: dict[str, Field]) -> ModelChoice:
    """`PROVIDER MODEL` on one line, or its parts."""
    values: dict[str, Any] = {
        name: one.plain() if name == "options" else one.text() for name, one in parts.items()
    }
    if not field.is_mapping:
        values = dict(zip(MODEL_KEYS, field.text().split(None, 1), strict=False))
    if not values.get("provider"):
        raise field.error(
            f"{field.name} names no provider.", "Give one, such as openai, compatible or local."
        )
    try:
        return ModelChoice(**values | {"provider": values["provider"].lower()})
    except ValidationError:
        raise parts["options"].error(
            f"{field.name}.options must be a mapping of plain values.", "Write `name: value`."
        ) from None


def _slugs(field: Field) -> list[str]:
    if not all(slugs := [slug_of(name) for name in field.texts()]):
        raise field.error(
            f"{field.name} has an entry that is no skill's name.", "See `voice-agent skill list`."
        )
    return slugs
