"""Fills mem0's collection from rows on standard input: JSON Lines, with id, speaker, text, at and vector.

`add(infer=False)` would embed each row again and take an hour. So the rows are copied in, and a few go through `add`
to show that it stores the same.
"""

import asyncio
import hashlib
import json
import os
import sys
import uuid
from unittest import mock

import numpy as np
import psycopg

from benchmarks.peers.memory import USER, open_memory

_COMPARED = 20


def payloads(rows):
    from mem0.utils import lemmatization, spacy_models

    parsed = spacy_models.get_nlp_lemma().pipe(row["text"].lower() for row in rows)
    # mem0's own lemmas, from texts that spaCy has read in batches.
    with mock.patch.object(spacy_models, "get_nlp_lemma", return_value=lambda _: next(parsed)):
        return [
            {
                **metadata(row),
                "user_id": USER,
                "role": "user",
                "actor_id": row["speaker"],
                "data": row["text"],
                "hash": hashlib.md5(row["text"].encode()).hexdigest(),
                "updated_at": row["at"],
                "text_lemmatized": lemmatization.lemmatize_for_bm25(row["text"]),
            }
            for row in rows
        ]


def metadata(row):
    return {"source_id": row["id"], "created_at": row["at"]}


async def compare_with_add(memory, connection, rows):
    for row, payload in zip(rows, payloads(rows), strict=True):
        said = {"role": "user", "name": row["speaker"], "content": row["text"]}
        await memory.add([said], user_id=USER, metadata=metadata(row), infer=False)
        stored, vector = connection.execute("DELETE FROM mem0 RETURNING payload, vector::text").fetchone()
        assert stored == payload, (stored, payload)
        assert np.dot(json.loads(vector), json.loads(row["vector"])) > 0.999, row["id"]


def main():
    rows = [json.loads(line) for line in sys.stdin]
    memory = open_memory()
    with psycopg.connect(os.environ["BENCH_MEM0_DATABASE_URL"], autocommit=True) as connection:
        connection.execute("DROP TABLE IF EXISTS mem0")
        asyncio.run(compare_with_add(memory, connection, rows[:: len(rows) // _COMPARED]))
        # The threads of a first search would race to make this table.
        memory.entity_store.create_col()
        # mem0's own indexes, built afterwards, which is several times quicker.
        indexes = connection.execute(
            "SELECT indexname, indexdef FROM pg_indexes WHERE tablename = 'mem0' AND indexname <> 'mem0_pkey'"
        ).fetchall()
        with connection.transaction():
            connection.execute("TRUNCATE mem0; SET LOCAL maintenance_work_mem = '512MB'")
            for name, _ in indexes:
                connection.execute(f"DROP INDEX {name}")
            with connection.cursor().copy("COPY mem0 (id, vector, payload) FROM STDIN") as copy:
                for row, payload in zip(rows, payloads(rows), strict=True):
                    copy.write_row((uuid.uuid4(), row["vector"], json.dumps(payload)))
            for _, definition in indexes:
                connection.execute(definition)
            # Without this Postgres takes the user's rows for few, and reads the whole table instead of the index.
            connection.execute("CREATE STATISTICS ON (payload ->> 'user_id') FROM mem0")
        connection.execute("VACUUM ANALYZE mem0")


if __name__ == "__main__":
    main()
