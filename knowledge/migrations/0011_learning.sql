-- An account without a row reviews everything, and has spent nothing.
CREATE TABLE learning_accounts (
    account_id uuid PRIMARY KEY DEFAULT current_account() REFERENCES accounts ON DELETE CASCADE,
    automatic boolean NOT NULL DEFAULT false,
    -- Requests to a model for learning, on that day of the account's.
    day date,
    calls integer NOT NULL DEFAULT 0
);
CALL keep_to_account('learning_accounts', 'SELECT, INSERT, UPDATE');

ALTER TABLE agents
    ADD COLUMN consolidates boolean NOT NULL DEFAULT false,
    ADD COLUMN consolidates_calls boolean NOT NULL DEFAULT true,
    -- Of what it learned by itself; null for ever.
    ADD COLUMN retention_days integer DEFAULT 30,
    ADD COLUMN reflection_interval text NOT NULL DEFAULT 'six_hours',
    ADD COLUMN reflects_at timestamptz DEFAULT now() + interval '6 hours';

ALTER TABLE sessions
    -- The watermark: the time of the last turn that consolidation has read.
    ADD COLUMN consolidated_to timestamptz,
    ADD COLUMN redacted_at timestamptz;

CREATE TABLE proposals (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    account_id uuid NOT NULL DEFAULT current_account(),
    agent_id uuid NOT NULL,
    kind text NOT NULL CHECK (kind IN ('memory', 'skill', 'revision', 'diagnostic')),
    -- Null for a diagnostic.
    about text CHECK (about IN ('memory', 'skill')),
    status text NOT NULL CHECK (
        status IN ('pending', 'recorded', 'applied', 'approved', 'rejected', 'undone', 'expired', 'withdrawn')
    ),
    -- A tool's name, `consolidation` or `analysis`, and where that ran.
    origin text NOT NULL,
    session_id uuid,
    -- The same for the same proposal in other words of the same stems. Null once it may be made anew.
    fingerprint text,
    -- These four hold words, and are emptied when it is withdrawn.
    content jsonb NOT NULL,
    before jsonb,
    evidence jsonb NOT NULL,
    rationale text NOT NULL,
    confidence double precision NOT NULL,
    assessment jsonb,
    reasons text[] NOT NULL,
    -- The sessions that it depends on. Not references: it has to outlive them, as withdrawn.
    sources uuid[] NOT NULL,
    -- The memory or skill that it revises, and the one that it made or changed, each with a digest of it then.
    target_id uuid,
    target_mark text,
    made_id uuid,
    made_mark text,
    created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    decided_at timestamptz,
    -- When the owner last said it. Pruning counts from here.
    supported_at timestamptz NOT NULL DEFAULT now(),
    UNIQUE (account_id, id),
    UNIQUE (agent_id, fingerprint),
    FOREIGN KEY (account_id, agent_id) REFERENCES agents (account_id, id) ON DELETE CASCADE
);
CREATE INDEX proposals_recent ON proposals (account_id, created_at DESC, id DESC);
CREATE INDEX proposals_by_source ON proposals USING gin (sources);
CREATE INDEX proposals_by_target ON proposals (target_id) WHERE target_id IS NOT NULL;
CREATE INDEX proposals_by_result ON proposals (made_id) WHERE made_id IS NOT NULL;
CREATE INDEX proposals_applied ON proposals (agent_id, supported_at) WHERE status = 'applied';
CALL keep_to_account('proposals', 'SELECT, INSERT, UPDATE');

-- Of a reflection's edit: its evidence, and the one line that it changed.
ALTER TABLE document_revisions
    ADD COLUMN citations text[] NOT NULL DEFAULT '{}',
    ADD COLUMN sources uuid[] NOT NULL DEFAULT '{}',
    ADD COLUMN old_line text,
    ADD COLUMN new_line text;
CREATE INDEX document_revisions_by_source ON document_revisions USING gin (sources);

ALTER TABLE runs
    -- The conversation that it consolidates or analyses, or the proposal that it assesses.
    ADD COLUMN about_id uuid,
    ADD COLUMN proposal_id uuid,
    ADD COLUMN dry_run boolean NOT NULL DEFAULT false,
    ADD COLUMN redacted_at timestamptz,
    ADD FOREIGN KEY (account_id, about_id) REFERENCES sessions (account_id, id) ON DELETE CASCADE,
    ADD FOREIGN KEY (account_id, proposal_id) REFERENCES proposals (account_id, id) ON DELETE CASCADE,
    DROP CONSTRAINT runs_status_check,
    ADD CONSTRAINT runs_status_check
        CHECK (status IN ('queued', 'running', 'succeeded', 'failed', 'cancelled', 'lost', 'skipped'));
CREATE INDEX runs_about ON runs (about_id, created_at) WHERE about_id IS NOT NULL;
CREATE INDEX runs_of_proposal ON runs (proposal_id) WHERE proposal_id IS NOT NULL;
CREATE INDEX runs_dry ON runs (account_id) WHERE dry_run;
CREATE INDEX runs_reflecting ON runs (agent_id, created_at) WHERE kind = 'reflection';

-- History's records, without those of redacted runs and of learning itself.
CREATE VIEW evidence WITH (security_invoker) AS
SELECT records.*, coalesce(chat_id, session_id) AS conversation_id, consolidated_to
FROM (SELECT * FROM history_events JOIN history_sessions USING (account_id, session_id)) AS records
JOIN sessions ON sessions.id = session_id
WHERE (speech_kept OR category <> 'transcript') AND redacted_at IS NULL AND sessions.channel <> 'reflection';

-- Sessions that are over, and in which the other party said something that consolidation has not read.
CREATE VIEW unconsolidated WITH (security_invoker) AS
SELECT sessions.account_id, agent_id, sessions.id AS session_id, coalesce(chat_id, sessions.id) AS conversation_id,
       ended_at, channel IN ('phone', 'phone_verified') AS is_call
FROM agents JOIN sessions ON agent_id = agents.id
WHERE status = 'ended' AND imported_as IS NULL
  AND started_at > now() - make_interval(days => least(retention_days, 31))
  AND (channel IN ('owner_voice', 'owner_text') OR (consolidates_calls AND channel IN ('phone', 'phone_verified')))
  AND EXISTS (
      SELECT FROM turns WHERE session_id = sessions.id AND role = 'user' AND at > coalesce(consolidated_to, '-infinity')
  );
GRANT SELECT ON evidence, unconsolidated TO voice_agent_app;

-- An agent learns in order, one run of a kind at a time, and reflects only when it has nothing else to do.
CREATE OR REPLACE FUNCTION may_start(run runs) RETURNS boolean LANGUAGE sql STABLE AS $$
    SELECT run.status = 'queued' AND NOT EXISTS (
        SELECT FROM runs
        WHERE chat_id = run.chat_id AND created_at < run.created_at AND status IN ('queued', 'running')
    ) AND NOT EXISTS (
        SELECT FROM agents
        WHERE id = run.agent_id AND (
            state = 'booting'
            OR (run.kind NOT IN ('chat', 'manual', 'subagent', 'call') AND closed_since IS NOT NULL)
            OR (run.kind = 'manual' AND state <> 'failed' AND run.created_at < closed_since)
        )
    ) AND (
        run.kind NOT IN ('consolidation', 'assessment', 'analysis', 'reflection') OR (
            coalesce(run.due_at <= now(), true) AND NOT EXISTS (
                SELECT FROM runs
                WHERE account_id = run.account_id AND agent_id = run.agent_id AND status IN ('queued', 'running')
                  AND ((kind = run.kind AND created_at < run.created_at) OR (run.kind = 'reflection' AND kind = 'chat'))
            ) AND NOT EXISTS (
                SELECT FROM sessions
                WHERE run.kind = 'reflection' AND agent_id = run.agent_id AND status = 'active' AND channel <> 'reflection'
            )
        )
    )
$$;

-- Erasure follows the evidence. Triggers do it, in the erasing transaction, so that no path can forget to: neither a
-- command, nor a caller's withdrawal, nor a line's retention, nor a restore. Whoever writes a proposal first locks the
-- rows of its sources, so an erasure either waits and then finds it, or is seen by the writer.

-- Learned words also stand in the stored prompts and tool results of later sessions.
CREATE PROCEDURE erase_copies(account uuid, words text, since timestamptz) LANGUAGE plpgsql AS $$
DECLARE
    escaped text := trim('"' FROM to_json(words)::text);
BEGIN
    IF coalesce(words, '') = '' THEN
        RETURN;
    END IF;
    since := since - interval '1 hour';
    UPDATE policy_snapshots SET prompt = replace(prompt, words, '[erased]')
    WHERE account_id = account AND at >= since AND strpos(prompt, words) > 0;
    UPDATE tool_events SET arguments = NULL, result = NULL
    WHERE account_id = account AND at >= since AND (strpos(result, words) > 0 OR strpos(arguments, escaped) > 0);
    DELETE FROM approvals WHERE account_id = account AND strpos(arguments, escaped) > 0;
END $$;

CREATE PROCEDURE withdraw_proposals(doomed uuid[], reason text) LANGUAGE plpgsql AS $$
DECLARE
    one proposals;
    skill skills;
BEGIN
    FOR one IN
        SELECT * FROM proposals
        WHERE id = ANY(doomed) AND status <> 'withdrawn' AND EXISTS (SELECT FROM agents WHERE id = agent_id)
        ORDER BY id FOR UPDATE
    LOOP
        -- `learned` is what applied itself, and what the owner has neither changed nor approved since.
        UPDATE memories
        SET text = '[erased]', key = id::text, status = 'archived', source = 'erased', category = NULL,
            evidence_session_id = NULL, evidence_turn_id = NULL, updated_at = clock_timestamp()
        WHERE id = one.made_id AND source = 'learned' AND one.kind = 'memory';
        IF FOUND THEN
            DELETE FROM passages WHERE memory_id = one.made_id;
        END IF;
        SELECT * INTO skill FROM skills WHERE id = one.made_id AND source = 'learned' AND one.kind = 'skill' FOR UPDATE;
        IF FOUND THEN
            UPDATE skills
            SET slug = 'erased-' || id, name = '[erased]', description = '[erased]', body = '', status = 'archived',
                source = 'erased', updated_at = clock_timestamp()
            WHERE id = skill.id;
            DELETE FROM notices WHERE kind = 'skill_archived' AND starts_with(subject, skill.id::text);
            CALL erase_copies(one.account_id, skill.slug || ': ' || left(skill.description, 300), one.created_at);
            CALL erase_copies(one.account_id, 'skill ' || skill.slug, one.created_at);
        END IF;
        IF one.made_id IS NOT NULL AND one.kind <> 'revision'
            AND NOT EXISTS (SELECT FROM memories WHERE id = one.made_id AND text = one.content ->> 'text')
            AND NOT EXISTS (SELECT FROM skills WHERE id = one.made_id AND body = one.content ->> 'text')
        THEN
            CALL erase_copies(one.account_id, one.content ->> 'text', one.created_at);
        END IF;
        DELETE FROM approvals WHERE session_id = one.session_id AND tool = one.origin;
        UPDATE proposals
        SET status = 'withdrawn', content = '{}', before = NULL, evidence = '[]', rationale = '', sources = '{}',
            target_mark = NULL, made_mark = NULL, reasons = ARRAY[reason], decided_at = now(),
            fingerprint = CASE WHEN status IN ('rejected', 'undone') THEN fingerprint END
        WHERE id = one.id;
    END LOOP;
END $$;

CREATE FUNCTION with_line_replaced(document text, line text, instead text) RETURNS text LANGUAGE sql IMMUTABLE AS $$
    SELECT array_to_string(array_replace(string_to_array(document, E'\n'), line, nullif(instead, '')), E'\n')
$$;

-- Reflection's lines leave the soul and all its revisions, newest first, unless the owner has since put one back.
CREATE PROCEDURE withdraw_reflections(gone uuid[]) LANGUAGE plpgsql AS $$
DECLARE
    one document_revisions;
BEGIN
    FOR one IN
        SELECT * FROM document_revisions WHERE sources && gone AND EXISTS (SELECT FROM agents WHERE id = agent_id)
        ORDER BY agent_id, revision DESC FOR UPDATE
    LOOP
        -- A save that is under way ends first, and so is among the revisions below.
        PERFORM pg_advisory_xact_lock(hashtextextended('voice-agent documents ' || one.agent_id, 0));
        IF NOT EXISTS (
            SELECT FROM document_revisions
            WHERE (agent_id, kind) = (one.agent_id, one.kind) AND revision > one.revision AND source <> 'reflection'
              AND one.new_line = ANY(string_to_array(after, E'\n')) AND one.new_line <> ALL(string_to_array(before, E'\n'))
        ) THEN
            UPDATE document_revisions
            SET before = with_line_replaced(before, one.new_line, one.old_line),
                after = with_line_replaced(after, one.new_line, one.old_line)
            WHERE (agent_id, kind) = (one.agent_id, one.kind) AND revision >= one.revision;
            CALL erase_copies(one.account_id, one.new_line, one.at);
        END IF;
        UPDATE document_revisions
        SET reason = 'Its source was erased.', citations = '{}', sources = '{}', old_line = NULL, new_line = NULL
        WHERE (agent_id, kind, revision) = (one.agent_id, one.kind, one.revision);
        DELETE FROM notices WHERE kind = 'soul_changed' AND subject = one.agent_id || '/' || one.revision;
    END LOOP;
END $$;

CREATE PROCEDURE erase_learning(account uuid, gone uuid[]) LANGUAGE plpgsql AS $$
DECLARE
    doomed uuid[] := ARRAY(SELECT id FROM proposals WHERE sources && gone);
BEGIN
    IF NOT EXISTS (SELECT FROM accounts WHERE id = account) THEN
        RETURN;
    END IF;
    CALL withdraw_proposals(doomed, 'its source was erased');
    CALL withdraw_reflections(gone);
    -- Of all learning runs, only a dry one's output has words.
    UPDATE runs SET output = ''
    WHERE account_id = account AND dry_run AND output <> '' AND EXISTS (SELECT FROM sessions WHERE id = about_id);
END $$;

REVOKE ALL ON PROCEDURE erase_copies, withdraw_proposals, withdraw_reflections, erase_learning FROM PUBLIC;

-- Once for a statement, and so after all its cascades: a row whose session is gone cannot be scrubbed twice.
CREATE FUNCTION follow_sessions() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path FROM CURRENT AS $$
DECLARE
    one record;
BEGIN
    FOR one IN SELECT account_id, array_agg(id) AS ids FROM deleted WHERE started_at IS NOT NULL GROUP BY account_id LOOP
        CALL erase_learning(one.account_id, one.ids);
    END LOOP;
    RETURN NULL;
END $$;
CREATE TRIGGER learning AFTER DELETE ON sessions REFERENCING OLD TABLE AS deleted FOR EACH STATEMENT
    EXECUTE FUNCTION follow_sessions();

CREATE FUNCTION follow_call() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path FROM CURRENT AS $$
BEGIN
    CALL erase_learning(OLD.account_id, ARRAY[OLD.session_id]);
    RETURN NULL;
END $$;
CREATE TRIGGER learning AFTER UPDATE ON calls FOR EACH ROW
    WHEN (NEW.consent_status <> OLD.consent_status AND NEW.consent_status IN ('withdrawn', 'erased'))
    EXECUTE FUNCTION follow_call();

-- What is deleted for good does not stay behind in the proposals that made or revised it.
CREATE FUNCTION follow_knowledge() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path FROM CURRENT AS $$
DECLARE
    doomed uuid[] := ARRAY(SELECT id FROM proposals WHERE made_id = OLD.id OR target_id = OLD.id);
BEGIN
    -- To delete it is to turn it down.
    UPDATE proposals SET status = 'undone'
    WHERE made_id = OLD.id AND status IN ('applied', 'approved') AND EXISTS (SELECT FROM agents WHERE id = agent_id);
    CALL withdraw_proposals(doomed, 'the memory or skill was deleted');
    RETURN NULL;
END $$;
CREATE TRIGGER learning AFTER DELETE ON memories FOR EACH ROW EXECUTE FUNCTION follow_knowledge();
CREATE TRIGGER learning AFTER DELETE ON skills FOR EACH ROW EXECUTE FUNCTION follow_knowledge();

-- A redacted run keeps its outcome, and loses its words in all its attempts.
CREATE FUNCTION follow_redaction() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path FROM CURRENT AS $$
DECLARE
    attempts uuid[] := ARRAY(SELECT DISTINCT session_id FROM run_events WHERE run_id = NEW.id AND session_id IS NOT NULL);
BEGIN
    UPDATE runs SET brief = '[redacted]', output = '', error = NULL, question = NULL, reply = NULL WHERE id = NEW.id;
    PERFORM FROM sessions WHERE id = ANY(attempts) FOR UPDATE;
    UPDATE sessions SET redacted_at = NEW.redacted_at WHERE id = ANY(attempts);
    DELETE FROM turns WHERE session_id = ANY(attempts);
    DELETE FROM approvals WHERE session_id = ANY(attempts);
    DELETE FROM notices WHERE session_id = ANY(attempts) OR (kind = 'run_result' AND subject = NEW.id::text);
    UPDATE session_errors SET message = '' WHERE session_id = ANY(attempts);
    UPDATE tool_events
    SET arguments = NULL, result = NULL, tool = CASE reason WHEN 'there is no such tool' THEN '' ELSE tool END
    WHERE session_id = ANY(attempts);
    -- A scheduled call has a copy of the wording.
    UPDATE calls SET brief = brief || '{"wording": "[redacted]"}'
    WHERE account_id = NEW.account_id AND request_key = 'run ' || NEW.id;
    CALL erase_learning(NEW.account_id, attempts);
    RETURN NULL;
END $$;
CREATE TRIGGER redaction AFTER UPDATE ON runs FOR EACH ROW WHEN (OLD.redacted_at IS NULL AND NEW.redacted_at IS NOT NULL)
    EXECUTE FUNCTION follow_redaction();

CREATE OR REPLACE FUNCTION refuse_speech_without_consent() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    session record;
BEGIN
    -- The locks make a redaction or a withdrawal wait for this row, and so find it.
    SELECT channel, redacted_at INTO session FROM sessions WHERE id = NEW.session_id FOR KEY SHARE;
    IF session.redacted_at IS NOT NULL THEN
        RAISE check_violation USING MESSAGE = 'the run is redacted', CONSTRAINT = 'speech_needs_consent';
    END IF;
    IF session.channel IN ('phone', 'phone_verified') THEN
        PERFORM FROM calls
        WHERE session_id = NEW.session_id AND consent_status = 'granted'
          AND (TG_NARGS = 0 OR consent_at <= (to_jsonb(NEW) ->> TG_ARGV[0])::timestamptz)
        FOR SHARE;
        IF NOT FOUND THEN
            RAISE check_violation USING MESSAGE = 'speech needs consent', CONSTRAINT = 'speech_needs_consent';
        END IF;
    END IF;
    RETURN NEW;
END $$;

CREATE TRIGGER log_run_redacted AFTER UPDATE ON runs FOR EACH ROW
    WHEN (OLD.redacted_at IS NULL AND NEW.redacted_at IS NOT NULL) EXECUTE FUNCTION log_erasure('run_redacted', 'id');
CREATE TRIGGER log_turned_down AFTER UPDATE ON proposals FOR EACH ROW
    WHEN (NEW.status <> OLD.status AND NEW.status IN ('rejected', 'undone'))
    EXECUTE FUNCTION log_erasure('proposal_turned_down', 'id', 'status');
CREATE TRIGGER log_review_required AFTER UPDATE ON learning_accounts FOR EACH ROW
    WHEN (OLD.automatic AND NOT NEW.automatic) EXECUTE FUNCTION log_erasure('review_required', 'account_id');
CREATE TRIGGER log_consolidation_narrowed AFTER UPDATE ON agents FOR EACH ROW
    WHEN (NEW.consolidates < OLD.consolidates OR NEW.consolidates_calls < OLD.consolidates_calls)
    EXECUTE FUNCTION log_erasure('consolidation_narrowed', 'id', 'consolidates consolidates_calls');
