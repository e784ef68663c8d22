-- name: cited
SELECT * FROM evidence
WHERE account_id = current_account() AND session_id BETWEEN $1 AND $2 AND citation = $3

-- name: latest
SELECT * FROM evidence
WHERE account_id = current_account() AND session_id = ANY(ARRAY(SELECT unnest(with_parts(one)) FROM unnest($1::uuid[]) AS one))
  AND NOT (category = 'session' AND status IN ('done', 'idle'))
  -- Or what was forgotten would be learned again, in other words.
  AND (category <> 'transcript' OR NOT EXISTS (
      SELECT FROM passages WHERE passages.session_id = evidence.session_id AND turn_id = evidence.id AND outdated_by <> '{}'
  ))
ORDER BY at DESC, category LIMIT $2

-- name: conversation_of
SELECT coalesce(chat_id, id) FROM sessions WHERE account_id = current_account() AND id = $1

-- name: lock_chats
-- Before their turns, as a deletion takes them.
SELECT FROM sessions
WHERE account_id = current_account() AND id IN (SELECT chat_id FROM sessions WHERE id = ANY($1::uuid[]))
ORDER BY id FOR KEY SHARE

-- name: lock_sessions
SELECT FROM sessions WHERE account_id = current_account() AND id = ANY($1::uuid[]) ORDER BY id FOR KEY SHARE

-- name: lock_calls
SELECT FROM calls WHERE account_id = current_account() AND session_id = ANY($1::uuid[]) ORDER BY session_id FOR SHARE

-- name: count_standing
SELECT count(*) FROM sessions LEFT JOIN calls ON session_id = id
WHERE sessions.account_id = current_account() AND id = ANY($1::uuid[]) AND redacted_at IS NULL
  AND coalesce(consent_status NOT IN ('withdrawn', 'erased'), true)
