"""A signal for when the parent process dies, however it does. Only Linux has one."""

import ctypes
import signal
import sys

_PR_SET_PDEATHSIG = 1
# Loaded here, since that is not safe between a fork and its exec.
_libc = ctypes.CDLL(None)


def send_me(number: signal.Signals) -> None:
    if sys.platform == "linux":
        _libc.prctl(_PR_SET_PDEATHSIG, number)
