"""Every setting, read from the environment. docs/settings.md lists them."""

import difflib
import logging
import os
import re
from datetime import time
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import Field, SecretStr, ValidationError, field_validator, model_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from policy.call_rules import Limits
from policy.delegation import Caps
from policy.errors import InvalidInputError
from voice_agent.runtime import app_location, environment
from voice_agent.runtime.home import Home, default_cache, default_home

PREFIX = "VOICE_AGENT_"
Seconds = Annotated[float, Field(gt=0, le=366 * 86400)]
Count = Annotated[int, Field(gt=0)]


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix=PREFIX, env_ignore_empty=True, frozen=True)

    home_folder: Path = Field(default_factory=default_home, alias="VOICE_AGENT_HOME")
    cache: Path = Field(default_factory=default_cache)
    log_level: str = "INFO"
    app: str | None = None
    secret_key: SecretStr | None = None
    second_secret_key: SecretStr | None = None

    database_url: SecretStr | None = Field(None, alias="DATABASE_URL")
    livekit_url: str | None = Field(None, alias="LIVEKIT_URL")
    livekit_api_key: str | None = Field(None, alias="LIVEKIT_API_KEY")
    livekit_api_secret: SecretStr | None = Field(None, alias="LIVEKIT_API_SECRET")
    openai_api_key: SecretStr | None = Field(None, alias="OPENAI_API_KEY")
    openai_base_url: str | None = Field(None, alias="OPENAI_BASE_URL")

    worker_host: str = "127.0.0.1"
    worker_port: Annotated[int, Field(ge=0, le=65535)] | None = None
    worker_sessions: Count = 8
    drain_seconds: Seconds = 1800

    console_host: str = "127.0.0.1"
    console_port: Annotated[int, Field(ge=0, le=65535)] | None = None
    console_url: str | None = None
    livekit_public_url: str | None = None
    link_seconds: Seconds = 3600
    sign_in_seconds: Seconds = 30 * 86400
    request_bytes: Count = 2 * 1024 * 1024
    requests_per_minute: Count = 1200

    ticket_seconds: Seconds = 300
    agent_wait_seconds: Seconds = 5
    reconnect_seconds: Seconds = 30
    idle_seconds: Seconds = 300
    lost_seconds: Seconds = 30
    turn_detector: Literal["words", "audio", "none"] = "words"
    pause_seconds: Annotated[float, Field(ge=0, le=10)] = 0.95
    unfinished_pause_seconds: Annotated[float, Field(ge=0.5, le=4)] = 1.5
    speed_levers: bool = True
    recall_deadline_ms: Count = 50
    local_recall_deadline_ms: Count = 500
    model_deadline_seconds: Seconds = 10
    model_outage_seconds: Seconds = 15
    holding_phrase_seconds: Seconds = 2.5
    tool_deadline_seconds: Seconds = 15
    approval_seconds: Seconds = 120
    server_start_seconds: Seconds = 30
    filler_seconds: Seconds = 1.5
    prompt_tools: Annotated[int, Field(ge=0, le=120)] = 20
    tool_result_bytes: Annotated[int, Field(ge=256)] = 64 * 1024
    call_seconds: Seconds = 1800
    silence_seconds: Seconds = 30
    hold_seconds: Seconds = 600
    ring_seconds: Seconds = 30
    transfer_seconds: Seconds = 20
    answer_seconds: Seconds = 6
    quiet_hours: str = "21:00-08:00"
    daily_call_minutes: Count = 600
    daily_dials: Count = 30
    daily_dials_per_number: Count = 3
    pin_tries: Count = 3
    daily_pin_tries: Count = 10
    daily_pin_screenings: Count = 20
    sip_port: Annotated[int, Field(ge=1, le=65535)] = 5060
    run_seconds: Seconds = 600
    run_approval_seconds: Seconds = 300
    run_attempts: Count = 3
    run_steps: Count = 20
    runner_runs: Annotated[int, Field(ge=2)] = 4
    chat_characters: Count = 40_000
    subagent_depth: Count = 3
    subagent_fan_out: Count = 8
    active_subagents: Count = 16
    shortest_interval_seconds: Seconds = 60
    late_dial_seconds: Seconds = 900
    role_seconds: Seconds = 30
    learning_seconds: Seconds = 120
    daily_learning_calls: Annotated[int, Field(ge=0)] = 40
    pending_improvements: Count = 200
    daily_tokens: Count = 5_000_000
    memory_characters: Count = 4000
    maxim_characters: Count = 2000
    soul_characters: Count = 20_000
    note_characters: Count = 200_000
    skill_bytes: Count = 1024 * 1024
    skill_dirs: str = "__builtin__,skills"
    import_bytes: Count = 256 * 1024 * 1024
    history_days: Count = 7
    history_most_days: Count = 31
    history_page: Count = 100
    typed_characters: Count = 8000
    audio_seconds: Seconds = 120
    spool_bytes: Count = 16 * 1024 * 1024

    @property
    def home(self) -> Home:
        return Home(self.home_folder)

    @property
    def call_limits(self) -> Limits:
        """Without a line's own limit on calls at once."""
        quiet = _quiet_hours(self.quiet_hours)
        return Limits(0, self.daily_call_minutes, self.daily_dials, self.daily_dials_per_number, *quiet)

    @property
    def subagent_caps(self) -> Caps:
        return Caps(self.subagent_depth, self.subagent_fan_out, self.active_subagents)

    def with_database(self, url: str) -> Self:
        """For a child process, which then leaves starting Postgres to its parent."""
        return self.model_copy(update={"database_url": SecretStr(url)})

    def as_variables(self) -> dict[str, str]:
        """The environment from which a child process reads these same settings."""
        return {
            variable(field): value.get_secret_value() if isinstance(value, SecretStr) else str(value)
            for field, value in self
            if value is not None and field in {"home_folder", "cache", *self.model_fields_set}
        }

    @field_validator("quiet_hours")
    @classmethod
    def _two_times(cls, hours: str) -> str:
        _quiet_hours(hours)
        return hours

    @model_validator(mode="before")
    @classmethod
    def _without_stray_space(cls, values: dict[str, Any]) -> dict[str, Any]:
        stripped = {name: v.strip() if isinstance(v, str) else v for name, v in values.items()}
        return {name: value for name, value in stripped.items() if value != ""}

    @field_validator("home_folder", "cache")
    @classmethod
    def _absolute_folder(cls, path: Path) -> Path:
        path = path.expanduser().absolute()
        if os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises where access is denied)
            raise ValueError(f"{path} is a file, not a folder")
        return path

    @field_validator("log_level")
    @classmethod
    def _known_level(cls, level: str) -> str:
        level = logging.getLevelName(int(level)) if level.isdecimal() else level.upper()
        if level not in logging.getLevelNamesMapping():
            raise ValueError("it must be DEBUG, INFO, WARNING, ERROR or CRITICAL")
        return level

    @field_validator("database_url")
    @classmethod
    def _postgres_url(cls, url: SecretStr | None) -> SecretStr | None:
        if url is None:
            return None
        scheme, separator, rest = url.get_secret_value().partition("://")
        # SQLAlchemy's spelling, postgresql+asyncpg://, is what many people have at hand.
        if not separator or scheme.partition("+")[0].lower() not in ("postgres", "postgresql"):
            raise ValueError("it must look like postgresql://user:password@host:5432/database")
        return SecretStr(f"postgresql://{rest}")

    @field_validator("livekit_url", "livekit_public_url")
    @classmethod
    def _websocket_url(cls, url: str | None) -> str | None:
        if url is None:
            return None
        url = checked_url(url, ("ws", "wss", "http", "https"), "wss://livekit.example.com")
        return "ws" + url.removeprefix("http") if url.startswith("http") else url

    @field_validator("openai_base_url")
    @classmethod
    def _http_url(cls, url: str | None) -> str | None:
        return url and checked_url(url, ("http", "https"), "https://api.openai.com/v1")

    @field_validator("console_url")
    @classmethod
    def _origin(cls, url: str | None) -> str | None:
        example = "https://assistant.example.com"
        url = url and checked_url(url, ("http", "https"), example).lower()
        if url and not re.fullmatch(r"https?://[^/?#@]+", url):
            raise ValueError(f"it must look like {example}, with no path")
        return url

    @field_validator("openai_api_key")
    @classmethod
    def _fits_a_header(cls, key: SecretStr | None) -> SecretStr | None:
        if key is not None and not all("!" <= character <= "~" for character in key.get_secret_value()):
            raise ValueError("it holds a space or a character that no key has")
        return key

    @model_validator(mode="after")
    def _livekit_is_complete(self) -> Self:
        keys = {"LIVEKIT_API_KEY": self.livekit_api_key, "LIVEKIT_API_SECRET": self.livekit_api_secret}
        if self.livekit_url and (missing := [name for name, value in keys.items() if value is None]):
            raise InvalidInputError(
                f"LIVEKIT_URL is set without {' and '.join(missing)}.",
                "Set all three, or unset LIVEKIT_URL to use the local server.",
            )
        return self


def _quiet_hours(written: str) -> tuple[time, time]:
    if written.lower() in ("off", "none"):
        return time(), time()
    if not (found := re.fullmatch(r"([01]?\d|2[0-3]):([0-5]\d) ?- ?([01]?\d|2[0-3]):([0-5]\d)", written)):
        raise ValueError("it must look like 21:00-08:00, or be off")
    return time(int(found[1]), int(found[2])), time(int(found[3]), int(found[4]))


def checked_url(url: str, schemes: tuple[str, ...], example: str) -> str:
    """The URL without a trailing slash; ValueError, which does not repeat it, if it is not one."""
    try:
        parts = urlsplit(url)
        valid = parts.scheme in schemes and bool(parts.hostname) and parts.port != 0 and " " not in url
    except ValueError:
        valid = False
    if not valid:
        raise ValueError(f"it must look like {example}")
    return parts.geturl().rstrip("/")


def variable(field: str) -> str:
    """The environment variable behind a field of Settings."""
    known = Settings.model_fields.get(field)
    return field.upper() if known is None else known.alias or PREFIX + field.upper()


def load(app: str | None = None) -> Settings:
    """For a process's entry point. `app` is where the App is, if the App itself is the program."""
    environment.load_env_files()
    environment.bypass_proxies()
    settings = from_environment()
    app = app or settings.app or app_location.served(settings.home)
    return settings.model_copy(update={"app": app})


def from_environment() -> Settings:
    try:
        return Settings()
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        problem = first["msg"].removeprefix("Value error, ").replace("Input should", "it should")
        raise InvalidInputError(
            f"{variable(str(first['loc'][0]))} is wrong: {problem}.",
            "Change it in the environment or in .env.",
        ) from None


def misspelt_variables() -> dict[str, str]:
    """Variables that are set, mean nothing, and look like one that does."""
    known = [variable(field) for field in Settings.model_fields]
    ours = [name.removeprefix(PREFIX) for name in known if name.startswith(PREFIX)]
    return {
        name: PREFIX + close[0]
        for name in os.environ
        if name.startswith(PREFIX) and name not in known
        if (close := difflib.get_close_matches(name.removeprefix(PREFIX), ours, n=1, cutoff=0.8))
    }
