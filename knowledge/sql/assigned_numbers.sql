-- name: in_use
-- For the operator.
SELECT number, account_id, accounts.name AS account, assigned_numbers.id IS NOT NULL AS assigned,
       lines.id IS NOT NULL AS has_line
FROM assigned_numbers FULL JOIN lines USING (account_id, number) JOIN accounts ON accounts.id = account_id
ORDER BY number, accounts.name

-- name: holder
-- For the operator.
SELECT account_id FROM assigned_numbers WHERE number = $1

-- name: add
INSERT INTO assigned_numbers (number, line_id) VALUES ($1, $2) ON CONFLICT DO NOTHING

-- name: keep
UPDATE assigned_numbers SET line_id = NULL WHERE account_id = current_account() AND number = $1 RETURNING true

-- name: hold
SELECT true FROM assigned_numbers WHERE account_id = current_account() AND number = $1 FOR SHARE

-- name: remove
DELETE FROM assigned_numbers WHERE account_id = current_account() AND number = $1
