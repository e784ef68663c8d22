import os
import sys
import termios

import pytest

from tests.rig.waiting import eventually
from voice_agent.runtime import progress
from voice_agent.runtime.progress import say, step


@pytest.fixture(autouse=True)
def _hurried(monkeypatch):
    monkeypatch.setattr(progress, "_SECONDS_BETWEEN_LINES", 0)
    monkeypatch.setattr(progress, "_SECONDS_BETWEEN_LOOKS", 0.005)


async def test_a_log_gets_plain_lines_that_name_every_step_under_way(tmp_path, monkeypatch):
    log = tmp_path / "log"
    with log.open("w") as file:
        monkeypatch.setattr(sys, "stderr", file)
        with step("starting", overall=True):
            with step("one"), step("two") as second:
                second.text = "two: 50%"
                await eventually(lambda: log.read_text().endswith(" s] one; two: 50%\n"))
            await eventually(lambda: log.read_text().endswith(" s] starting\n"))
    assert not {*b"\r\x1b"} & {*log.read_bytes()}


async def test_a_terminal_gets_one_line_that_fits_and_is_erased_before_anything_else(monkeypatch):
    screen, terminal = os.openpty()
    termios.tcsetwinsize(terminal, (24, 20))
    monkeypatch.setenv("TERM", "xterm")
    with open(terminal, "w") as file, open(screen, "rb", buffering=0) as shown:  # noqa: PTH123
        monkeypatch.setattr(sys, "stderr", file)
        with step("x" * 50):
            seen = shown.read(1)
            say("Said.")
        print("End.", end="", file=file, flush=True)
        while not seen.endswith(b"End."):
            seen += shown.read(4096)
    rows = [row.split("\r\x1b[K") for row in seen.decode().split("\r\n")]
    assert [row[-1] for row in rows] == ["Said.", "End."]
    assert len(rows[0][0]) == 19
