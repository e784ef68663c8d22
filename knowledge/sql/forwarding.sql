-- name: is_own_dial
SELECT EXISTS (
    SELECT FROM sessions JOIN calls ON calls.session_id = sessions.id
    WHERE sessions.account_id = current_account() AND status = 'active' AND line_number = $1 AND (
        direction = 'outbound' AND answered_at IS NULL AND number <> $2
        OR EXISTS (
            SELECT FROM call_transfers AS t
            WHERE t.session_id = sessions.id AND way = 'phone' AND outcome IS NULL AND target <> $2
        )
    )
)
