-- name: open
-- The caller's words since the agent last spoke. A pause may have made two turns of them.
SELECT md5(reply.session_id::text || reply.id)::uuid AS id, reply.session_id, reply.id AS turn_id, reply.at, asked.text
FROM (
    SELECT turns.* FROM turns JOIN sessions ON sessions.id = session_id
    WHERE turns.account_id = current_account() AND unanswered AND NOT settled AND agent_id = $1 AND NOT is_test
    ORDER BY at DESC LIMIT $2
) AS reply, LATERAL (
    SELECT max(at) AS at FROM turns WHERE session_id = reply.session_id AND role = 'user' AND at <= reply.at
) AS latest, LATERAL (
    SELECT string_agg(text, ' ' ORDER BY at) AS text FROM turns
    WHERE session_id = reply.session_id AND role = 'user' AND at <= latest.at AND at > (
        SELECT coalesce(max(at), '-infinity') FROM turns WHERE session_id = reply.session_id AND role = 'agent' AND at < latest.at
    )
) AS asked
WHERE asked.text IS NOT NULL
ORDER BY reply.at

-- name: settle
UPDATE turns SET settled = true
FROM unnest($1::uuid[], $2::text[]) AS given (session, turn)
WHERE account_id = current_account() AND session_id = given.session AND id = given.turn
