-- A conversation holds a long history's sketches in memory, and a search then reads only those that came later.
DROP INDEX passages_sketches;
CREATE INDEX passages_sketches ON passages (shelf, embedding_model, account_id, id) INCLUDE (sketch)
    WHERE outdated_by = '{}';
