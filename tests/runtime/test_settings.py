import os

import pytest

from policy.errors import InvalidInputError
from voice_agent.runtime import env_files, environment, settings

CLEAN = "OPENAI_API_KEY=sk-a$b\nVOICE_AGENT_LOG_LEVEL=debug\n"


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode(),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("utf-16-le"),
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace("\n", "\r").encode(),
        f"# Schlüssel\n\n{CLEAN}".encode("cp1252"),
        b'export OPENAI_API_KEY="sk-a$b"  # mine\n\n  SET VOICE_AGENT_LOG_LEVEL = debug ',
        b"$env:openai_api_key='sk-a$b'\nvoice_agent_log_level=debug",
        "OPENAI_API_KEY=\u201csk-a$b\u201d\nVOICE_AGENT_LOG_LEVEL=debug\u00a0\n".encode(),
    ],
)
def test_an_env_file_reads_the_same_however_it_was_saved(tmp_path, content):
    (tmp_path / ".env").write_bytes(content)

    assert env_files.read(tmp_path / ".env") == {"OPENAI_API_KEY": "sk-a$b", "VOICE_AGENT_LOG_LEVEL": "debug"}


@pytest.mark.parametrize("line", ["sk-secret", 'KEY="sk-secret', "KEY: sk-secret"])
def test_a_bad_line_is_named_by_its_number_and_not_shown(tmp_path, line):
    (tmp_path / ".env").write_text(f"A=1\n\n{line}\n")

    with pytest.raises(InvalidInputError, match="Line 3") as raised:
        env_files.read(tmp_path / ".env")
    assert "sk-secret" not in str(raised.value)


async def test_the_environment_beats_this_folders_file_which_beats_the_homes(home):
    home.root.mkdir()
    (home.root / ".env").write_text("VOICE_AGENT_MEMORY_CHARACTERS=3")
    assert "limit is 3" in await home.fails("memory", "add", "Too long.")
    (home.folder / ".env").write_text("VOICE_AGENT_MEMORY_CHARACTERS=4\nOPENAI_API_KEY=\n")
    assert "limit is 4" in await home.fails("memory", "add", "Too long.")
    assert "limit is 5" in await home.fails("memory", "add", "Too long.", VOICE_AGENT_MEMORY_CHARACTERS="5")


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("VOICE_AGENT_LOG_LEVEL", "loud"),
        ("VOICE_AGENT_IDLE_SECONDS", "soon"),
        ("VOICE_AGENT_IDLE_SECONDS", "-1"),
        ("VOICE_AGENT_IDLE_SECONDS", "nan"),
        ("VOICE_AGENT_WORKER_PORT", "70000"),
        ("VOICE_AGENT_HOME", __file__),
        ("DATABASE_URL", "mysql://me:hunter2@localhost/db"),
        ("LIVEKIT_URL", "localhost:7880"),
        ("LIVEKIT_URL", "ws://localhost:7880"),
        ("OPENAI_BASE_URL", "http://localhost:port/v1"),
        ("OPENAI_API_KEY", "hunter2 and more"),
    ],
)
def test_a_wrong_setting_names_its_variable_and_no_secret(monkeypatch, name, value):
    monkeypatch.setenv(name, value)

    with pytest.raises(InvalidInputError, match=f"^{name} ") as raised:
        settings.from_environment()
    assert "hunter2" not in str(raised.value)


def test_a_misspelt_variable_is_noticed(monkeypatch):
    monkeypatch.setenv("VOICE_AGENT_LOGLEVEL", "DEBUG")

    assert settings.misspelt_variables() == {"VOICE_AGENT_LOGLEVEL": "VOICE_AGENT_LOG_LEVEL"}


def test_the_current_folders_file_cannot_name_code_to_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(os, "environ", {"VOICE_AGENT_HOME": str(tmp_path / "home")})
    (tmp_path / ".env").write_text("VOICE_AGENT_APP=theirs.py\nVOICE_AGENT_LOG_LEVEL=debug\n")

    environment.load_env_files()

    assert set(os.environ) == {"VOICE_AGENT_HOME", "VOICE_AGENT_LOG_LEVEL"}


def test_a_child_process_reads_the_settings_that_its_parent_had(tmp_path, monkeypatch):
    ours = settings.Settings(
        VOICE_AGENT_HOME=tmp_path,
        OPENAI_API_KEY="sk-a$b",
        speed_levers=False,
        pause_seconds=0.3,
        worker_port=0,
    ).with_database("postgresql://me:hunter2@localhost/db")

    monkeypatch.setattr(os, "environ", ours.as_variables())

    assert dict(settings.from_environment()) == dict(ours)
