-- name: recalled
SELECT id, text FROM memories WHERE account_id = current_account() AND id = ANY($1::uuid[])
