"""The processes of a run, each of which can be killed and started again where it was."""

import contextlib
import os
import shutil
import signal
import socket
import sys
from pathlib import Path
from urllib.parse import urlsplit

import psutil
import yaml

from policy.errors import UnavailableError
from tests.rig.waiting import eventually
from voice_agent.devstack import children, livekit_server, service_specs
from voice_agent.runtime import loopback, processes
from voice_agent.runtime.progress import last_line

PYTHON = (sys.executable, "-P", "-m")
_START_SECONDS = 180


class Program:
    def __init__(self, command, environment, log, port=None):
        self.command, self.environment, self.log, self.port = command, environment, log, port
        self._child = None

    @property
    def pid(self):
        return self._child.pid

    @property
    def running(self):
        return self._child is not None and self._child.poll() is None

    def family(self):
        """With all that it started, also after its own death."""
        found = []
        for process in psutil.process_iter() if self._child else ():
            with contextlib.suppress(OSError):
                if os.getsid(process.pid) == self.pid and children.alive(process):
                    found.append(process)
        return found

    async def start(self):
        self._child = children.spawn(self.command, self.environment, self.log)

        async def came_up():
            if not self.running:
                raise UnavailableError(f"{self.log.stem} did not start ({last_line(self.log)}).")
            return await self.is_ready()

        await eventually(came_up, _START_SECONDS)
        return self

    async def is_ready(self):
        with socket.socket() as probe:
            return probe.connect_ex((loopback.HOST, self.port)) == 0

    def signal(self, number):
        self._child.send_signal(number)

    async def exited(self):
        await eventually(lambda: not self.running, _START_SECONDS)
        return self._child.returncode

    def kill_family(self):
        for process in self.family():
            with contextlib.suppress(psutil.NoSuchProcess):
                process.send_signal(signal.SIGKILL)
        if self._child:
            self._child.wait()


def scripted(name, log, *arguments):
    port = loopback.free_port()
    return Program([*PYTHON, f"benchmarks.chaos.{name}", str(port), *arguments], os.environ, log, port)


async def valkey(settings):
    launch = service_specs.valkey(settings, await service_specs.install_valkey(settings.cache))
    server = await Program(
        launch.command, launch.environment, settings.home.log("valkey"), launch.port
    ).start()
    processes.announce(settings.home, "valkey", server.pid, server.port)
    return server


async def livekit(settings):
    launch = service_specs.livekit(settings, await livekit_server.install(settings))
    # Off the usual ports, which a `dev` could take while this server is down.
    config = yaml.safe_load((path := launch.command[-1]).read_text())
    config["port"], config["rtc"]["udp_port"] = loopback.free_port(), loopback.free_port(0, socket.SOCK_DGRAM)
    path.write_text(yaml.safe_dump(config))
    return Program(launch.command, launch.environment, settings.home.log("livekit"), config["port"])


def pgbouncer(database_url, folder):
    """In transaction mode, with far fewer connections to Postgres than it has clients."""
    program = shutil.which("pgbouncer", path=f"{os.environ.get('PATH', os.defpath)}:/usr/sbin")
    if program is None:
        raise UnavailableError("pgbouncer is not installed.", "Install it with your package manager.")
    address, port = urlsplit(database_url), loopback.free_port()
    (users := folder / "pgbouncer.users").write_text(f'"{address.username}" "{address.password}"\n')
    (config := folder / "pgbouncer.ini").write_text(
        f"[databases]\n* = host={address.hostname} port={address.port}\n"
        f"[pgbouncer]\nlisten_addr = {loopback.HOST}\nlisten_port = {port}\nunix_socket_dir =\n"
        f"auth_type = scram-sha-256\nauth_file = {users}\n"
        "pool_mode = transaction\ndefault_pool_size = 8\nmax_client_conn = 200\n"
    )
    # It refuses to run as root, and has read its files by the time it changes user.
    user = ["--user", "nobody"] if os.geteuid() == 0 else []
    pooler = Program([Path(program), *user, config], {}, folder / "pgbouncer.log", port)
    return pooler, database_url.replace(f":{address.port}/", f":{port}/")
