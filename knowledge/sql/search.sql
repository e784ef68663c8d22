-- name: by_words
-- This and the others call functions/, whose files can be changed without a migration. The `recall_` functions of
-- migration 0004 serve only processes of the first release.
SELECT * FROM search_by_words($1, $2, $3, $4, $5, $6)

-- name: candidates
SELECT * FROM search_candidates($1, $2, $3, $4, $5, $6, $7, embedding_of($8), $9, $10, $11, $12, $13, $14, $15)

-- name: texts
SELECT * FROM search_texts($1, $2, $3, $4, $5)

-- name: alike
SELECT * FROM search_alike($1, $2)
