-- One graph held the vectors of all accounts, so a search could end before it had reached its own account's.
DROP INDEX passages_by_meaning;

-- A search leaves out the outdated turns before it chooses the best, without a visit to the table.
DROP INDEX passages_sketches;
CREATE INDEX passages_sketches ON passages (shelf, embedding_model, account_id) INCLUDE (id, sketch)
    WHERE outdated_by = '{}';
DROP INDEX passages_outdated;
CREATE INDEX passages_outdated ON passages (account_id, id) WHERE outdated_by <> '{}';

CREATE INDEX memories_for_contacts ON memories (account_id) WHERE contacts <> '{}' AND status = 'active';

-- Sensitive memories, and those that name contacts, get the shelves that recall/partitions.py gives them.
WITH moved AS (
    UPDATE passages
    SET shelf = encode(substr(sha256(uuid_send(shelf)), 1, 16), 'hex')::uuid
    FROM memories
    WHERE memories.id = memory_id AND (sensitivity = 'sensitive' OR contacts <> '{}')
    RETURNING passages.id, shelf
)
UPDATE postings SET shelf = moved.shelf FROM moved WHERE passage_id = moved.id;
