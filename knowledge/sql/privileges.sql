-- name: corrections
-- The statements that are still to be run for the objects with these names, their sequences, and the job queue's.
WITH named AS (
    SELECT oid, relkind, relrowsecurity FROM pg_class
    WHERE relnamespace = to_regnamespace(quote_ident(current_schema())) AND relkind IN ('r', 'p', 'v', 'm', 'S')
      AND (relname = ANY($1::name[]) OR relname LIKE 'pgqueuer%') AND pg_has_role(relowner, 'USAGE')
), routines AS (
    SELECT oid, proowner, coalesce(proacl, acldefault('f', proowner)) AS acl,
           prokind = 'f' AND prorettype <> 'trigger'::regtype AS for_the_app
    FROM pg_proc
    WHERE pronamespace = to_regnamespace(quote_ident(current_schema()))
      AND (proname = ANY($1::name[]) OR proname LIKE 'fn\_pgqueuer%') AND pg_has_role(proowner, 'USAGE')
), objects (name, owner, acl) AS (
    SELECT format('TABLE %s', oid::regclass), relowner, relacl FROM pg_class
    WHERE oid = ANY(ARRAY(
        SELECT oid FROM named
        UNION ALL
        SELECT objid FROM named JOIN pg_depend ON refclassid = 'pg_class'::regclass AND refobjid = named.oid
        WHERE classid = 'pg_class'::regclass AND deptype IN ('a', 'i')
    ))
    UNION ALL
    SELECT format('ROUTINE %s', oid::regprocedure), proowner, acl FROM routines
), outsiders (id, name) AS (
    SELECT 0::oid, 'PUBLIC'
    UNION ALL
    -- The roles of Supabase's and Neon's APIs, and any other to which their login, `authenticator`, can switch.
    SELECT oid, quote_ident(rolname) FROM pg_roles
    WHERE rolname IN ('anon', 'anonymous', 'authenticated', 'service_role', 'authenticator')
       OR oid IN (SELECT roleid FROM pg_auth_members WHERE member = to_regrole('authenticator'))
)
SELECT format('GRANT EXECUTE ON FUNCTION %s TO voice_agent_app', oid::regprocedure) FROM routines
WHERE for_the_app AND NOT EXISTS (SELECT FROM aclexplode(acl) WHERE grantee = to_regrole('voice_agent_app'))
UNION ALL
SELECT format('REVOKE ALL ON %s FROM %s CASCADE', objects.name, string_agg(DISTINCT outsiders.name, ', '))
FROM objects, aclexplode(acl) JOIN outsiders ON id = grantee
WHERE grantor = owner AND grantee <> owner AND outsiders.name <> 'voice_agent_app'
GROUP BY objects.name
UNION ALL
-- Not forced, so the owner needs no policy. It holds if someone later grants a whole schema's tables.
SELECT format('ALTER TABLE %s ENABLE ROW LEVEL SECURITY', oid::regclass) FROM named
WHERE relkind IN ('r', 'p') AND NOT relrowsecurity

-- name: queue_without_policy
-- Of the two tables that enqueuing writes.
SELECT name FROM unnest(ARRAY['pgqueuer', 'pgqueuer_log']) AS name
WHERE NOT EXISTS (SELECT FROM pg_policy WHERE polrelid = to_regclass(name) AND polname = 'enqueue')
