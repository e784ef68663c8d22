"""`python -m voice_agent.models.local`: the model server's process.

It listens on 127.0.0.1, and serves OpenAI's routes for models, transcription, speech, embeddings and chat to
whoever has the token in VOICE_AGENT_LOCAL_MODELS_TOKEN. `/health` needs no token, and answers 503 until the
preloads are ready. Nothing that is said is logged or written to disk.
"""

import argparse
import asyncio
import logging
import os
import signal
import sys
from pathlib import Path

from policy.errors import InvalidInputError, UnavailableError, VoiceAgentError
from voice_agent.models.local import catalog
from voice_agent.runtime import environment

_TOKEN = "VOICE_AGENT_LOCAL_MODELS_TOKEN"


def _parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m voice_agent.models.local", description="Serve local models.")
    parser.add_argument("--port", type=int, required=True, help="on 127.0.0.1; 0 takes a free one")
    parser.add_argument("--cache", type=Path, required=True, help="the folder that holds models/")
    parser.add_argument("--preload", action="append", default=[], metavar="STAGE=MODEL", help="load at start")
    return parser.parse_args()


def _run(options: argparse.Namespace) -> None:
    preloads = [(stage, model) for stage, _, model in (text.partition("=") for text in options.preload)]
    for stage, model in preloads:
        catalog.check(stage, model)
    if not 0 <= options.port <= 65535:
        raise InvalidInputError(f"{options.port} is not a port.", "Give a number up to 65535.")
    if not (token := os.environ.get(_TOKEN)):
        raise InvalidInputError(f"{_TOKEN} is not set.", "Set it to the secret that clients will send.")
    if not catalog.has_libraries("tts"):
        raise UnavailableError(
            "The local models' libraries are missing.", "Run: pip install 'voice-agent[local]'"
        )
    environment.configure_model_libraries()
    from voice_agent.models.local.server import serve  # noqa: PLC0415

    # Not asyncio.run, which would wait for any thread that is still inside a model.
    asyncio.new_event_loop().run_until_complete(
        serve(options.port, options.cache.absolute(), token, preloads)
    )


def main() -> None:
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: os._exit(0))
    # The libraries log text at every level: Piper, for one, warns with the sounds it cannot say.
    handler = logging.StreamHandler()
    handler.addFilter(logging.Filter("voice_agent"))
    logging.basicConfig(
        level=logging.INFO, format="%(asctime)s %(levelname)s %(message)s", handlers=[handler]
    )
    status = 0
    try:
        _run(_parse())
    except VoiceAgentError as error:
        print(error, file=sys.stderr, flush=True)
        status = 1
    # Nothing here needs saving, and native threads cannot be interrupted: leave without joining them.
    os._exit(status)


if __name__ == "__main__":
    main()
