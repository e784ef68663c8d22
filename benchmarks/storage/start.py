"""How soon the program answers."""

import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

from benchmarks.targets import Target

_PROGRAM = Path(sys.executable).with_name("voice-agent")
_RUNS = 15
_MOST_SECONDS = 0.3


def targets():
    # The first run leaves the bytecode that an installed program has.
    _, *times = [_seconds() for _ in range(1 + _RUNS)]
    median = statistics.median(times)
    figure = f"{median:.3f} s, the median of {_RUNS} runs ({min(times):.3f} to {max(times):.3f})"
    return [Target("voice-agent --help", f"under {_MOST_SECONDS} s", figure, median < _MOST_SECONDS)]


def _seconds():
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}
    began = time.perf_counter()
    subprocess.run([_PROGRAM, "--help"], stdout=subprocess.DEVNULL, env=environment, check=True)
    return time.perf_counter() - began
