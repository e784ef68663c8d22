"""Imports the stored files of roles/ as the package `roles`, so that none has to be on this machine's disk."""

from collections.abc import Mapping
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType

PACKAGE = "roles"


class StoredSources(MetaPathFinder, Loader):
    def __init__(self, sources: Mapping[str, str]) -> None:
        self._sources = {PACKAGE: sources.get("__init__", "")}
        self._sources |= {f"{PACKAGE}.{name}": text for name, text in sources.items()}

    def find_spec(self, fullname: str, path: object, target: object = None) -> ModuleSpec | None:
        return (
            ModuleSpec(fullname, self, is_package=fullname == PACKAGE) if fullname in self._sources else None
        )

    def exec_module(self, module: ModuleType) -> None:
        file = f"{PACKAGE}/{module.__name__.partition('.')[2] or '__init__'}.py"
        exec(compile(self._sources[module.__name__], file, "exec", dont_inherit=True), vars(module))
