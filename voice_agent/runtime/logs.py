"""Logging that cannot carry what was said.

Libraries put speech in their messages, extras and tracebacks. So of a library's record only what is
known to be harmless is kept: logger, level, source line, the type of the exception, and the message if it
stands word for word in the library's source.
"""

import logging
import sys
import traceback
from pathlib import Path

_OURS = ("voice_agent.", "knowledge.", "telephony.")
# The worker's own process never sees speech, and what it says about LiveKit is what an operator needs.
_TRUSTED_SOURCES = ("livekit/agents/worker.py", "livekit/agents/ipc/supervised_proc.py")
# Warnings about how we use livekit-agents on purpose.
_EXPECTED = ("no request_id provided for TTS", "The job task completed without establishing a connection")
_STANDARD = frozenset(vars(logging.makeLogRecord({})))


class WithoutSpeech(logging.Filter):
    def filter(self, record: logging.LogRecord) -> bool:
        if getattr(record, "without_speech", False):
            return True
        if record.name.startswith(_OURS) or record.pathname.endswith(_TRUSTED_SOURCES):
            message = record.getMessage()
        elif record.levelno < logging.WARNING or str(record.msg).startswith(_EXPECTED):
            return False
        else:
            message = f"{_literal(record)} at {Path(record.pathname).name}:{record.lineno}".strip()
        if record.exc_info and (error := record.exc_info[1]):
            message += f" ({describe(error)})"
        for extra in set(vars(record)) - _STANDARD:
            delattr(record, extra)
        record.msg, record.args = message, None
        record.exc_info = record.exc_text = record.stack_info = None
        record.without_speech = True
        return True


def _literal(record: logging.LogRecord) -> str:
    """The message without its arguments, if it is a constant of the function that logged it."""
    for frame, line in traceback.walk_stack(sys._getframe()):
        if line == record.lineno and frame.f_code.co_filename == record.pathname:
            return record.msg if isinstance(record.msg, str) and record.msg in frame.f_code.co_consts else ""
    return ""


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
    named = [one for one in logging.root.manager.loggerDict.values() if isinstance(one, logging.Logger)]
    for handler in {handler for logger in (logging.root, *named) for handler in logger.handlers}:
        if not any(isinstance(one, WithoutSpeech) for one in handler.filters):
            handler.addFilter(WithoutSpeech())
