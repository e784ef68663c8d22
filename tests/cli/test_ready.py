import sys

import pytest

from voice_agent.cli.stack import _where_to_talk


@pytest.mark.parametrize(
    ("started", "shown"),
    [(".venv/bin/voice-agent", ".venv/bin/voice-agent talk"), ("shop.py", ".venv/bin/python shop.py talk")],
)
def test_the_commands_that_dev_suggests_begin_with_a_program(monkeypatch, tmp_path, started, shown):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(sys, "executable", str(tmp_path / ".venv/bin/python"))
    monkeypatch.setattr(sys, "argv", [started, "dev"])

    assert f"\n{shown} " in _where_to_talk("http://127.0.0.1/")
