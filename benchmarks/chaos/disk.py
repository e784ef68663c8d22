"""A small disk that can really be filled, without root.

It is a tmpfs in the mount namespace of a process that only waits. Others reach it through that process's root.
"""

import contextlib
import errno
import os
import subprocess
from pathlib import Path

from policy.errors import UnavailableError

_MOUNT = 'mount -t tmpfs -o size=2m,nr_inodes=256,mode=700 spool "$0" && echo mounted && exec cat'


class SmallDisk:
    def __init__(self, mount_point):
        mount_point.mkdir(parents=True)
        command = ["unshare", "--user", "--map-root-user", "--mount", "sh", "-c", _MOUNT, mount_point]
        try:
            self._holder = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
            )
        except OSError as error:
            raise _no_disk(f"unshare: {error.strerror}") from None
        if (said := self._holder.stdout.readline().strip()) != "mounted":
            self.close()
            raise _no_disk(said)
        self.path = Path(f"/proc/{self._holder.pid}/root{mount_point}")

    def fill(self):
        """Takes every free block, and every free inode, so that no file can be made either."""
        with _until_full(), (self.path / "filler").open("ab", buffering=0) as filler:
            while True:
                filler.write(bytes(4096))
        with _until_full():
            while True:
                (self.path / f"filler{os.urandom(4).hex()}").touch()

    def empty(self):
        for filler in self.path.glob("filler*"):
            filler.unlink()

    def close(self):
        self._holder.communicate()


@contextlib.contextmanager
def _until_full():
    try:
        yield
    except OSError as error:
        if error.errno != errno.ENOSPC:
            raise


def _no_disk(why):
    return UnavailableError(
        f"There is no small disk to fill ({why}).",
        "It takes Linux with user namespaces open to this user, or root.",
    )
