"""Every use of something that livekit-agents does not promise to keep. Each has a test that fails if it changes."""

from typing import Any

import aiohttp
from livekit import rtc
from livekit.agents import AgentServer, AgentSession
from livekit.agents.ipc.job_proc_executor import ProcJobExecutor
from livekit.agents.utils import http_context
from livekit.plugins import openai as openai_plugin
from livekit.rtc import _ffi_client


class VoiceSession(AgentSession[None]):
    def emit(self, event: Any, arg: Any) -> None:
        """livekit-agents keeps each event for a report to its cloud, which is never sent: over 1 MB a minute."""
        rtc.EventEmitter.emit(self, event, arg)

    async def aclose(self) -> None:
        """Does nothing. A job that is stopped calls this first, while a goodbye and the last words are still due."""

    async def finish(self) -> None:
        await super().aclose()


def resume_paused_speech(session: AgentSession[None]) -> None:
    """By itself, livekit-agents waits a fixed time for words, however soon it is known that none will come."""
    if (activity := session._activity) and activity._paused_speech:
        activity._start_false_interruption_timer(0)


def keep_early_reply(session: AgentSession[None], final: str) -> None:
    """For a final transcript with its preflight's words. A comma's difference would begin the reply again."""
    if (activity := session._activity) and (heard := activity._audio_recognition):
        heard._audio_preflight_transcript = f"{heard._audio_transcript} {final}".lstrip()


def drop_early_reply(session: AgentSession[None]) -> None:
    """By itself, livekit-agents lets a reply to a preflight run on until there are other words."""
    if (activity := session._activity) and (heard := activity._audio_recognition):
        heard._audio_preflight_transcript = ""
        activity._cancel_preemptive_generation()


def is_connecting(server: AgentServer) -> bool:
    """There is no public sign that the connection to LiveKit was lost."""
    return server._connecting


def job_processes(server: AgentServer) -> dict[int, str | None]:
    """The id of each process, with that of its job once it has one."""
    return {
        process.pid: process.running_job.job.id if process.running_job else None
        for process in server._proc_pool.processes
        if isinstance(process, ProcJobExecutor) and process.pid
    }


async def report_load(server: AgentServer) -> None:
    """By itself, livekit-agents tells LiveKit only every 2.5 seconds."""
    await server._refresh_worker_load()
    await server._update_worker_status()


def start_library_without_logs() -> None:
    """The native library hands Python every line, 100 a second, and our filter lets none of their text through."""
    _ffi_client.FfiClient.instance._ffi_lib.livekit_ffi_initialize(
        _ffi_client.ffi_event_callback, False, b"python", rtc.__version__.encode()
    )


def load_certificates() -> None:
    """Those of the plugins' shared HTTP session, which would otherwise be read when a job first needs it."""
    http_context._create_ssl_context()


def use_for_websockets(stt: openai_plugin.STT, session: aiohttp.ClientSession) -> None:
    """Some models' names make it open a WebSocket, past its client, and it takes no session for that."""
    assert stt._session is None
    stt._session = session
