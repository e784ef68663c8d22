-- A memory and all its corrections have one `chain`, which outlasts the deletion of any of them.
ALTER TABLE memories ADD COLUMN chain uuid;
WITH RECURSIVE linked AS (
    SELECT id, id AS chain FROM memories WHERE supersedes IS NULL AND id IN (SELECT supersedes FROM memories)
    UNION ALL
    SELECT memories.id, linked.chain FROM memories JOIN linked ON supersedes = linked.id
)
UPDATE memories SET chain = linked.chain FROM linked WHERE memories.id = linked.id;
WITH older AS (
    UPDATE memories SET status = 'superseded', updated_at = clock_timestamp()
    WHERE status = 'active' AND chain IS NOT NULL AND id NOT IN (
        SELECT DISTINCT ON (chain) id FROM memories WHERE status = 'active' AND chain IS NOT NULL
        ORDER BY chain, created_at DESC
    )
    RETURNING id
)
DELETE FROM passages WHERE memory_id IN (TABLE older);
CREATE UNIQUE INDEX memories_chain ON memories (agent_id, chain) WHERE status = 'active' AND chain IS NOT NULL;

-- An improvement is undone for as long as the owner has taken back what it did, on the memory or the skill itself.
CREATE FUNCTION status_now(one proposals) RETURNS text LANGUAGE sql STABLE AS $$
    SELECT CASE
        WHEN one.status NOT IN ('applied', 'approved') THEN one.status
        WHEN (one.content ->> 'archives')::boolean THEN CASE
            WHEN EXISTS (SELECT FROM memories WHERE id = one.made_id AND status = 'active')
                OR EXISTS (SELECT FROM skills WHERE id = one.made_id AND status = 'active')
            THEN 'undone' ELSE one.status
        END
        WHEN EXISTS (
            SELECT FROM memories WHERE id = one.made_id AND (
                status IN ('archived', 'hidden') OR (text = one.before ->> 'text' AND text <> one.content ->> 'text')
            )
        ) OR EXISTS (
            SELECT FROM memories WHERE id = one.target_id AND id <> one.made_id AND status = 'active'
        ) OR EXISTS (
            SELECT FROM skills WHERE id = one.made_id AND CASE one.kind
                WHEN 'revision' THEN
                    (name, description, body) = (one.before ->> 'name', one.before ->> 'description', one.before ->> 'text')
                ELSE status = 'archived'
            END
        ) THEN 'undone'
        ELSE one.status
    END
$$;

-- The worker sees only that the call's room has gone, which each way in reports as another failure.
ALTER TABLE calls ADD COLUMN cancelled boolean NOT NULL DEFAULT false;
CREATE FUNCTION end_as_cancelled() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    UPDATE calls SET problem = NULL WHERE session_id = NEW.id AND cancelled AND answered_at IS NULL;
    IF FOUND THEN
        NEW.end_reason := 'cancelled';
    END IF;
    RETURN NEW;
END $$;
CREATE TRIGGER cancelled BEFORE UPDATE OF end_reason ON sessions FOR EACH ROW
    WHEN (NEW.channel = 'phone' AND NEW.end_reason IS NOT NULL) EXECUTE FUNCTION end_as_cancelled();
