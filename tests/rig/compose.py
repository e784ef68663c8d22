"""The services of deploy/compose.yaml, for running them without Docker."""

import os
import re
import socket
from pathlib import Path

import yaml

from voice_agent.runtime.loopback import HOST

DEPLOY = Path(__file__).parents[2] / "deploy"
VARIABLE = re.compile(r"\$\{(\w+):\?[^}]*\}")
SECRET = "0123456789abcdef" * 4


def example():
    """env.example, with what it leaves to the owner filled in for loopback."""
    given = dict(re.findall(r"^(\w+)=(.*)$", (DEPLOY / "env.example").read_text(), re.M))
    return {name: value or SECRET for name, value in given.items()} | {"PUBLIC_IP": HOST}


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0


class ComposeService:
    def __init__(self, name, **variables):
        self._service = yaml.safe_load((DEPLOY / "compose.yaml").read_text())["services"][name]
        values = example() | variables
        self.environment = {"PATH": os.environ["PATH"]} | {
            key: VARIABLE.sub(lambda found: values[found[1]], value)
            for key, value in self._service["environment"].items()
        }

    def command(self, *program):
        """Its entrypoint, with the mounted files in their place here, and this in place of the image's program."""
        mounts = [volume.split(":") for volume in self._service["volumes"]]
        files = {inside: str(DEPLOY / outside) for outside, inside, *_ in mounts}
        return [*(files.get(word, word) for word in self._service["entrypoint"][:-1]), *map(str, program)]
