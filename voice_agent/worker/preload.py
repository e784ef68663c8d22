"""Imported once, by the process from which every job is forked. What is done here, no call waits for."""

import gc

from livekit.agents.utils import http_context

from voice_agent.models import endpoints
from voice_agent.worker import job

__all__ = ["job"]

# Each reads the system's certificates, which blocks for hundreds of milliseconds, and keeps the result.
endpoints.certificates()
http_context._create_ssl_context()
# Otherwise a job's first full collection copies every page that it shares with this process.
gc.freeze()
