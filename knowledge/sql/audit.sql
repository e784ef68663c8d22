-- name: append
INSERT INTO audit_log (id, at, kind, agent_id, session_id, channel, tool, decision, reason, member_id, who)
SELECT id, at, kind, agent_id, session_id, channel, tool, decision, reason, member_id, who
FROM jsonb_populate_recordset(NULL::audit_log, $1)
ON CONFLICT (id) DO NOTHING

-- name: recent
SELECT * FROM audit_log
WHERE account_id = current_account()
  AND ($1::uuid IS NULL OR agent_id = $1)
  AND ($2::uuid IS NULL OR session_id = $2)
  AND ($3::text IS NULL OR kind = $3)
  AND ($4::text IS NULL OR channel = $4)
  AND ($5::text IS NULL OR lower($5) IN (lower(tool), lower(replace(tool, '/', '__')))
       OR ($5 LIKE '%/*' AND starts_with(tool, lower(left($5, -1))))
       -- A name that a provider would refuse is another in a chat.
       OR tool IN (
           SELECT mcp_servers.name || '/' || mcp_tools.tool FROM mcp_tools JOIN mcp_servers ON mcp_servers.id = server_id
           WHERE mcp_tools.account_id = current_account() AND mcp_tools.name = $5
       ))
  AND ($6::text IS NULL OR decision = $6)
  AND ($7::timestamptz IS NULL OR at >= $7)
  AND at <= coalesce($9::timestamptz, 'infinity')
  AND ($9 IS NULL OR at < $9 OR id < $10::uuid)
  AND ($11::text IS NULL OR lower($11) = member_id::text OR starts_with(lower(who) || ' ', lower($11) || ' ')
       OR member_id IN (
           SELECT id FROM members
           WHERE account_id = current_account() AND starts_with(lower(name) || ' ', lower($11) || ' ')
       ))
ORDER BY at DESC, id DESC
LIMIT $8
