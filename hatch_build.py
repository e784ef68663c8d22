"""Has the console built for every wheel."""

from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

# The project is not on the path of the process that builds it.
_spec: Any = spec_from_file_location("build_console", Path(__file__).parent / "scripts" / "build_console.py")
_spec.loader.exec_module(build_console := module_from_spec(_spec))


class ConsoleHook(BuildHookInterface[Any]):
    def dependencies(self) -> list[str]:
        return [] if build_console.node_folder() else ["py-rattler>=0.30,<0.31"]

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        build_console.build()
