"""`make setup`: installs the locked packages into .venv, and builds the console meanwhile.

It needs only the standard library. With --no-tools it leaves out what only tests and linters use.
"""

import argparse
import asyncio
import contextlib
import fcntl
import hashlib
import os
import signal
import sys
import tempfile
import tomllib
from collections.abc import Mapping
from pathlib import Path

from scripts import build_console, pip_settings
from voice_agent.runtime.progress import say, step
from voice_agent.runtime.task_group import task_group

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"
PYTHON = VENV / "bin" / "python"
# Holds a digest of what is installed. It is written last, so an interrupted install is taken up again.
_STAMP = VENV / ".installed"
# There while an installer is at work, which may leave half a package if it is stopped.
_UNFINISHED = VENV / ".unfinished"
_LOCK = "requirements.lock"
_UV = "uv>=0.13,<0.14"
_PIP_INSTALL = (PYTHON, "-m", "pip", "install", "--no-input")


class CommandError(Exception):
    """Its message is the end of the command's output."""


class SetupError(Exception):
    """Its message names the cause and the remedy."""


async def install(*, tools: bool) -> None:
    digest = hashlib.sha256(b"".join((ROOT / name).read_bytes() for name in ("pyproject.toml", _LOCK)))
    with_tools = f"{digest.hexdigest()} with tools"
    wanted = with_tools if tools else digest.hexdigest()
    if _STAMP.exists() and _STAMP.read_text() in (wanted, with_tools):
        await _build_console(PYTHON)
        return
    say("Installing the Python packages and building the console.")
    async with task_group() as group:
        # Without Node, the console waits for the package that downloads one.
        if build_console.node_folder():
            group.create_task(_build_console(sys.executable))
        with step("installing packages"):
            uv_environment = await _install_packages(tools=tools)
    await _build_console(PYTHON)
    with step("installing voice-agent"):
        await _install_with(uv_environment, ["--no-deps", "--editable", "."])
    # Without the tools, the few modules that are ever imported are compiled when they are.
    if tools:
        # Some packages hold files that are not meant to compile.
        with step("compiling bytecode"), contextlib.suppress(CommandError):
            await run(PYTHON, "-m", "compileall", "-qq", "-j0", "-x", "packages/.*/tests/", VENV / "lib")
    _STAMP.write_text(wanted)
    say("Installed .venv/bin/voice-agent.")


async def _install_packages(*, tools: bool) -> Mapping[str, str] | None:
    """With uv where it can be had, which is many times quicker than pip. Returns uv's environment if so."""
    uv_environment = pip_settings.for_uv(await _create_venv(), os.environ)
    again = ["--force-reinstall"] if _UNFINISHED.exists() else []
    everything = [*again, "--no-deps", "--requirement", _LOCK]
    _STAMP.write_text("")
    if uv_environment is not None:
        try:
            await run(*_PIP_INSTALL, "--only-binary=:all:", _UV)
            _UNFINISHED.touch()
            # What was stopped may have been a tool.
            chosen = everything if tools or again else ["--constraint", _LOCK, *_needed_to_run()]
            await run(*_uv_install(), *chosen, environment=uv_environment)
        except CommandError as error:
            say(f"{error}\nuv did not install the packages, so pip is tried, which takes longer.")
            uv_environment = None
    if uv_environment is None:
        _UNFINISHED.touch()
        await _install_with(None, everything)
    _UNFINISHED.unlink()
    return uv_environment


async def _create_venv() -> str:
    """Unless it is there. Returns pip's settings."""
    list_settings = (PYTHON, "-m", "pip", "config", "list")
    with contextlib.suppress(CommandError):
        return await run(*list_settings)
    try:
        try:
            await run(sys.executable, "-m", "venv", VENV)
        except CommandError:
            await run(sys.executable, "-m", "venv", "--without-pip", VENV)
            await run(sys.executable, "-m", "pip", "--python", PYTHON, "install", "--no-input", "pip")
        return await run(*list_settings)
    except CommandError as error:
        say(str(error))
        raise SetupError(
            f"{sys.executable} could not create .venv: see above. "
            "If it has neither venv nor pip, install python3-venv with your package manager."
        ) from None


def _needed_to_run() -> list[str]:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    extras = [
        one for name, extra in project["optional-dependencies"].items() if name != "dev" for one in extra
    ]
    # One extra names another, and the index must not be asked for a package of our name.
    return [one for one in (*project["dependencies"], *extras) if not one.startswith(f"{project['name']}[")]


def _uv_install() -> list[str | Path]:
    return [VENV / "bin" / "uv", "pip", "install", "--python", PYTHON]


async def _install_with(uv_environment: Mapping[str, str] | None, arguments: list[str]) -> None:
    installer = _PIP_INSTALL if uv_environment is None else _uv_install()
    try:
        await run(*installer, *arguments, environment=uv_environment)
    except CommandError as error:
        say(str(error))
        raise SetupError(
            "The Python packages could not be installed: see above. "
            "Check the network, the disk and `pip config list`, then run the command again."
        ) from None


async def _build_console(python: str | Path) -> None:
    if build_console.is_built():
        return
    try:
        with step("building the console"):
            await run(python, "-m", "scripts.build_console")
    except CommandError as error:
        say(str(error))
        raise SetupError("The console could not be built: see above.") from None
    say("Built the console.")


async def run(*command: str | Path, environment: Mapping[str, str] | None = None) -> str:
    """Its output. If this is cancelled, the command is killed with all that it started."""
    with tempfile.TemporaryFile("w+", errors="replace") as output:
        try:
            child = await asyncio.create_subprocess_exec(
                *command,
                stdin=asyncio.subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                cwd=ROOT,
                env=environment,
                start_new_session=True,
            )
        except OSError as error:
            raise CommandError(f"{command[0]} cannot be run: {error.strerror}.") from None
        try:
            await child.wait()
        finally:
            if child.returncode is None:
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(child.pid, signal.SIGKILL)
                await child.wait()
        output.seek(0)
        if child.returncode:
            ending = "".join(output.readlines()[-20:]).strip()
            raise CommandError(ending or f"{command[0]} ended with status {child.returncode}.")
        return output.read()


async def _until_signal(*, tools: bool) -> None:
    installing = asyncio.ensure_future(install(tools=tools))
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) is not signal.SIG_IGN:  # as under nohup
            asyncio.get_running_loop().add_signal_handler(number, installing.cancel)
    await installing


def main() -> None:
    parser = argparse.ArgumentParser("python -m scripts.install", description=__doc__)
    parser.add_argument("--no-tools", action="store_true")
    tools = not parser.parse_args().no_tools
    try:
        VENV.mkdir(exist_ok=True)
        with (VENV / ".installing.lock").open("w") as lock:
            with step("waiting for another `make` that is installing"):
                fcntl.flock(lock, fcntl.LOCK_EX)
            asyncio.run(_until_signal(tools=tools))
    except (SetupError, OSError) as error:
        sys.exit(f"Error: {error}")
    except (asyncio.CancelledError, KeyboardInterrupt):
        sys.exit(130)


if __name__ == "__main__":
    main()
