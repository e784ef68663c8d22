"""Answers each line of standard input with how long mem0 took to search for it, and what it found.

With the argument `plain`, as if mem0 were installed without spaCy.
"""

import asyncio
import json
import sys
import time

from benchmarks.peers.memory import open_memory, search


async def main():
    memory = open_memory()
    if sys.argv[1:] == ["plain"]:
        from mem0.utils import spacy_models

        spacy_models.get_nlp_lemma = spacy_models.get_nlp_full = lambda: None
    for question in sys.stdin:
        began = time.perf_counter()
        found = await search(memory, question.strip())
        seconds = time.perf_counter() - began
        print(json.dumps([seconds, [one["metadata"]["source_id"] for one in found]]), flush=True)


if __name__ == "__main__":
    asyncio.run(main())
