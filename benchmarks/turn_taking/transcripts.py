"""What the local recogniser makes of a recording. Each answer is kept, since it takes half a second."""

import hashlib
from functools import cache

from benchmarks.short_answers import Local
from voice_agent.conversation.clips import transcribed
from voice_agent.runtime.settings import Settings

KEPT = Settings().cache / "turn-taking-transcripts"


@cache
def _recognizer():
    return Local(threads=1)


async def heard(samples):
    """The samples are at 16 kHz, and pass the voice detector and the filter for noise as in a call."""
    file = KEPT / hashlib.sha256(samples.tobytes()).hexdigest()
    if not file.exists():
        KEPT.mkdir(parents=True, exist_ok=True)
        file.write_text(" ".join(await transcribed(samples, _recognizer())))
    return file.read_text()
