"""Gives uv the user's settings for pip, which uv does not read."""

import ast
import re
from collections.abc import Mapping
from pathlib import Path

_VARIABLES = {
    "index-url": ("UV_DEFAULT_INDEX",),
    "cert": ("SSL_CERT_FILE",),
    "client-cert": ("SSL_CLIENT_CERT",),
    "proxy": ("HTTP_PROXY", "HTTPS_PROXY"),
    "trusted-host": ("UV_INSECURE_HOST",),
    "find-links": ("UV_FIND_LINKS",),
    "timeout": ("UV_HTTP_TIMEOUT",),
    "default-timeout": ("UV_HTTP_TIMEOUT",),
}
# These change neither what is installed nor where it comes from.
_HARMLESS = {
    "break-system-packages",
    "cache-dir",
    "config-file",
    "disable-pip-version-check",
    "index",
    "no-cache-dir",
    "no-color",
    "no-input",
    "no-warn-script-location",
    "progress-bar",
    "quiet",
    "require-virtualenv",
    "retries",
    "root-user-action",
}


def for_uv(pip_config_list: str, environment: Mapping[str, str]) -> dict[str, str] | None:
    """The environment in which uv does as pip would. None if there is a setting that only pip would obey."""
    listed = re.findall(r"^(\S+?)\.([\w-]+)=(['\"].*)$", pip_config_list, re.MULTILINE)
    settings = {
        name: ast.literal_eval(value)
        # Each overrides those before it.
        for wanted in ("global", "install", ":env:")
        for section, name, value in listed
        if section == wanted and name not in _HARMLESS
    }
    if set(settings) - set(_VARIABLES):
        return None
    if bundle := environment.get("REQUESTS_CA_BUNDLE") or environment.get("CURL_CA_BUNDLE"):
        settings.setdefault("cert", bundle)
    given = {
        variable: written
        for name, value in settings.items()
        for variable in _VARIABLES[name]
        if (written := _as_uv_takes_it(name, value))
    }
    # What the user has set for uv itself comes first. Otherwise pip's settings override the environment, as in pip.
    return {
        **environment,
        **given,
        **{name: value for name, value in environment.items() if name[:3] == "UV_"},
    }


def _as_uv_takes_it(name: str, value: str) -> str:
    if name == "find-links":
        # pip passes over a folder that is not there.
        return ",".join(place for place in value.split() if "://" in place or Path(place).exists())
    if name.endswith("timeout"):
        return value.partition(".")[0]
    return " ".join(value.split())
