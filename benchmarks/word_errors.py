"""Word errors of speech that is sent through a real room and read back from the stored session.

    python benchmarks/word_errors.py FOLDER [PREFIX]...

FOLDER has a `manifest.tsv` with the columns `file` and `text`; a PREFIX selects the files that start with it.
Each clip gets a session of its own in a temporary home, with whatever models the environment selects.
"""

import csv
import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

PROGRAM = Path(sys.executable).with_name("voice-agent")


def words(text: str) -> list[str]:
    return re.findall(r"[a-z0-9]+", text.lower().replace("'", ""))


def distance(said: list[str], stored: list[str]) -> int:
    row = list(range(len(stored) + 1))
    for i, word in enumerate(said, 1):
        previous, row = row, [i]
        for j, other in enumerate(stored, 1):
            row.append(min(previous[j] + 1, row[-1] + 1, previous[j - 1] + (word != other)))
    return row[-1]


def main(folder: Path, prefixes: tuple[str, ...]) -> None:
    with (folder / "manifest.tsv").open(newline="") as manifest:
        rows = csv.DictReader(manifest, delimiter="\t", quoting=csv.QUOTE_NONE)
        clips = [row for row in rows if row["file"].startswith(prefixes or "")]
    errors = total = 0
    with tempfile.TemporaryDirectory() as home:
        os.environ["VOICE_AGENT_HOME"] = home
        with subprocess.Popen([PROGRAM, "dev", "--json"], stdout=subprocess.PIPE) as dev:
            assert dev.stdout
            try:
                dev.stdout.readline()
                for clip in clips:
                    talk = [PROGRAM, "talk", "--json", "--audio", folder / clip["file"]]
                    turns = json.loads(subprocess.check_output(talk))["turns"]
                    stored = " ".join(turn["text"] for turn in turns if turn["role"] == "user")
                    wrong = distance(words(clip["text"]), words(stored))
                    errors, total = errors + wrong, total + len(words(clip["text"]))
                    print(f"{wrong:3} {clip['file']}: {stored}", flush=True)
            finally:
                dev.terminate()
    print(f"{errors} errors in {total} words of {len(clips)} clips: {errors / total:.1%}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), tuple(sys.argv[2:]))
