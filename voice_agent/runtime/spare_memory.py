"""Gives the system back the memory that a long-lived process has freed."""

import ctypes

# glibc keeps freed pages that lie between used ones until it is asked. Other C libraries have no such function.
_trim = getattr(ctypes.CDLL(None), "malloc_trim", None)


async def give_back() -> None:
    if _trim:
        _trim(0)
