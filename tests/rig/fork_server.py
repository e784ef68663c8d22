"""Runs `voice-agent` in the fork of a process that has done the imports, which are most of a command's time."""

import atexit
import contextlib
import gc
import importlib
import json
import os
import pkgutil
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
from functools import cache
from pathlib import Path

_PACKAGES = ("voice_agent.cli", "voice_agent.services", "voice_agent.scenarios", "voice_agent.client")
# The product imports these only where it uses them.
_LIBRARIES = ("pgqueuer", "rich.console", "rich.table", "openai.resources")
_starting = threading.Lock()


def run(command, *, input, cwd, env, timeout):
    """As `subprocess.run` does when it captures text."""
    ours, theirs = socket.socketpair()
    with contextlib.ExitStack() as stack:
        stdin, out, err = (stack.enter_context(tempfile.TemporaryFile("w+")) for _ in range(3))
        stdin.write(input)
        stdin.seek(0)
        with _starting, theirs:
            socket.send_fds(_server()[1], [b"."], [one.fileno() for one in (stdin, out, err, theirs)])
        stack.enter_context(ours).settimeout(timeout)
        channel = stack.enter_context(ours.makefile("rw"))
        print(json.dumps([command, str(cwd), env]), file=channel, flush=True)
        pid = int(channel.readline())
        try:
            status = channel.readline()
        except TimeoutError:
            os.kill(pid, signal.SIGKILL)
            raise subprocess.TimeoutExpired(command, timeout) from None
        out.seek(0)
        err.seek(0)
        assert status, f"{command} crashed: {err.read()}"
        return subprocess.CompletedProcess(command, int(status), out.read(), err.read())


@cache
def _server():
    """The process, and the socket that leads to it. It ends when that is closed."""
    ours, theirs = socket.socketpair()
    with theirs:
        process = subprocess.Popen(
            [sys.executable, "-P", Path(__file__), str(theirs.fileno())],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            pass_fds=[theirs.fileno()],
        )
    return process, ours


def _serve(requests):
    gc.disable()
    for package in _PACKAGES:
        for module in pkgutil.walk_packages(importlib.import_module(package).__path__, f"{package}."):
            importlib.import_module(module.name)
    for library in _LIBRARIES:
        importlib.import_module(library)
    # Or a fork's first collection would copy all of the memory.
    gc.freeze()
    gc.enable()
    signal.signal(signal.SIGCHLD, lambda *_: _reap())
    while descriptors := socket.recv_fds(requests, 1, 4)[1]:
        if os.fork() == 0:
            requests.close()
            _be_the_program(*descriptors)
        for descriptor in descriptors:
            os.close(descriptor)


def _reap():
    with contextlib.suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass


def _be_the_program(stdin, out, err, descriptor):
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    for standard, given in enumerate((stdin, out, err)):
        os.dup2(given, standard)
    channel = socket.socket(fileno=descriptor).makefile("rw")
    sys.argv, folder, variables = json.loads(channel.readline())
    print(os.getpid(), file=channel, flush=True)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(variables)
    time.tzset()
    try:
        sys.modules["voice_agent.cli.main"].main()
    except SystemExit as ending:
        # Python's own way out would take each module apart, which takes longer than most commands.
        atexit._run_exitfuncs()
        sys.stdout.flush()
        sys.stderr.flush()
        print(ending.code or 0, file=channel, flush=True)
        os._exit(0)


if __name__ == "__main__":
    _serve(socket.socket(fileno=int(sys.argv[1])))
