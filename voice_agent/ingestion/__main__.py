"""The process that reads files: a request on one line and then its bytes come in, and one line goes out."""

import logging
import math
import os
import resource
import signal
import sys

from policy.errors import InvalidInputError
from voice_agent.ingestion import formats
from voice_agent.ingestion.reader_process import MEMORY_BYTES, TOO_MUCH_MEMORY, Reply, Request


def main() -> None:
    logging.disable()
    os.nice(10)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    if sys.platform == "linux":  # macOS does not enforce it
        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
    while line := sys.stdin.buffer.readline():
        request = Request.model_validate_json(line)
        content = sys.stdin.buffer.read(request.size)
        # Should the parent be killed meanwhile, nobody else would end this.
        signal.alarm(math.ceil(request.seconds) + 5)
        reply = _reply(request, content)
        signal.alarm(0)
        sys.stdout.buffer.write(reply.model_dump_json().encode() + b"\n")
        sys.stdout.buffer.flush()


def _reply(request: Request, content: bytes) -> Reply:
    try:
        return Reply(reading=formats.read(request, content))
    except InvalidInputError as error:
        return Reply(refusal=(error.cause, error.remedy))
    except Exception as error:
        if isinstance(error, MemoryError) or isinstance(error.__context__, MemoryError):
            return Reply(refusal=TOO_MUCH_MEMORY)
        # Parsers raise anything at all for a broken file.
        cause = f"is damaged, and cannot be read ({type(error).__name__})."
        return Reply(refusal=(cause, "Open it in the program that made it, and save it again."))


if __name__ == "__main__":
    main()
