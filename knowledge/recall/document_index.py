"""Makes a document recallable. Keywords work at once; vectors are added in the background."""

import asyncio
from uuid import UUID

from knowledge.database import Scope
from knowledge.recall import document_entries, index

_BATCH = 2000


async def add(scope: Scope, document_id: UUID) -> None:
    """In the transaction that stored its passages. What has not changed keeps its vector."""
    [(account_id, agent_id)] = await scope.records("document_search.document", document_id)
    passages = [
        document_entries.Stored(*row) for row in await scope.records("document_search.passages", document_id)
    ]
    if len(passages) > _BATCH:
        # It takes seconds, in a process that has other requests to answer.
        entries, subjects = await asyncio.to_thread(document_entries.of_document, passages)
    else:
        entries, subjects = document_entries.of_document(passages)
    embedded = {row[0]: row[1] for row in await scope.records("document_search.vectors", document_id)}
    index_id = await scope.value("document_search.add_index", document_id, len(entries), subjects)
    for start in range(0, len(entries), _BATCH):
        batch = [
            one._asdict() | {"was": embedded.get(one.wording)} for one in entries[start : start + _BATCH]
        ]
        await scope.run("document_search.add_entries", agent_id, index_id, batch)
    await scope.run("document_search.add_terms", index_id)
    await scope.run("document_search.drop_others", document_id, index_id)
    await index.embed_later(scope, account_id, agent_id)
