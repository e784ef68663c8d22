"""The only changes to this process's environment: for libraries that take their options from nowhere else."""

import os
from pathlib import Path

from voice_agent.runtime import env_files, loopback
from voice_agent.runtime.home import default_home

# These would send speech to LiveKit's cloud or to a log, or take jobs that are not ours.
_UNWANTED_LIVEKIT_VARIABLES = (
    "LIVEKIT_AGENT_NAME_OVERRIDE",
    "LIVEKIT_DEV_MODE",
    "LIVEKIT_OBSERVABILITY_URL",
    "LIVEKIT_REMOTE_EOT_URL",
    "LK_OPENAI_DEBUG",
)


def load_env_files() -> None:
    """Fill in what the environment lacks from `./.env`, then from the home's. Plugins find their keys there."""
    # Merely being in a folder must not run its code.
    _load(Path.cwd() / ".env", without="VOICE_AGENT_APP")
    home = os.environ.get("VOICE_AGENT_HOME", "").strip() or default_home()
    _load(Path(home).expanduser() / ".env")


def bypass_proxies() -> None:
    """Keep a configured proxy from being sent what is meant for this machine."""
    listed = os.environ.get("no_proxy") or os.environ.get("NO_PROXY") or ""
    if listed != "*":
        hosts = dict.fromkeys([*filter(None, listed.split(",")), loopback.HOST, "localhost"])
        os.environ["no_proxy"] = os.environ["NO_PROXY"] = ",".join(hosts)


def configure_livekit_agents(*, audio_turn_detector: bool) -> None:
    for name in _UNWANTED_LIVEKIT_VARIABLES:
        os.environ.pop(name, None)
    # Left unset, this has the turn detector's 240 MB loaded into the process from which jobs are forked.
    if audio_turn_detector:
        os.environ.pop("LIVEKIT_AGENTS_PRELOAD_LOCAL_INFERENCE", None)
    else:
        os.environ["LIVEKIT_AGENTS_PRELOAD_LOCAL_INFERENCE"] = "0"
    # The watch for a blocked event loop wakes each job 100 times a second.
    os.environ.setdefault("LIVEKIT_AGENTS_LOOP_BLOCK_WARN_MS", "0")


def configure_livekit_library() -> None:
    """For a job. The native library reads these once, as it starts."""
    # Its log would go to stderr, past the filter that keeps speech and tokens out of ours.
    os.environ["RUST_LOG"] = "off"
    # One room is little work, and by default a thread for each core is woken to look for some.
    os.environ.setdefault("TOKIO_WORKER_THREADS", "1")


def configure_model_libraries() -> None:
    """They read these once, as they are imported."""
    os.environ.update(ORT_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_TELEMETRY="1", HF_HUB_OFFLINE="1")
    # By default idle threads spin for milliseconds, which is ruinous when the cores are shared with a call.
    os.environ.setdefault("GOMP_SPINCOUNT", "2000")
    os.environ.setdefault("KMP_BLOCKTIME", "0")
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")


def _load(path: Path, without: str = "") -> None:
    # Not Path.is_file, which raises for a folder that this user may not look into.
    if os.path.isfile(path):  # noqa: PTH113
        for name, value in env_files.read(path).items():
            if value and name != without:
                os.environ.setdefault(name, value)
