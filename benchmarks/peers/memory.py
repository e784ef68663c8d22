"""mem0 on pgvector, with our embedder. `benchmarks.storage.mem0_peer.environment` has the variables."""

import os
import sys

USER = "owner"
DIMENSIONS = 384
MOST = 10


def open_memory():
    """An AsyncMemory. Its first search loads spaCy, which takes seconds."""
    # mem0 reads this when it is imported.
    os.environ["MEM0_TELEMETRY"] = "False"
    sys.path.append(os.environ["BENCH_SPACY_MODEL"])
    # Without these mem0 would quietly do without lemmas, or download the model.
    import en_core_web_sm  # noqa: F401
    from mem0 import AsyncMemory

    server = {
        "openai_base_url": os.environ["BENCH_EMBEDDER_URL"],
        "api_key": os.environ["BENCH_EMBEDDER_KEY"],
    }
    store = {
        "connection_string": os.environ["BENCH_MEM0_DATABASE_URL"],
        "embedding_model_dims": DIMENSIONS,
        "hnsw": True,
    }
    return AsyncMemory.from_config(
        {
            "vector_store": {"provider": "pgvector", "config": store},
            "embedder": {
                "provider": "openai",
                "config": {"model": os.environ["BENCH_EMBEDDER_MODEL"], **server},
            },
            # It must have one, but a search never asks it.
            "llm": {"provider": "openai", "config": server},
        }
    )


async def search(memory, text):
    """Best first, each with its text under "memory"."""
    return (await memory.search(text, filters={"user_id": USER}, top_k=MOST))["results"]
