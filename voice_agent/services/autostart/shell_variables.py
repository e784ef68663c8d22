"""The variables of the shell that installs the units. systemd gives a unit none of them."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from policy.errors import RefusedError
from voice_agent.models import plugins
from voice_agent.runtime import app_location, env_files
from voice_agent.runtime.home import Home
from voice_agent.runtime.settings import Settings, variable
from voice_agent.services.backups import variables

# These are read before any `.env`.
_OF_THE_PROGRAM = ("PATH", "PYTHONPATH", "LD_LIBRARY_PATH")
_OF_LIBRARIES = re.compile(
    r"(OPENAI|OTEL|ELEVEN|AZURE_SPEECH)_\w+|PG(PASS\w+|SSL\w+|USER|HOST|PORT|DATABASE)|(?i:(https?|all)_proxy)"
    r"|SSL_CERT_(FILE|DIR)|REQUESTS_CA_BUNDLE|HF_ENDPOINT|GOOGLE_(APPLICATION_CREDENTIALS|CLOUD_\w+)|TZ"
)
_LOOKS_LIKE_A_KEY = re.compile(r"\w+_(KEY|KEY_ID|TOKEN|SECRET|PASSWORD)")


class Sorted(NamedTuple):
    # Only paths.
    for_unit: dict[str, str]
    # What the home's `.env` lacks.
    for_home: dict[str, str]
    # The names of keys that may be another program's.
    left_out: list[str]


def sort(settings: Settings) -> Sorted:
    for_unit = {
        "VOICE_AGENT_HOME": str(settings.home.root.resolve()),
        "VOICE_AGENT_CACHE": str(settings.cache),
    }
    for name in _OF_THE_PROGRAM:
        if folders := [one for one in os.environ.get(name, "").split(os.pathsep) if one.startswith("/")]:
            for_unit[name] = os.pathsep.join(dict.fromkeys(folders))
    if settings.app:
        for_unit["VOICE_AGENT_APP"] = app_location.absolute(settings.app)
    in_home, here = _read(variables.path_in(settings.home)), _read(Path.cwd() / ".env")
    ours = {*map(variable, Settings.model_fields), *here, *in_home}
    ours |= {f"{plugin.upper()}_API_KEY" for plugin in plugins.installed()}
    given = {
        name: value.strip()
        for name, value in os.environ.items()
        if value.strip() and name not in for_unit and name.lower() != "no_proxy"
    }
    needed = {name: value for name, value in given.items() if name in ours or _OF_LIBRARIES.fullmatch(name)}
    if differing := sorted(name for name, value in needed.items() if in_home.get(name, value) != value):
        raise RefusedError(
            f"{variables.path_in(settings.home)} has another value for {', '.join(differing)} than this shell "
            "or this folder's .env, and the service would use that one. Nothing was changed.",
            "Make them agree, or unset one.",
        )
    # Every command adds loopback to this one, so it never equals the file's, and matters only with a proxy.
    if any(name.lower().endswith("_proxy") for name in needed) and "NO_PROXY" not in in_home:
        needed["no_proxy"] = os.environ.get("no_proxy", "")
    return Sorted(
        for_unit,
        {name: value for name, value in needed.items() if value and name not in in_home},
        sorted(name for name in given if name not in needed and _LOOKS_LIKE_A_KEY.fullmatch(name)),
    )


def save(home: Home, added: dict[str, str]) -> None:
    if not added:
        return
    path = variables.path_in(home).resolve()
    text, draft = variables.with_added(home, added), path.with_name(f"{path.name}.new")
    draft.touch(mode=0o600)
    draft.write_text(text, encoding="utf-8")
    draft.replace(path)


def _read(path: Path) -> dict[str, str]:
    found = env_files.read(path) if os.path.isfile(path) else {}  # noqa: PTH113 (Path's raises if denied)
    return {name: value for name, value in found.items() if value}
