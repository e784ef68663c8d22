"""Builds livekit-server with Go, for a machine that cannot have the published program."""

from pathlib import Path

from voice_agent.devstack import go_build
from voice_agent.runtime.progress import say

_PROGRAM = go_build.Program("livekit-server", 790, "put livekit-server on PATH, or set LIVEKIT_URL")
# Inlining is much of the compiler's work, so it is kept for the code that audio passes through.
_MEDIA_PACKAGES = (
    "std",
    "golang.org/x/crypto/...",
    "golang.org/x/sys/...",
    "github.com/pion/...",
    "github.com/livekit/mediatransportutil/...",
    "github.com/livekit/livekit-server/pkg/sfu/...",
)
_FLAGS = (
    # The linker drops the debugging data, so the compiler need not make it.
    "-gcflags=all=-dwarf=false -l",
    *(f"-gcflags={pattern}=-dwarf=false" for pattern in _MEDIA_PACKAGES),
)


async def build(cache: Path, version: str) -> Path:
    """The program, among files that are kept until `clean`."""
    say(
        f"Building livekit-server {version} with Go, once. It takes a few minutes and about 1 GB for a while."
    )
    package = f"github.com/livekit/livekit-server/cmd/server@v{version}"
    return await go_build.install(cache, _PROGRAM, [*_FLAGS, package]) / "server"


def clean(cache: Path) -> None:
    go_build.clean(cache, _PROGRAM)
