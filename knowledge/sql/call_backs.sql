-- name: add_speaker
UPDATE calls SET speaker_identity = $2, speaker_member_id = $3
WHERE account_id = current_account() AND session_id = $1
RETURNING session_id, speaker_identity AS identity

-- name: speaker
SELECT session_id, speaker_identity AS identity FROM calls
WHERE account_id = current_account() AND session_id = $1 AND speaker_identity IS NOT NULL

-- name: is_allowed
SELECT role = 'owner' OR EXISTS (
    SELECT FROM member_lines WHERE member_id = members.id AND member_lines.line_id = calls.line_id
)
FROM calls JOIN members ON members.id = speaker_member_id
WHERE calls.account_id = current_account() AND session_id = $1

-- name: is_under_way
SELECT true FROM sessions JOIN calls ON session_id = sessions.id
WHERE sessions.account_id = current_account() AND status <> 'ended' AND number = $1 AND speaker_identity IS NOT NULL
  AND (speaker_member_id <> $2 OR dialled_at IS NOT NULL)
LIMIT 1
