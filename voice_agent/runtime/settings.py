"""Every setting. `make docs` turns the class's comments and docstrings into docs/reference/settings.md."""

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
    """Settings are environment variables.

    What the environment lacks is read from `.env` in the current folder, and then from `.env` in the home.
    Such a file has one `NAME=value` on each line, and `$` has no special meaning in it. An empty value counts
    as unset. A running process keeps the settings that it started with.
    """

    model_config = SettingsConfigDict(env_prefix=PREFIX, env_ignore_empty=True, frozen=True)

    # Where things are
    home_folder: Path = Field(default_factory=default_home, alias="VOICE_AGENT_HOME")
    """The folder with this installation's data, secrets and logs. On Linux the default is
    `~/.local/share/voice-agent`. Several homes can run side by side.
    """
    cache: Path = Field(default_factory=default_cache)
    """The folder for downloaded programs and models, which homes share. On Linux the default is
    `~/.cache/voice-agent`, or `/var/cache/voice-agent` for root.
    """
    log_level: str = "INFO"
    """The level of the worker's and the runner's logs. Other commands log only at `DEBUG`. No level logs speech."""
    app: str | None = None
    """The App to import: `FILE.py` or `MODULE`, followed by `:NAME` unless it is called `app`. It is not read
    from the current folder's `.env`, and is not backed up.
    """
    secret_key: SecretStr | None = None
    """A long random string that encrypts stored keys and passwords. Homes that share a database need the same
    one. By default one is generated in the home's `secrets/secret-key`.
    """
    second_secret_key: SecretStr | None = None
    """A key that only decrypts, for use while you change the first one."""
    skill_dirs: str = "__builtin__,skills"
    """The folders that developer skills are read from, separated by commas. Relative ones are under the home.
    `__builtin__` stands for the skills of the product and of installed packages. Of two skills with the same
    folder name the later one wins, and an account's own skill wins over both.
    """

    # Other services
    database_url: SecretStr | None = Field(None, alias="DATABASE_URL")
    """The address of your own Postgres. Without it, any command starts the embedded one."""
    livekit_url: str | None = Field(None, alias="LIVEKIT_URL")
    """The address of your own LiveKit server. Without it, a local one is started."""
    livekit_api_key: str | None = Field(None, alias="LIVEKIT_API_KEY")
    """Required with `LIVEKIT_URL`."""
    livekit_api_secret: SecretStr | None = Field(None, alias="LIVEKIT_API_SECRET")
    """Required with `LIVEKIT_URL`."""
    livekit_download_url: str = "https://github.com/livekit/livekit/releases/download"
    """Where the local LiveKit server is downloaded from, once. A mirror has the same folders, such as
    `v1.13.5`. If this does not answer within five seconds, the server is built with Go.
    """
    openai_api_key: SecretStr | None = Field(None, alias="OPENAI_API_KEY")
    """Moves speech recognition and chat to OpenAI, for agents that have not chosen other models. Any account
    but the operator's own needs a grant for it, from `voice-agent key grant`.
    """
    openai_base_url: str | None = Field(None, alias="OPENAI_BASE_URL")
    """Sends the requests that would go to OpenAI to another server, with or without a key."""

    # The worker
    worker_host: str = "127.0.0.1"
    """The address of the worker's health check."""
    worker_port: Annotated[int, Field(ge=0, le=65535)] | None = None
    """The port of the worker's health check; 0 takes any. The default is 8081, or a free port if that is taken."""
    worker_sessions: Count = 8
    """The most sessions that one worker takes at once. It takes fewer if processors or memory run short."""
    worker_cpu_percent: Annotated[int, Field(gt=0, le=100)] | Literal["off"] = 60
    """A worker takes no call that would make its machine's or container's processors busier than this.
    With `off` it does not look at them.
    """
    session_memory_mb: Count = 2048
    """A call or voice session whose process grows beyond this is ended as `lost`, within about five seconds.
    A call usually takes about 100 MB.
    """
    local_sessions: Count | None = None
    """How many of a worker's sessions may use the local chat model or recogniser. The default is one for
    every four cores, and at least 2.
    """
    drain_seconds: Seconds = 1800
    """How long a worker's sessions and a gateway's calls may go on after SIGTERM."""

    # The gateway
    gateway_host: str = "127.0.0.1"
    """The address on which the gateway serves Twilio's and Telnyx's routes. It serves nothing else."""
    gateway_port: Annotated[int, Field(ge=1, le=65535)] | None = None
    """The port of those routes, which your tunnel or proxy leads to. The default is 7810, or a free port if that
    is taken. A home keeps the one that it first got.
    """

    # The console and the API
    console_host: str = "127.0.0.1"
    """The address that `serve` listens on."""
    console_port: Annotated[int, Field(ge=0, le=65535)] | None = None
    """The port that `serve` listens on. The default is its last one, at first 7800, or a free one if that is taken."""
    console_url: str | None = None
    """The console's address behind a proxy, with no path. A request for any host but this one, loopback or
    the bound address is refused.
    """
    livekit_public_url: str | None = None
    """LiveKit's address for browsers, if they cannot use `LIVEKIT_URL`."""
    link_seconds: Seconds = 3600
    """How long an unused sign-in link works."""
    sign_in_seconds: Seconds = 30 * 86400
    """How long a browser stays signed in."""
    request_bytes: Count = 2 * 1024 * 1024
    """The largest request that the API accepts."""
    requests_per_minute: Count = 1200
    """Requests that each server accepts from one account, or from one address that has no valid token."""

    # Sessions
    ticket_seconds: Seconds = 300
    """How soon a room token must first be used."""
    agent_wait_seconds: Seconds = 5
    """How long `talk` waits for a worker to take its session."""
    reconnect_seconds: Seconds = 30
    """How long a session waits for an owner who left without hanging up."""
    idle_seconds: Seconds = 300
    """How much silence ends the owner's voice session. One that is stuck in a single state ends five minutes
    later.
    """
    lost_seconds: Seconds = 30
    """How long a session or a runner on another machine may go without a heartbeat before it counts as lost."""

    # Taking turns
    turn_detector: Literal["words", "audio", "none"] = "words"
    """What decides how long to wait for a speaker. `words` goes by what was asked and what was heard, in the call's
    language. `audio` asks LiveKit's local `v1-mini` model whether they have finished, which costs processor
    time at each pause. `none` always waits for `pause_seconds`.
    """
    pause_seconds: Annotated[float, Field(ge=0, le=10)] = 0.9
    """The time between the last sound of a finished sentence and the reply. With less, the agent answers sooner
    and cuts in more often. `words` waits 0.8 of it after a question, and 0.6 after a yes or a no that was asked for.
    """
    unfinished_pause_seconds: Annotated[float, Field(ge=0.5, le=4)] = 1.5
    """The same wait, when the turn detector finds that the speaker has not finished. `words` waits at least
    3 seconds after "um" and in the middle of a number.
    """
    speed_levers: bool = True
    """Transcribe early, take audio in small frames, synthesise a reply's first clause at once, keep the audio
    of fixed lines, and keep connections open. The last shows as a 404 in a provider's log every 50 seconds.
    With `off`, providers get fewer requests and replies are slower.
    """

    # Models
    recall_deadline_ms: Count = 50
    """How long a spoken reply waits for recall after the turn has ended. A memory that is found later costs a
    second request to the chat model, so raise this on a slow machine or with a hosted embedding model.
    """
    local_recall_deadline_ms: Count = 500
    """The same wait in chats and runs, and with a local chat model."""
    keyterms: bool = True
    """Tell the recogniser the agent's and the owner's name, the words in `pronunciation list` and the contacts' names.
    A call's is told only what any caller may hear. A hosted recogniser is sent them, and may charge for it.
    """
    model_deadline_seconds: Seconds = 10
    """How long a model may stay silent before a retry or the fallback. Local models, Ollama and llama.cpp get
    at least 120 seconds.
    """
    model_outage_seconds: Seconds = 15
    """For how long a failing model is asked again."""
    holding_phrase_seconds: Seconds = 2.5
    """How long a listener waits before the agent says "One moment, please". It repeats that after 15 seconds,
    then after 30 more, and so on. If the answer follows at once, it waits 5 seconds longer for the next minute.
    A realtime model does not say it.
    """

    # Tools
    tool_deadline_seconds: Seconds = 15
    """How long one tool call may take. Reaching its server first may take as long again. A preset can give a
    slow tool longer in chats and runs.
    """
    approval_seconds: Seconds = 120
    """How long a tool call in a conversation waits for approval."""
    server_start_seconds: Seconds = 30
    """How long an MCP server may take to start and list its tools."""
    filler_seconds: Seconds = 1.5
    """How long a tool may take before the agent says that it is working on it."""
    prompt_tools: Annotated[int, Field(ge=0, le=120)] = 20
    """With more MCP tools than this (12 for a local chat model), or 40,000 characters of them, the model gets
    `search_tools`, `describe_tool` and `call_tool` in their place. The trial model cannot use those.
    """
    tool_result_bytes: Annotated[int, Field(ge=256)] = 64 * 1024
    """A longer tool result is cut, with a marker."""

    # Calls
    call_seconds: Seconds = 1800
    """The longest that a call may last."""
    silence_seconds: Seconds = 30
    """How much silence ends a call. The agent asks once, half way through, and waits three times as long while
    the line is noisy. The agent's own work is not counted. If that keeps a caller waiting three times as long,
    or ten times with a local chat model, the call ends with an apology and as an error. A tool also gets the
    time for its approval and its deadline.
    """
    hold_seconds: Seconds = 600
    """How long the agent waits on hold."""
    ring_seconds: Seconds = 30
    """How long a call out rings."""
    transfer_seconds: Seconds = 20
    """How long the target of a transfer rings."""
    answer_seconds: Seconds = 6
    """How long the consent question and a read-back wait for an answer."""
    quiet_hours: str = "21:00-08:00"
    """When no call is dialled, in the account's time zone; or `off`."""
    daily_call_minutes: Count = 600
    """An account's call minutes in a day. Past them no call is taken or placed. Days go by the account's time
    zone, and a notice comes at 80% of this limit and of the next.
    """
    daily_dials: Count = 30
    """An account's calls out in a day."""
    daily_dials_per_number: Count = 3
    """An account's calls out to one number in a day."""
    daily_transfer_dials: Count = 100
    """Telephones that are rung for an account's warm transfers in a day."""
    daily_transfer_dials_per_caller: Count = 12
    """The same, for one caller's number. All withheld numbers count as one."""
    pin_tries: Count = 3
    """Attempts at a PIN on one call."""
    daily_pin_tries: Count = 10
    """Wrong PINs for one contact in a day."""
    daily_pin_screenings: Count = 20
    """How many entries of 4 to 12 digits a day are compared with all of an account's PINs, so that a PIN
    keyed from another phone does not reach the model. Past this limit, every such entry is kept from the
    model.
    """
    sip_port: Annotated[int, Field(ge=1, le=65535)] = 5060
    """The port of the SIP bridge that `dev --sip` starts. If the default is taken, a free one is used."""
    sip_media_ports: str | None = None
    """The UDP ports for that bridge's audio, such as `10000-10100`, with two for each call. It opens them on
    every interface, so `dev --sip` does not start until you name them.
    """
    twilio_api_url: str = "https://api.twilio.com"
    """Twilio's API, for all lines. For another region it is like `https://api.dublin.ie1.twilio.com`."""
    telnyx_api_url: str = "https://api.telnyx.com/v2"
    """Telnyx's API, for all lines."""

    # Runs
    run_seconds: Seconds = 600
    """How long one attempt at a run may take, waiting included."""
    run_approval_seconds: Seconds = 300
    """How long a run waits for an approval."""
    run_attempts: Count = 3
    """How often a run is started if its runners die."""
    run_steps: Count = 20
    """Requests to the chat model in one run."""
    runner_runs: Annotated[int, Field(ge=2)] = 4
    """Scheduled and manual runs that one runner does at once. Chats and subagents never wait behind them."""
    chat_characters: Count = 40_000
    """How much of a conversation the chat model is given. Past this, a chat loses its oldest turns. In speech
    the older half is summarised; that summary is never stored, and is dropped if consent is withdrawn or a
    memory that it may hold changes.
    """
    subagent_depth: Count = 3
    """How many levels of subagents there may be."""
    subagent_fan_out: Count = 8
    """Subagents that one run or voice session may start."""
    active_subagents: Count = 16
    """Subagents that one account may have queued or running."""
    shortest_interval_seconds: Seconds = 60
    """The shortest time between two runs of a schedule."""
    late_dial_seconds: Seconds = 900
    """A scheduled call that is later than this becomes a notice, and is not dialled."""
    role_seconds: Seconds = 30
    """How long a role may take to load, or to handle one command or event. It is then cancelled, and if it
    blocks, the process of the agent's roles is started again.
    """

    # Learning
    learning_seconds: Seconds = 120
    """How long a consolidation or an assessment may take. Error analysis and reflection always have 120 seconds."""
    daily_learning_calls: Annotated[int, Field(ge=0)] = 40
    """An account's requests to a model in a day for consolidation, assessment, error analysis and reflection
    together. Further runs are skipped.
    """
    pending_improvements: Count = 200
    """With this many improvements awaiting review, new ones are refused. Those from calls are refused at half
    of it.
    """

    # Sizes
    daily_tokens: Count = 5_000_000
    """An account's model tokens in a day. Past them no session begins. A notice comes at 80%."""
    memory_characters: Count = 4000
    """The longest memory."""
    maxim_characters: Count = 2000
    """Room for maxims in the prompt. One that does not fit is recalled like any other memory."""
    soul_characters: Count = 20_000
    """The longest soul."""
    note_characters: Count = 200_000
    """The longest note."""
    skill_bytes: Count = 1024 * 1024
    """The largest file of a skill. A skill may have 500 other files, of 16 times this size in all."""
    import_bytes: Count = 256 * 1024 * 1024
    """The largest file of memories or conversations that can be imported."""
    document_bytes: Count = 20 * 1024 * 1024
    """The largest file or web page that can be added as a document, also through the API."""
    document_seconds: Seconds = 120
    """How long reading one such file may take."""
    document_site_seconds: Seconds = 300
    """How long the pages of one site are fetched for."""
    document_passages: Count = 200_000
    """The most passages in all of an account's documents. One document has at most 50,000."""
    history_days: Count = 7
    """How many days a history search covers unless it says otherwise."""
    history_most_days: Count = 31
    """The most days that one history search may cover."""
    history_page: Count = 100
    """The most records on one page of history."""
    typed_characters: Count = 8000
    """The longest typed message. The agent asks for a longer one in parts."""
    audio_seconds: Seconds = 120
    """The longest file that `--audio` plays."""
    spool_bytes: Count = 16 * 1024 * 1024
    """The size of one session's spool while Postgres is away. Later entries are dropped, and the session says
    so.
    """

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

    @field_validator("sip_media_ports")
    @classmethod
    def _port_range(cls, ports: str | None) -> str | None:
        if ports is None:
            return None
        first, _, last = (part.strip() for part in ports.partition("-"))
        if not (first.isdecimal() and last.isdecimal() and 1024 <= int(first) < int(last) <= 65535):
            raise ValueError("write two ports above 1023, like 10000-10100")
        return f"{int(first)}-{int(last)}"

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

    @field_validator("livekit_download_url")
    @classmethod
    def _download_url(cls, url: str) -> str:
        return checked_url(url, ("http", "https"), "https://mirror.example.com/livekit")

    @field_validator("twilio_api_url", "telnyx_api_url")
    @classmethod
    def _carrier_url(cls, url: str) -> str:
        return checked_url(url, ("http", "https"), "https://api.twilio.com").rstrip("/")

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
        # It raises for a name that no client could look up.
        (parts.hostname or "").encode("idna")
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
