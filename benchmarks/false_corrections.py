"""How often other people's sentences, taken for the agent's with no tool called, would be corrected.

python -m benchmarks.false_corrections FILE.tsv COLUMN [--speaker NAME] [--show]
"""

import argparse
import csv
from pathlib import Path

from voice_agent.language import claims


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("column")
    parser.add_argument("--speaker", help="Only this speaker's rows, each as the reply to the other's last.")
    parser.add_argument("--show", action="store_true", help="Print those that would be corrected.")
    given = parser.parse_args()
    said, count, corrected = "", 0, 0
    with given.file.open(newline="") as file:
        for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE):
            if given.speaker and row["speaker"] != given.speaker:
                said = row[given.column]
                continue
            act = claims.unfounded(row[given.column], claims.Evidence(said))
            count, corrected = count + 1, corrected + bool(act)
            if act and given.show:
                print(act, row[given.column], sep="\t")
    print(f"{corrected} of {count} would be corrected.")


if __name__ == "__main__":
    main()
