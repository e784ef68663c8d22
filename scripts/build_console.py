"""Builds the console into the package, with the Node on PATH or else conda-forge's.

`python -m scripts.build_console SCRIPT…` builds, and then runs those scripts of package.json.
"""

import asyncio
import hashlib
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
UI = ROOT / "voice_agent" / "web" / "ui"
BUILT = UI.with_name("static")
OWN_NODE = ROOT / ".node"
_STAMP = BUILT / ".sources"
_GENERATED = ("openapi.json", "schema.d.ts")


def is_built() -> bool:
    """Whether what is there was built from these sources."""
    return _STAMP.exists() and _STAMP.read_text() == _sources_digest()


def build() -> None:
    if not is_built():
        digest = _sources_digest()
        run("build")
        _STAMP.write_text(digest)


def run(script: str) -> None:
    stamp, digest = UI / "node_modules" / ".installed", _digest([UI / "package-lock.json"])
    if not (stamp.exists() and stamp.read_text() == digest):
        _npm("ci", "--include=dev", "--loglevel=error")
        stamp.write_text(digest)
    _npm("run", "--silent", script)


def _npm(*arguments: str) -> None:
    path = f"{node_folder() or _install_node()}{os.pathsep}{os.environ.get('PATH', os.defpath)}"
    if subprocess.run(["npm", *arguments], cwd=UI, env=os.environ | {"PATH": path}, check=False).returncode:
        sys.exit(
            f"`npm {' '.join(arguments)}` failed in {UI}: see above. It needs the npm registry the first time."
        )


def node_folder() -> Path | None:
    """Of a Node that Vite supports, with npm."""
    for path in (None, OWN_NODE / "bin"):
        if (node := shutil.which("node", path=path)) and shutil.which("npm", path=path):
            told = subprocess.run([node, "--version"], capture_output=True, text=True, check=False).stdout
            version = tuple(map(int, re.findall(r"\d+", told)))
            if (20, 19) <= version < (21,) or version >= (22, 12):
                return Path(node).parent
    return None


def _install_node() -> Path:
    import rattler  # noqa: PLC0415

    async def install(downloads: Path) -> None:
        records = await rattler.solve(
            ["conda-forge"],
            ["nodejs >=22.12"],
            gateway=rattler.Gateway(cache_dir=downloads / "index"),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(records, draft, cache_dir=downloads / "packages", show_progress=False)

    print("Downloading Node from conda-forge, to build the console.", file=sys.stderr)
    shutil.rmtree(OWN_NODE, ignore_errors=True)
    with tempfile.TemporaryDirectory(dir=ROOT, prefix=".node-") as folder:
        # Moved into place whole, so that an interrupted download is never taken for Node.
        draft = Path(folder, "prefix")
        try:
            asyncio.run(install(Path(folder)))
        except Exception as error:  # rattler's errors share no base class
            sys.exit(f"Node could not be installed from conda-forge ({error}). Put Node 22 or newer on PATH.")
        draft.rename(OWN_NODE)
    return OWN_NODE / "bin"


def _sources_digest() -> str:
    sources = [path for path in (*UI.iterdir(), *(UI / "src").rglob("*")) if path.name not in _GENERATED]
    return _digest(sorted(filter(Path.is_file, sources)))


def _digest(paths: list[Path]) -> str:
    return hashlib.sha256(b"\0".join(path.name.encode() + path.read_bytes() for path in paths)).hexdigest()


if __name__ == "__main__":
    build()
    for name in sys.argv[1:]:
        run(name)
