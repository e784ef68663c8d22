"""Imported once, by the process from which every job is forked. What is done here, no call waits for."""

import gc
import importlib
from pathlib import Path

from livekit import local_inference
from livekit.agents import llm

from voice_agent.language import claims
from voice_agent.language.dictation_words import WORDS
from voice_agent.language.phrases import LANGUAGES
from voice_agent.language.phrases.transfers import TRANSFER_PHRASES
from voice_agent.models import endpoints, intent, livekit_internals
from voice_agent.models.spoken_form.form import SpokenForm
from voice_agent.runtime.text_files import read_text
from voice_agent.worker.warm_up import warm_up_client

# Our job, and what its libraries would import in the middle of the first turn.
for module in (
    "voice_agent.worker.job",
    "anyio._backends._asyncio",
    "livekit.agents.llm.async_toolset",
    "multiprocessing.popen_forkserver",
    "numpy.fft",
    "openai.resources.models",
    "pgqueuer",
):
    importlib.import_module(module)

# Each reads the system's certificates, which blocks for hundreds of milliseconds, and keeps the result.
endpoints.certificates()
livekit_internals.load_certificates()
warm_up_client()
intent.load()
claims.load()
for code in LANGUAGES:
    SpokenForm(code).of("1")
    _ = TRANSFER_PHRASES[code], WORDS[code].numbers
# It loads 25 MB of tables at its first use, which would be for a skill's file.
read_text(Path(__file__), most_bytes=2**16)
local_inference.init_vad()
# Its validator is built at its first use, which would be for the greeting.
llm.ChatMessage(role="system", content=[])
# Otherwise a job's first full collection copies every page that it shares with this process.
gc.freeze()
