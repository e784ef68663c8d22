-- A year of one account, in as many sessions as bench.sessions says, of 20 turns each.
-- Row n's kind follows from n alone, so the mix is the same at any size.
SET LOCAL session_replication_role = replica;

INSERT INTO agents (name) VALUES ('Second');
INSERT INTO contacts (id, name) SELECT md5('contact' || n)::uuid, 'Contact ' || n FROM generate_series(0, 199) AS n;
INSERT INTO contact_numbers (number, contact_id)
SELECT '+1555010' || lpad(n::text, 4, '0'), md5('contact' || n)::uuid FROM generate_series(0, 199) AS n;

CREATE TEMPORARY TABLE planned ON COMMIT DROP AS
SELECT n, md5('session' || n)::uuid AS id,
       timestamptz '2025-01-01 00:00Z' + interval '365 days' * n / size AS at,
       CASE
           WHEN n < size / 50 THEN 'imported'
           WHEN n % 20 < 8 THEN 'owner_voice'
           WHEN n % 20 < 14 THEN 'phone'
           WHEN n % 20 < 17 THEN 'owner_text'
           WHEN n % 20 < 19 THEN 'scheduled'
           ELSE 'reflection'
       END AS kind,
       -- One contact makes a third of the calls.
       CASE WHEN n % 3 = 0 THEN 0 ELSE n / 20 % 400 END AS caller
FROM (SELECT current_setting('bench.sessions')::integer AS size) AS given, generate_series(0, size - 1) AS n;

INSERT INTO sessions (id, agent_id, channel, status, end_reason, started_at, ended_at, imported_as, speakers)
SELECT id, (SELECT id FROM agents WHERE is_default = (n % 7 > 0)), replace(kind, 'imported', 'owner_text'), 'ended',
       CASE kind WHEN 'imported' THEN kind ELSE 'done' END, at, at + interval '4 minutes',
       CASE kind WHEN 'imported' THEN n::text END, CASE kind WHEN 'imported' THEN '{Ann}' ELSE '{}' END::text[]
FROM planned;

INSERT INTO calls (session_id, line_id, line_number, direction, number, answered_at, consent_mode, consent_status, wrapped_up)
SELECT id, md5('line')::uuid, '+15550109999', 'inbound', '+1555010' || lpad(caller::text, 4, '0'), at, 'ask', 'granted', true
FROM planned WHERE kind = 'phone';

-- Calls whose words were not kept come on top.
WITH unkept AS (
    INSERT INTO sessions (id, agent_id, channel, status, end_reason, started_at, ended_at)
    SELECT md5('unkept' || n)::uuid, (SELECT id FROM agents WHERE is_default), kind, 'ended', 'hung_up',
           at + interval '5 minutes', at + interval '6 minutes'
    FROM planned WHERE kind = 'phone' AND n % 20 = 8
    RETURNING id, started_at
)
INSERT INTO calls (session_id, line_id, line_number, direction, answered_at, consent_mode, consent_status, wrapped_up)
SELECT id, md5('line')::uuid, '+15550109999', 'inbound', started_at, 'ask', 'declined', true FROM unkept;

INSERT INTO turns (session_id, id, at, role, text, interrupted, typed, latency_ms, recalled)
SELECT id, turn, at + turn * interval '10 seconds', (ARRAY['user', 'agent'])[turn % 2 + 1],
       'Let us talk about the ' || (ARRAY['boat', 'dentist', 'invoice', 'garden', 'train'])[(n + turn) % 5 + 1]
       || ' before the end of the week, as number ' || n || ' on the list.',
       false, false, '{}', '{}'
FROM planned, generate_series(0, 19) AS turn ORDER BY n, turn;

INSERT INTO tool_events (session_id, id, at, tool, status, reason)
SELECT id, step, at + step * interval '45 seconds', (ARRAY['get_time', 'calendar__list'])[step], 'ok', ''
FROM planned, generate_series(1, 2) AS step ORDER BY n, step;

INSERT INTO session_errors (session_id, id, at, stage, message, recovered)
SELECT id, 1, at + interval '1 minute', 'llm', 'The model did not answer.', true FROM planned WHERE n % 11 = 0;

INSERT INTO call_messages (session_id, id, at, text)
SELECT id, 1, at + interval '3 minutes', 'Please call back.' FROM planned WHERE n % 20 = 9 AND kind = 'phone';

-- Every call is in the inbox, and those of the last thousand sessions are not done.
INSERT INTO inbox_items (line_id, kind, session_id, reason, at, state, seen_at, done_at)
SELECT md5('line')::uuid, CASE n % 20 WHEN 9 THEN 'message' WHEN 10 THEN 'question' ELSE 'missed_call' END, id,
       CASE WHEN n % 20 NOT IN (9, 10) THEN 'hung_up' END, at, CASE WHEN done IS NULL THEN 'new' ELSE 'done' END, done, done
FROM planned, LATERAL (SELECT CASE WHEN n < current_setting('bench.sessions')::integer - 1000 THEN at END AS done) AS worked
WHERE kind = 'phone';
INSERT INTO inbox_notes (item_id, at, action, author) SELECT id, at, 'done', 'Sam' FROM inbox_items WHERE state = 'done';
INSERT INTO members (id, name, role) VALUES (md5('staff')::uuid, 'Sam', 'staff');
INSERT INTO member_lines (member_id, line_id) VALUES (md5('staff')::uuid, md5('line')::uuid);

INSERT INTO runs (agent_id, kind, status, brief, timeout_seconds, session_id, created_at)
SELECT agent_id, channel, 'succeeded', '', 600, id, started_at FROM sessions WHERE channel IN ('scheduled', 'reflection');
