"""Units go only into temporary folders. systemd checks them, and a script stands in for its running manager."""

import os
import shlex
import signal
import socket
import subprocess
import sys
from datetime import time

import psutil
import pytest

from policy.errors import InvalidInputError, RefusedError, UnavailableError
from tests.rig.home import UsedHome, survivors
from tests.rig.waiting import eventually
from voice_agent.devstack import postgres, stack
from voice_agent.runtime import env_files, processes
from voice_agent.runtime.home import Home
from voice_agent.services.autostart import installation, systemd, units

ODD = """my 100%h $HOME ${x} "it's" """
SYSTEMCTL = """#!/bin/sh
echo "${0##*/} $*" >> "${0%/*}/asked"
case "$*" in *show-user*) echo no;; *show*) cat "${0%/*}/shown";; esac
"""
SHOWN = "MainPID=0\nActiveState=active\nSubState=running\nUnitFileState=enabled\nNRestarts=2\n"


@pytest.fixture
def settings(tmp_path, monkeypatch):
    for name in list(os.environ):
        if name != "PATH":
            monkeypatch.delenv(name)
    monkeypatch.chdir(tmp_path)
    used = UsedHome(tmp_path / ODD).settings
    used.home.folder("erasures")
    return used


@pytest.fixture
def chosen(tmp_path):
    return installation.Choices(backups=tmp_path / "backups", keep=3)


@pytest.fixture
def manager(tmp_path, monkeypatch, settings):
    for name in ("systemctl", "loginctl"):
        (tmp_path / name).write_text(SYSTEMCTL)
        (tmp_path / name).chmod(0o700)
    (tmp_path / "shown").write_text(SHOWN)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.defpath}")
    return systemd.Manager(tmp_path / "units", user=True)


@pytest.mark.parametrize("user", [True, False])
def test_systemd_accepts_the_units_and_reads_odd_paths_as_they_are(
    settings, chosen, tmp_path, monkeypatch, user
):
    (python := tmp_path / "py 5%h $x").symlink_to(sys.executable)
    monkeypatch.setattr(sys, "executable", str(python))
    written = installation.write(settings, chosen, tmp_path / "units", user=user).units

    def verified(level):
        command = ["systemd-analyze", "verify", "--man=no", *["--user"] * user, *written]
        variables = os.environ | {"XDG_RUNTIME_DIR": str(tmp_path), "SYSTEMD_LOG_LEVEL": level}
        return subprocess.run(command, env=variables, capture_output=True, text=True, check=True)

    assert "voice-agent" not in verified("info").stderr
    understood = verified("debug").stdout
    assert f"Environment: VOICE_AGENT_HOME={settings.home.root}\n" in understood
    assert f"WorkingDirectory: {settings.home.root}" in understood


def test_what_a_unit_cannot_hold_is_refused(tmp_path):
    with pytest.raises(InvalidInputError, match="cannot hold"):
        units.texts(Home(tmp_path / "two\nlines"), {}, backup_at=time(), drain_seconds=1, user=True)


def test_each_home_has_its_own_units_by_whatever_path_it_is_reached(tmp_path):
    (tmp_path / "link").symlink_to(tmp_path / "a" / "home")
    first, second, linked = (units.names(Home(tmp_path / path)) for path in ("a/home", "b/home", "link"))

    assert not set(first) & set(second)
    assert linked == first


def test_the_shells_settings_go_to_the_homes_file_and_into_no_unit(settings, chosen, tmp_path, monkeypatch):
    (file := settings.home.root / ".env").write_text("# Mine\nVOICE_AGENT_QUIET_HOURS=off")
    (tmp_path / ".env").write_text("CRM=hunter2")
    carried = {"OPENAI_API_KEY": "hunter2$'\\", "DATABASE_URL": "postgresql://a:hunter2@db", "CRM": "hunter2"}
    for name, value in (carried | {"GITHUB_TOKEN": "hunter2"}).items():
        monkeypatch.setenv(name, value)

    done = installation.write(settings, chosen, tmp_path / "units", user=True)

    assert env_files.read(file) == carried | {"VOICE_AGENT_QUIET_HOURS": "off"}
    assert file.stat().st_mode & 0o077 == 0
    assert "hunter2" not in "".join([done.model_dump_json(), *(unit.read_text() for unit in done.units)])
    assert "GITHUB_TOKEN" in done.warnings[0]
    monkeypatch.setenv("DATABASE_URL", "postgresql://elsewhere")
    with pytest.raises(RefusedError, match="another value for DATABASE_URL"):
        installation.write(settings, chosen, tmp_path / "units", user=True)


def test_install_enables_both_units_and_uninstall_leaves_the_data(settings, chosen, manager, tmp_path):
    unit, done = units.names(settings.home), installation.install(settings, chosen, manager)

    asked = (tmp_path / "asked").read_text().splitlines()
    assert f"systemctl --user enable {unit.stack} {unit.timer}" in asked
    assert f"loginctl --no-ask-password enable-linger {os.geteuid()}" in asked
    assert "sudo loginctl enable-linger" in done.warnings[-1]
    assert installation.choices(settings.home, keep=None, sip=False) == chosen
    assert installation.state(settings.home, manager).problems == done.warnings
    (tmp_path / "shown").write_text(SHOWN.replace("=active", "=failed"))
    assert "It is not running" in installation.state(settings.home, manager).problems[0]

    assert set(installation.uninstall(settings.home, manager)) == set(done.units)
    assert (list(manager.folder.iterdir()), chosen.backups.is_dir()) == ([], True)
    with pytest.raises(RefusedError, match="No service is installed"):
        installation.state(settings.home, manager)


def test_a_home_that_runs_in_a_terminal_or_was_never_used_is_refused(settings, chosen, manager, tmp_path):
    processes.announce(settings.home, stack.DEV)

    with pytest.raises(RefusedError, match="outside systemd"):
        installation.install(settings, chosen, manager)
    with pytest.raises(RefusedError, match="never been used"):
        installation.install(UsedHome(tmp_path / "new").settings, chosen, manager)
    assert not manager.folder.exists()
    (tmp_path / "shown").write_text(f"MainPID={os.getpid()}\n")
    assert installation.install(settings, chosen, manager).units


def test_a_machine_without_systemd_is_told_what_to_do_instead(tmp_path, monkeypatch):
    monkeypatch.setattr(systemd, "_BOOTED", tmp_path / "none")

    with pytest.raises(UnavailableError, match=r"macOS.*service run"):
        systemd.manager()


def started(unit, log, **more):
    """Its ExecStart, with nothing but what the unit gives it."""
    lines = [line.replace("%%", "%").partition("=")[::2] for line in unit.read_text().splitlines()]
    variables = dict(shlex.split(value)[0].split("=", 1) for name, value in lines if name == "Environment")
    command = shlex.split(dict(lines)["ExecStart"].replace('":', '"', 1))
    with log.open("a") as out:
        return subprocess.Popen(
            command, cwd=dict(lines)["WorkingDirectory"], env=variables | more, stdout=out, stderr=out
        )


@pytest.mark.slow
@pytest.mark.timeout(480)
async def test_the_units_commands_back_up_run_and_drain(empty_home, tmp_path):
    home, log = empty_home.settings.home, tmp_path / "journal"
    await empty_home.json("memory", "add", "Kept.")
    empty_home.stop()
    done = await empty_home.json("service", "install", "--write-to", tmp_path, "--backups", tmp_path / "b")
    unit, backup, _ = (tmp_path / name for name in done["units"])

    assert started(backup, log).wait(120) == 0, log.read_text()
    assert len(list((tmp_path / "b").glob("*.zip"))) == 1
    assert postgres.running(home) is None

    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
        manager.bind(f"\0voice-agent-test-{os.getpid()}")
        manager.settimeout(300)
        running = started(unit, log, NOTIFY_SOCKET=f"@voice-agent-test-{os.getpid()}")
        assert manager.recv(100) == b"READY=1"
    await eventually(lambda: (gateway := processes.find(home, "gateway")) and gateway.port, seconds=60)
    family = psutil.Process(running.pid).children(recursive=True)
    running.send_signal(signal.SIGTERM)

    assert running.wait(120) == 0
    assert "Letting live calls finish" in log.read_text()
    assert "sign-in" not in log.read_text()
    await eventually(lambda: not survivors(family))
