-- name: tables
-- Ours: those kept to an account, and the two that describe the installation.
SELECT relname AS name,
       (
           SELECT jsonb_object_agg(attname, atttypid::regtype::text) FROM pg_attribute
           WHERE attrelid = class.oid AND attnum > 0 AND NOT attisdropped AND attgenerated = ''
       ) AS types,
       ARRAY(
           SELECT attname::text FROM pg_attribute
           WHERE attrelid = class.oid AND attnum > 0 AND NOT attisdropped AND attgenerated = '' ORDER BY attnum
       ) AS columns,
       ARRAY(
           SELECT attname::text FROM pg_constraint JOIN pg_attribute ON attrelid = conrelid AND attnum = ANY(conkey)
           WHERE conrelid = class.oid AND contype = 'p' ORDER BY array_position(conkey, attnum)
       ) AS key,
       pg_policy.oid IS NOT NULL AS of_accounts
FROM pg_class AS class LEFT JOIN pg_policy ON polrelid = class.oid AND polname = 'own_account'
WHERE relkind = 'r' AND relnamespace = to_regnamespace(quote_ident(current_schema()))
  AND (pg_policy.oid IS NOT NULL OR relname IN ('installation', 'erasures'))
ORDER BY relname

-- name: drops
-- Statements that drop the objects with these names, wherever they have not gone with another.
SELECT format('DROP %s IF EXISTS %s CASCADE', kind, identity) FROM (
    SELECT CASE relkind WHEN 'r' THEN 'TABLE' WHEN 'v' THEN 'VIEW' ELSE 'SEQUENCE' END, oid::regclass::text,
           relname, relnamespace
    FROM pg_class WHERE relkind IN ('r', 'v', 'S')
    UNION ALL
    SELECT 'ROUTINE', oid::regprocedure::text, proname, pronamespace FROM pg_proc
    UNION ALL
    SELECT 'TYPE', oid::regtype::text, typname, typnamespace FROM pg_type WHERE typtype IN ('e', 'd')
) AS objects (kind, identity, name, namespace)
WHERE name = ANY($1::text[]) AND namespace = to_regnamespace(quote_ident(current_schema()))
ORDER BY kind = 'ROUTINE' DESC

-- name: around_loading
-- Pairs of statements, for before and after rows are loaded into these tables. Without foreign keys their order does
-- not matter; triggers would do again what the rows already show; and COPY does not work under row security.
WITH loaded AS (SELECT to_regclass(quote_ident(name)) AS id FROM unnest($1::text[]) AS name)
SELECT before, after FROM (
    -- Cascades run in the order in which their keys were made, and the second statements are run backwards.
    SELECT -oid::bigint, format('ALTER TABLE %s DROP CONSTRAINT %I', id, conname),
           format('ALTER TABLE %s ADD CONSTRAINT %I %s', id, conname, pg_get_constraintdef(oid))
    FROM loaded JOIN pg_constraint ON conrelid = id AND contype = 'f'
    UNION ALL
    SELECT 2, format('DROP INDEX %s', indexrelid::regclass), pg_get_indexdef(indexrelid)
    FROM loaded JOIN pg_index ON indrelid = id
    WHERE NOT EXISTS (SELECT FROM pg_constraint WHERE conindid = indexrelid)
    UNION ALL
    SELECT 1, format('ALTER TABLE %s DISABLE TRIGGER USER', id), format('ALTER TABLE %s ENABLE TRIGGER USER', id)
    FROM loaded
    UNION ALL
    SELECT -1e10, format('ALTER TABLE %s NO FORCE ROW LEVEL SECURITY', id),
           format('ALTER TABLE %s FORCE ROW LEVEL SECURITY', id)
    FROM loaded JOIN pg_class ON oid = id AND relforcerowsecurity
    UNION ALL
    -- A migration may have put rows there.
    SELECT 3, format('TRUNCATE %s', id), format('ANALYZE %s', id) FROM loaded
    UNION ALL
    SELECT 4, 'SELECT', format('SELECT setval(%L, max(%I)) FROM %s', sequence, attname, id)
    FROM loaded JOIN pg_attribute ON attrelid = id AND attnum > 0 AND NOT attisdropped,
        pg_get_serial_sequence(id::text, attname) AS sequence
    WHERE sequence IS NOT NULL
) AS steps (place, before, after)
ORDER BY place

-- name: around_deferring
SELECT format('ALTER TABLE %s ALTER CONSTRAINT %I DEFERRABLE INITIALLY DEFERRED', conrelid::regclass, conname) AS before,
       format('ALTER TABLE %s ALTER CONSTRAINT %I NOT DEFERRABLE', conrelid::regclass, conname) AS after
FROM pg_constraint JOIN pg_policy ON polrelid = conrelid AND polname = 'own_account'
WHERE contype = 'f' AND NOT condeferrable AND connamespace = to_regnamespace(quote_ident(current_schema()))

-- name: is_set_up
-- Whether there is more than the account, the owner and the agent that any command makes.
SELECT count(*) > 1 OR coalesce(bool_or(name <> $1 OR models <> '{}' OR description <> '' OR greeting <> ''), false)
       OR (SELECT count(*) > 1 FROM members)
FROM agents
