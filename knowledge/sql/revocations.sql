-- One query for each kind of erasure but 'deleted', run by the operator. $1 lists entries, no two with the same key.
-- Each only ever narrows, and returns the rows that it changed. Old logs name these queries: rename none.

-- name: consent_lost
UPDATE calls
SET consent_status = detail ->> 'consent_status', withdrawal_method = detail ->> 'withdrawal_method',
    withdrawn_at = (detail ->> 'withdrawn_at')::timestamptz
FROM jsonb_to_recordset($1) AS entry (key text, detail jsonb)
WHERE entry.key = key_digest(session_id::text) AND consent_status NOT IN ('erased', detail ->> 'consent_status')
RETURNING account_id, session_id AS id

-- name: line_narrowed
WITH narrowest AS (
    SELECT id, days, jsonb_build_object(
        'retention_days', days,
        'consent', (
            SELECT mode FROM unnest('{off,ask,notice}'::text[]) WITH ORDINALITY AS modes (mode, place)
            WHERE mode IN (options ->> 'consent', detail ->> 'options.consent') ORDER BY place LIMIT 1
        )
    ) AS narrowed
    FROM lines JOIN jsonb_to_recordset($1) AS entry (key text, detail jsonb) ON entry.key = key_digest(id::text),
        least((options ->> 'retention_days')::integer, (detail ->> 'options.retention_days')::integer) AS days
), its_calls AS (
    UPDATE calls SET retention_days = days FROM narrowest
    WHERE line_id = narrowest.id AND retention_days IS DISTINCT FROM days
)
UPDATE lines SET options = options || narrowed FROM narrowest WHERE lines.id = narrowest.id AND NOT options @> narrowed
RETURNING account_id, lines.id

-- name: credentials_changed
-- They are encrypted, so the change itself is made outside.
SELECT account_id, id FROM lines JOIN jsonb_to_recordset($1) AS entry (key text) ON entry.key = key_digest(id::text)

-- name: pin_revoked
UPDATE contacts SET pin_hash = NULL FROM jsonb_to_recordset($1) AS entry (key text)
WHERE entry.key = key_digest(id::text) AND pin_hash IS NOT NULL
RETURNING account_id, id

-- name: contact_blocked
UPDATE contacts SET blocked = true FROM jsonb_to_recordset($1) AS entry (key text)
WHERE entry.key = key_digest(id::text) AND NOT blocked
RETURNING account_id, id

-- name: server_disabled
UPDATE mcp_servers SET enabled = false FROM jsonb_to_recordset($1) AS entry (key text)
WHERE entry.key = key_digest(id::text) AND enabled
RETURNING account_id, id

-- name: signed_out
DELETE FROM mcp_oauth USING jsonb_to_recordset($1) AS entry (key text)
WHERE entry.key = key_digest(server_id::text)
RETURNING account_id, server_id AS id

-- name: grant_denied
INSERT INTO grants (account_id, agent_id, channel, tool, effect)
SELECT account_id, id, detail ->> 'channel', detail ->> 'tool', 'deny'
FROM agents JOIN jsonb_to_recordset($1) AS entry (key text, detail jsonb) ON entry.key = key_digest(id::text)
ON CONFLICT (agent_id, channel, tool) DO UPDATE SET effect = 'deny', approval = NULL, seen = '{}', updated_at = now()
WHERE grants.effect = 'allow'
RETURNING account_id, (agent_id, channel, tool)::text AS id

-- name: grant_removed
DELETE FROM grants USING jsonb_to_recordset($1) AS entry (key text)
WHERE entry.key = key_digest(agent_id::text, channel, tool) AND effect = 'allow'
RETURNING account_id, (agent_id, channel, tool)::text AS id

-- name: approval_required
UPDATE grants SET approval = (detail ->> 'approval')::boolean, updated_at = now()
FROM jsonb_to_recordset($1) AS entry (key text, detail jsonb)
WHERE entry.key = key_digest(agent_id::text, channel, tool) AND effect = 'allow'
  AND approval IS NOT true AND approval IS DISTINCT FROM (detail ->> 'approval')::boolean
RETURNING account_id, (agent_id, channel, tool)::text AS id

-- name: memory_retired
UPDATE memories SET status = detail ->> 'status', updated_at = entry.at
FROM jsonb_to_recordset($1) AS entry (key text, detail jsonb, at timestamptz)
WHERE entry.key = key_digest(id::text) AND status <> detail ->> 'status'
RETURNING account_id, id

-- name: turn_forgotten
UPDATE passages SET outdated_by = outdated_by || '00000000-0000-0000-0000-000000000000'::uuid
FROM jsonb_to_recordset($1) AS entry (key text)
WHERE entry.key = key_digest(session_id::text, turn_id) AND '00000000-0000-0000-0000-000000000000' <> ALL(outdated_by)
RETURNING account_id, id

-- name: memory_narrowed
WITH both_limits AS (
    SELECT id, memories.shared AND later.shared AS shared,
           greatest(memories.sensitivity, later.sensitivity) AS sensitivity,
           CASE WHEN breadth(later.audience) < breadth(memories.audience) THEN later.audience ELSE memories.audience END
               AS audience,
           memories.contacts <> '{}' AND later.contacts <> '{}' AND NOT memories.contacts && later.contacts AS disjoint,
           CASE
               WHEN memories.contacts = '{}' THEN later.contacts
               WHEN later.contacts = '{}' THEN memories.contacts
               ELSE ARRAY(SELECT one FROM unnest(memories.contacts) AS one WHERE one = ANY(later.contacts))
           END AS contacts
    FROM memories JOIN jsonb_to_recordset($1) AS entry (key text, detail jsonb) ON entry.key = key_digest(id::text),
        jsonb_to_record(detail) AS later (audience text, contacts uuid[], shared boolean, sensitivity text)
), narrowest AS (
    -- No contacts would mean all of them.
    SELECT id, shared, sensitivity, CASE WHEN disjoint THEN 'owner' ELSE audience END AS audience,
           CASE audience WHEN 'verified' THEN contacts ELSE '{}' END AS contacts
    FROM both_limits
)
UPDATE memories AS m SET (audience, contacts, shared, sensitivity) = (n.audience, n.contacts, n.shared, n.sensitivity)
FROM narrowest AS n
WHERE m.id = n.id
  AND (m.audience, m.contacts, m.shared, m.sensitivity) <> (n.audience, n.contacts, n.shared, n.sensitivity)
RETURNING account_id, m.id

-- name: skill_retired
UPDATE skills SET status = detail ->> 'status', updated_at = entry.at
FROM jsonb_to_recordset($1) AS entry (key text, detail jsonb, at timestamptz)
WHERE entry.key = key_digest(id::text) AND status <> detail ->> 'status'
RETURNING account_id, id

-- name: skill_narrowed
WITH narrowest AS (
    SELECT skills.id, coalesce(skills.agent_id, agents.id) AS agent_id,
           CASE WHEN breadth(later.audience) < breadth(skills.audience) THEN later.audience ELSE skills.audience END
               AS audience,
           -- It went to another agent, or to one that the backup does not have.
           CASE WHEN later.agent_id IS NULL OR later.agent_id = coalesce(skills.agent_id, agents.id) THEN status
               ELSE 'archived' END AS status
    FROM skills JOIN jsonb_to_recordset($1) AS entry (key text, detail jsonb) ON entry.key = key_digest(id::text)
        CROSS JOIN jsonb_to_record(detail) AS later (audience text, agent_id uuid)
        LEFT JOIN agents ON agents.id = later.agent_id
)
UPDATE skills AS s SET (audience, agent_id, status) = (n.audience, n.agent_id, n.status)
FROM narrowest AS n
WHERE s.id = n.id AND (s.audience, s.agent_id, s.status) IS DISTINCT FROM (n.audience, n.agent_id, n.status)
RETURNING account_id, s.id

-- name: skill_excluded
INSERT INTO skill_rules (account_id, agent_id, rule, slug)
SELECT account_id, id, 'exclude', detail ->> 'slug'
FROM agents JOIN jsonb_to_recordset($1) AS entry (key text, detail jsonb) ON entry.key = key_digest(id::text)
ON CONFLICT DO NOTHING
RETURNING account_id, (agent_id, slug)::text AS id

-- name: run_redacted
UPDATE runs SET redacted_at = entry.at FROM jsonb_to_recordset($1) AS entry (key text, at timestamptz)
WHERE entry.key = key_digest(id::text) AND redacted_at IS NULL
RETURNING account_id, id

-- name: proposal_turned_down
UPDATE proposals SET status = detail ->> 'status', decided_at = entry.at
FROM jsonb_to_recordset($1) AS entry (key text, detail jsonb, at timestamptz)
WHERE entry.key = key_digest(id::text) AND status IN ('pending', 'recorded', 'applied', 'approved')
  -- A revision that the backup has as made stays so, for the owner to undo again.
  AND NOT (kind = 'revision' AND status = 'approved')
RETURNING account_id, id

-- name: review_required
UPDATE learning_accounts SET automatic = false FROM jsonb_to_recordset($1) AS entry (key text)
WHERE entry.key = key_digest(account_id::text) AND automatic
RETURNING account_id, account_id AS id

-- name: consolidation_narrowed
UPDATE agents
SET consolidates = consolidates AND (detail ->> 'consolidates')::boolean,
    consolidates_calls = consolidates_calls AND (detail ->> 'consolidates_calls')::boolean
FROM jsonb_to_recordset($1) AS entry (key text, detail jsonb)
WHERE entry.key = key_digest(id::text)
RETURNING account_id, id

-- name: cap_lowered
UPDATE key_grants
SET daily_tokens = least(daily_tokens, later.tokens), daily_speech_minutes = least(daily_speech_minutes, later.minutes)
FROM (
    SELECT key, (detail ->> 'daily_tokens')::bigint AS tokens, (detail ->> 'daily_speech_minutes')::integer AS minutes
    FROM jsonb_to_recordset($1) AS entry (key text, detail jsonb)
) AS later
WHERE later.key = key_digest(account_id::text) AND (later.tokens < daily_tokens OR later.minutes < daily_speech_minutes)
RETURNING account_id, account_id AS id

-- name: operator_replaced
UPDATE accounts SET is_operator = false FROM jsonb_to_recordset($1) AS entry (key text)
WHERE entry.key = key_digest(id::text) AND is_operator
RETURNING id AS account_id, id

-- name: member_demoted
UPDATE members SET role = 'staff' FROM jsonb_to_recordset($1) AS entry (key text)
WHERE entry.key = key_digest(id::text) AND role = 'owner'
RETURNING account_id, id

-- name: document_narrowed
UPDATE reference_documents SET audience = detail ->> 'audience', updated_at = clock_timestamp()
FROM jsonb_to_recordset($1) AS entry (key text, detail jsonb)
WHERE entry.key = key_digest(id::text) AND breadth(detail ->> 'audience') < breadth(audience)
RETURNING account_id, id

-- name: http_tool_removed
-- Its request is encrypted, and so is removed outside.
WITH gone AS (
    DELETE FROM mcp_tools USING jsonb_to_recordset($1) AS entry (key text)
    WHERE entry.key = key_digest(server_id::text, tool)
    RETURNING account_id, server_id, tool
), services AS (
    UPDATE mcp_servers
    SET tool_facts = (
        SELECT coalesce(json_agg(fact), '[]') FROM json_array_elements(tool_facts) AS fact WHERE fact ->> 1 <> ALL(tools)
    )
    FROM (SELECT server_id, array_agg(tool) AS tools FROM gone GROUP BY server_id) AS of_service WHERE id = server_id
    RETURNING account_id, name, tools
), unseen AS (
    UPDATE grants SET seen = (seen::jsonb - tools)::json FROM services
    WHERE grants.account_id = services.account_id AND starts_with(tool, services.name || '/')
)
SELECT account_id, (server_id, tool) AS id FROM gone

-- name: http_secret_revoked
-- It is encrypted, and so is removed outside.
UPDATE mcp_servers SET auth = 'none' FROM jsonb_to_recordset($1) AS entry (key text)
WHERE entry.key = key_digest(id::text) AND auth <> 'none'
RETURNING account_id, id

-- name: text_cut
SELECT * FROM cut_texts($1, NULL)

-- name: server_key_revoked
-- It is encrypted, and so is removed outside.
SELECT account_id, (id, name, detail ->> 'part', detail ->> 'name') AS id
FROM mcp_servers JOIN jsonb_to_recordset($1) AS entry (key text, detail jsonb) ON entry.key = key_digest(id::text)

-- name: list_entry_rung
-- Nothing of it was erased, so it is not counted among the rows that were.
WITH rung AS (
    UPDATE call_list_entries
    SET state = 'done', tries = tries + 1, not_before = NULL, outcome = 'failed',
        problem = 'It was rung after a backup was made. The restore lost that call, and it is not rung again.'
    FROM jsonb_to_recordset($1) AS entry (key text) WHERE entry.key = key_digest(id::text) AND state <> 'done'
    RETURNING account_id, id
)
SELECT account_id, id FROM rung WHERE false
