"""Network namespaces for tests: machines with a loopback of their own and no way out, and cables between them."""

import contextlib
import os
import shlex
import socket
import subprocess
import sys

# Holds the namespace, and makes sockets in it for the test, which stays outside.
HOLDER = """
import socket
test = socket.socket(fileno=0)
test.send(b".")
while kind := test.recv(1):
    with socket.socket(type=kind[0]) as made:
        socket.send_fds(test, [b"."], [made.fileno()])
"""


class Machine:
    # What goes before a command that is to run there.
    enter = ()

    def socket(self, kind=socket.SOCK_DGRAM):
        return socket.socket(type=kind)

    def program(self, path, folder):
        """A program of the same name that runs this one there."""
        folder.mkdir(parents=True, exist_ok=True)
        (wrapper := folder / "voice-agent-sip").write_text(
            f"#!/bin/sh\nexec {shlex.join([*self.enter, str(path)])}\n"
        )
        wrapper.chmod(0o755)
        return wrapper

    def free_sip_port(self, host):
        """Free for UDP and TCP, with the next one free for TLS."""
        while True:
            with (
                self.socket(socket.SOCK_STREAM) as tcp,
                self.socket(socket.SOCK_STREAM) as tls,
                self.socket() as udp,
            ):
                tcp.bind((host, 0))
                port = tcp.getsockname()[1]
                with contextlib.suppress(OSError):
                    udp.bind((host, port))
                    tls.bind((host, port + 1))
                    return port


THIS_MACHINE = Machine()


class Network(Machine):
    """Without root, those that are to be joined by a cable are made `beside` the first."""

    def __init__(self, beside=None):
        self._beside = beside

    def __enter__(self):
        rootless = os.geteuid() != 0
        outer = self._beside.enter if self._beside else ()
        user = ["--user", "--map-root-user"] if rootless and not outer else []
        self._link, theirs = socket.socketpair()
        with theirs:
            command = [*outer, "unshare", *user, "--net", "--mount", sys.executable, "-ISc", HOLDER]
            self._holder = subprocess.Popen(command, stdin=theirs)
        if not self._link.recv(1):
            raise PermissionError("These tests need network namespaces: see `unshare --net --map-root-user`.")
        user = ["--user", "--preserve-credentials"] if rootless else []
        self.enter = ("nsenter", f"--target={self._holder.pid}", *user, "--net", "--mount", "--wd=.")
        self.run("ip link set lo up")
        return self

    def __exit__(self, *_):
        self._link.close()
        self._holder.wait()

    def socket(self, kind=socket.SOCK_DGRAM):
        self._link.send(bytes([kind]))
        return socket.socket(fileno=socket.recv_fds(self._link, 1, 1)[1][0])

    def run(self, script):
        script = f'PATH="$PATH:/usr/sbin:/sbin"\n{script}'
        return subprocess.run(
            [*self.enter, "sh", "-euc", script], check=True, stdout=subprocess.PIPE, text=True
        ).stdout

    def cable(self, name, address, other, other_address):
        """Both ends have this name."""
        self.run(f"ip link add {name} type veth peer name {name} netns {other._holder.pid}")
        for network, own in ((self, address), (other, other_address)):
            network.run(f"ip address add {own} dev {name}; ip link set {name} up")
