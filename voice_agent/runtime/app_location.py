"""How processes find the App: by VOICE_AGENT_APP, or from the process that serves it in this home."""

import importlib
import importlib.util
import os
import sys
from pathlib import Path
from types import ModuleType

from voice_agent.runtime import processes
from voice_agent.runtime.home import Home

_SERVICE = "app"


def announce(home: Home, location: str) -> None:
    """Record that this process serves the App at `location`."""
    _file(home, os.getpid()).write_text(absolute(location))
    processes.announce(home, _SERVICE)


def absolute(location: str) -> str:
    """The same App, from any folder."""
    source, name = _parts(location)
    source = str(Path(source).expanduser().resolve()) if source.endswith(".py") else source
    return f"{source}:{name}"


def served(home: Home) -> str | None:
    """Where the App is that a running process serves in this home."""
    serving = os.access(home.root / "run", os.R_OK | os.X_OK) and processes.find(home, _SERVICE)
    return _file(home, serving.pid).read_text() if serving else None


def imported(location: str) -> object:
    """What `FILE.py:NAME` or `MODULE:NAME` names. Without a name, it is `app`."""
    source, name = _parts(location)
    module = _from_file(Path(source)) if source.endswith(".py") else importlib.import_module(source)
    return getattr(module, name)


def _parts(location: str) -> tuple[str, str]:
    source, _, name = location.rpartition(":")
    return (source, name) if source and name.isidentifier() else (location, "app")


def _file(home: Home, pid: int) -> Path:
    return home.run / f"app-{pid}.location"


def _from_file(path: Path) -> ModuleType:
    path = path.expanduser().resolve(strict=True)
    # multiprocessing has already run the main script in a job's process.
    for name in ("__main__", "__mp_main__", path.stem):
        file = getattr(sys.modules.get(name), "__file__", None)
        if file and Path(file).resolve() == path:
            return sys.modules[name]
    root = next(folder for folder in path.parents if not (folder / "__init__.py").exists())
    # Last, so that nothing in that folder is imported in place of one of our packages.
    sys.path.append(str(root))
    if root != path.parent:
        parts = path.relative_to(root).with_suffix("").parts
        return importlib.import_module(".".join(parts).removesuffix(".__init__"))
    name = f"_app_{path.stem}" if path.stem in sys.modules else path.stem
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec is not None
    assert spec.loader is not None
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except BaseException:
        del sys.modules[name]
        raise
    return module
