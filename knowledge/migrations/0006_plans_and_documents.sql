CREATE TABLE plans (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    account_id uuid NOT NULL DEFAULT current_account(),
    agent_id uuid NOT NULL,
    -- What the owner and the agent call it: an id cannot be said aloud.
    number integer NOT NULL,
    objective text NOT NULL,
    priority text NOT NULL CHECK (priority IN ('urgent', 'high', 'normal', 'low')),
    status text NOT NULL CHECK (
        status IN ('proposed', 'active', 'in_progress', 'blocked', 'completed', 'cancelled', 'archived')
    ),
    is_open boolean NOT NULL GENERATED ALWAYS AS (status NOT IN ('completed', 'cancelled', 'archived')) STORED,
    criteria jsonb NOT NULL,
    -- In order, each with its text, status and note.
    steps jsonb NOT NULL,
    created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    updated_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    UNIQUE (agent_id, number),
    UNIQUE (account_id, id),
    FOREIGN KEY (account_id, agent_id) REFERENCES agents (account_id, id) ON DELETE CASCADE
);
CREATE INDEX plans_open ON plans (agent_id) WHERE is_open;
CALL keep_to_account('plans');

CREATE TABLE plan_events (
    account_id uuid NOT NULL DEFAULT current_account(),
    plan_id uuid NOT NULL,
    position integer NOT NULL,
    at timestamptz NOT NULL DEFAULT clock_timestamp(),
    source text NOT NULL,
    session_id uuid,
    text text NOT NULL,
    PRIMARY KEY (plan_id, position),
    FOREIGN KEY (account_id, plan_id) REFERENCES plans (account_id, id) ON DELETE CASCADE,
    FOREIGN KEY (account_id, session_id) REFERENCES sessions (account_id, id) ON DELETE SET NULL (session_id)
);
CREATE INDEX plan_events_of_session ON plan_events (session_id) WHERE session_id IS NOT NULL;
CALL keep_to_account('plan_events');

-- A document is its latest revision. Of two saves from the same one, the primary key admits the first.
CREATE TABLE document_revisions (
    account_id uuid NOT NULL DEFAULT current_account(),
    agent_id uuid NOT NULL,
    kind text NOT NULL CHECK (kind IN ('soul', 'note', 'upkeep')),
    revision integer NOT NULL CHECK (revision > 0),
    before text NOT NULL,
    after text NOT NULL,
    source text NOT NULL,
    reason text NOT NULL,
    undoes integer,
    session_id uuid,
    at timestamptz NOT NULL DEFAULT clock_timestamp(),
    PRIMARY KEY (agent_id, kind, revision),
    FOREIGN KEY (account_id, agent_id) REFERENCES agents (account_id, id) ON DELETE CASCADE,
    FOREIGN KEY (account_id, session_id) REFERENCES sessions (account_id, id) ON DELETE SET NULL (session_id),
    CHECK (kind <> 'upkeep' OR source = 'owner')
);
CREATE INDEX document_revisions_of_session ON document_revisions (session_id) WHERE session_id IS NOT NULL;
CALL keep_to_account('document_revisions');

CREATE INDEX turns_recent ON turns (account_id, at);
CREATE INDEX tool_events_recent ON tool_events (account_id, at);
CREATE INDEX session_errors_recent ON session_errors (account_id, at);
CREATE INDEX call_messages_recent ON call_messages (account_id, at);

-- History reads these two views alone. Prompts, and tools' arguments and results, are in neither.
CREATE VIEW history_sessions WITH (security_invoker) AS
SELECT sessions.account_id, sessions.id AS session_id, agent_id, agents.name AS agent,
       CASE WHEN imported_as IS NULL THEN channel ELSE 'imported' END AS channel,
       imported_as, speakers, started_at, end_reason,
       direction, calls.number, contacts.name AS contact, answered_at, ended_at, problem, summary, result,
       channel NOT IN ('phone', 'phone_verified') OR consent_status IS NOT DISTINCT FROM 'granted' AS speech_kept
FROM sessions
JOIN agents ON agents.id = agent_id
LEFT JOIN calls ON calls.session_id = sessions.id
-- For someone who became a contact after the call.
LEFT JOIN contact_numbers AS known ON (known.account_id, known.number) = (calls.account_id, calls.number)
LEFT JOIN contacts ON contacts.id = coalesce(calls.contact_id, known.contact_id)
WHERE started_at IS NOT NULL;

CREATE VIEW history_events WITH (security_invoker) AS
SELECT *, concat_ws(':', category, left(session_id::text, 8), left(md5(session_id::text || id), 8)) COLLATE "C" AS citation
FROM (
    SELECT account_id, session_id, id, at, 'transcript' AS category, role AS subject, speaker, text,
           CASE WHEN interrupted THEN 'interrupted' END AS status
    FROM turns
    UNION ALL
    SELECT account_id, session_id, id, at, 'tool', tool, NULL, reason, status FROM tool_events
    UNION ALL
    -- What follows a bracket or the first line is a provider's payload, which may repeat the request.
    SELECT account_id, session_id, id, at, 'error', stage, NULL, substring(message FROM '^[^{<[\n]{0,200}'),
           CASE WHEN recovered THEN 'recovered' END
    FROM session_errors
    UNION ALL
    SELECT account_id, session_id, id, at, 'message', NULL, NULL, text, NULL FROM call_messages
    UNION ALL
    SELECT account_id, id, '', started_at, 'session', NULL, NULL, '', end_reason FROM sessions
) AS events;

GRANT SELECT ON history_sessions, history_events TO voice_agent_app;
