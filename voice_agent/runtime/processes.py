"""Records of what a home has running, by which its processes find each other."""

import os
import tempfile
from pathlib import Path

import psutil
from pydantic import BaseModel, ValidationError

from voice_agent.runtime.home import Home


class Running(BaseModel, frozen=True):
    service: str
    pid: int
    # Ids are reused, so a process is known by its id and its start together.
    started: float
    port: int | None = None

    def process(self) -> psutil.Process | None:
        try:
            process = psutil.Process(self.pid)
            alive = abs(_started(process) - self.started) < 1 and process.status() != psutil.STATUS_ZOMBIE
        except psutil.Error:
            return None
        return process if alive else None


def announce(home: Home, service: str, pid: int | None = None, port: int | None = None) -> Running:
    process = psutil.Process(pid or os.getpid())
    record = Running(service=service, pid=process.pid, started=_started(process), port=port)
    with tempfile.NamedTemporaryFile("w", dir=home.run, suffix=".draft", delete=False) as draft:
        draft.write(record.model_dump_json())
    Path(draft.name).replace(home.run / f"{service}-{process.pid}.json")
    return record


def running(home: Home, service: str) -> list[Running]:
    """The live processes of a service, oldest first. Records of dead ones are removed."""
    alive = []
    for path in home.run.glob(f"{service}-*.json"):
        try:
            record = Running.model_validate_json(path.read_bytes())
        except (OSError, ValidationError):
            record = None
        if record and record.process():
            alive.append(record)
        else:
            path.unlink(missing_ok=True)
    return sorted(alive, key=lambda record: record.started)


def find(home: Home, service: str) -> Running | None:
    return next(iter(running(home, service)), None)


def _started(process: psutil.Process) -> float:
    # Linux reports it from the time of boot, which moves whenever the clock is set.
    return process.create_time() - (psutil.boot_time() if psutil.LINUX else 0)
