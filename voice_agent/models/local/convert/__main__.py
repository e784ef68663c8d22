"""The installer's child process: `STAGE MODEL ORIGINALS CONVERTED`."""

import os
import sys
import threading
from pathlib import Path

from voice_agent.models.local import catalog
from voice_agent.models.local.convert import llama, whisper


def _end_with_installer() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


def main() -> None:
    stage, model, originals, converted = sys.argv[1:]
    threading.Thread(target=_end_with_installer, daemon=True).start()
    if stage == "stt":
        whisper.convert(Path(originals), Path(converted))
    else:
        llama.convert(Path(originals), Path(converted), model, catalog.source(stage, model).quantisation)


if __name__ == "__main__":
    main()
