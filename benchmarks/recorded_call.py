"""A caller made of recorded human voices consents, leaves a number and withdraws, through a real room.

    python -m benchmarks.recorded_call FOLDER

FOLDER has the clips of AN4 that `benchmarks.short_answers` takes. The call is made in a temporary home, with
whatever models the environment selects.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.targets import Target, report

PROGRAM = Path(sys.executable).with_name("voice-agent")
# The yeses are soft, and the number is loud.
CLIPS = ("an251-fash-b.wav", "cen7-mdcs-b.wav", "an254-fash-b.wav")
LINE = "+12025550100"
NUMBER = "4124223578"
# Nobody in the recordings says a sentence, so this is synthesised.
WITHDRAWAL = "Please stop the recording, and delete this conversation."


def main(folder: Path) -> int:
    with tempfile.TemporaryDirectory() as home:

        def run(*arguments):
            environment = os.environ | {"VOICE_AGENT_HOME": home}
            return json.loads(subprocess.check_output([PROGRAM, *arguments, "--json"], env=environment))

        try:
            run("line", "add", LINE, "--consent", "ask")
            played = [f"--audio={folder / clip}" for clip in CLIPS]
            call = run("call", "simulate", "--from", "anonymous", "--to", LINE, *played, "--say", WITHDRAWAL)
            stored = run("session", "show", call["session_id"])
        finally:
            run("stop")
    messages = [message.rstrip(".") for message in stored["call"]["messages"]]
    status, turns = stored["consent"]["status"], len(stored["turns"])
    return report(
        [
            Target("The message", NUMBER, str(messages), messages == [NUMBER]),
            Target(
                "Consent",
                "withdrawn, 0 turns kept",
                f"{status}, {turns} turns kept",
                status == "withdrawn" and not turns,
            ),
        ]
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    sys.exit(main(parser.parse_args().folder))
