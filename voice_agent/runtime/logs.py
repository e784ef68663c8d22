"""Logging that cannot carry what was said.

Libraries put speech in their messages, extras and tracebacks. So of a library's record only what is
known to be harmless is kept: logger, level, source line and the type of the exception.
"""

import logging
import sys
import traceback
from pathlib import Path

_OURS = ("voice_agent.", "knowledge.")
# The worker's own process never sees speech, and what it says about LiveKit is what an operator needs.
_TRUSTED_SOURCES = ("livekit/agents/worker.py", "livekit/agents/ipc/supervised_proc.py")
_STANDARD = frozenset(vars(logging.makeLogRecord({})))


class WithoutSpeech(logging.Filter):
    def filter(self, record: logging.LogRecord) -> bool:
        if getattr(record, "without_speech", False):
            return True
        if record.name.startswith(_OURS) or record.pathname.endswith(_TRUSTED_SOURCES):
            message = record.getMessage()
        elif record.levelno < logging.WARNING:
            return False
        else:
            message = f"at {Path(record.pathname).name}:{record.lineno}"
        if record.exc_info and (error := record.exc_info[1]):
            message += f" ({describe(error)})"
        for extra in set(vars(record)) - _STANDARD:
            delattr(record, extra)
        record.msg, record.args = message, None
        record.exc_info = record.exc_text = record.stack_info = None
        record.without_speech = True
        return True


def describe(error: BaseException) -> str:
    """The type of an exception and the lines it passed through, without its text."""
    frames = traceback.extract_tb(error.__traceback__)[-4:]
    places = " < ".join(f"{Path(frame.filename).name}:{frame.lineno}" for frame in reversed(frames))
    return f"{type(error).__name__} at {places}" if places else type(error).__name__


def configure(level: str) -> None:
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(name)s: %(message)s"))
    logging.basicConfig(level=level, handlers=[handler], force=True)
    guard_handlers()


def guard_handlers() -> None:
    logging.captureWarnings(True)
    for handler in logging.getLogger().handlers:
        handler.addFilter(WithoutSpeech())
