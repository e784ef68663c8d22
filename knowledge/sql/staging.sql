-- name: skip_aftermath
-- No summary, webhook, notice or role's handler follows a call that counts as wrapped up.
UPDATE calls SET wrapped_up = true WHERE account_id = current_account() AND session_id = $1

-- name: held
SELECT id FROM approvals
WHERE account_id = current_account() AND session_id = ANY((SELECT with_parts($1))::uuid[])
  AND status = 'pending' AND expires_at > now()
ORDER BY created_at LIMIT 1

-- name: is_live
SELECT EXISTS (SELECT FROM sessions WHERE account_id = current_account() AND chat_id = $1 AND status = 'active')
