"""python -m benchmarks.storage [search] [pages] [start] [--locomo FILE] [--rows N]"""

import argparse
import asyncio
import sys

from benchmarks.storage import corpus, pages, search, start
from benchmarks.targets import report
from voice_agent.devstack import stack

_PARTS = ("search", "pages", "start")


async def measured(parts, locomo_path, rows):
    settings, targets = corpus.bench_settings(), []
    async with stack.postgres_left_as_found(settings):
        if "search" in parts:
            targets += await search.targets(settings, locomo_path, rows)
        if "pages" in parts:
            targets += await pages.targets(settings)
    return targets + (start.targets() if "start" in parts else [])


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.storage")
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"{', '.join(_PARTS)}; by default all.")
    parser.add_argument("--locomo", metavar="FILE", help="LoCoMo's JSON file, which `search` needs.")
    parser.add_argument(
        "--rows", type=int, default=corpus.ROWS, metavar="N", help="For `search`; from 1,000."
    )
    given = parser.parse_args()
    parts = given.parts or _PARTS
    if unknown := set(parts) - set(_PARTS):
        parser.error(f"there is no part {unknown.pop()!r}")
    if "search" in parts and not given.locomo:
        parser.error("`search` needs --locomo")
    return report(asyncio.run(measured(parts, given.locomo, given.rows)))


if __name__ == "__main__":
    sys.exit(main())
