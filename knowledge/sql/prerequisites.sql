-- name: versions
SELECT current_setting('server_version_num')::integer / 10000 AS postgres,
       (SELECT default_version FROM pg_available_extensions WHERE name = 'vector') AS available,
       (SELECT extversion FROM pg_extension WHERE extname = 'vector') AS installed

-- name: create_extension
-- A host that puts `extensions` on the search path wants them there, out of the schema that its API serves.
SELECT 'CREATE EXTENSION vector' || CASE WHEN 'extensions' = ANY(current_schemas(false)) THEN ' SCHEMA extensions' ELSE '' END

-- name: extend_search_path
SELECT set_config('search_path', format('%s, %I', current_setting('search_path'), nspname), true)
FROM pg_extension JOIN pg_namespace ON pg_namespace.oid = extnamespace
WHERE extname = 'vector' AND nspname <> ALL(current_schemas(true))

-- name: role_exists
SELECT to_regrole($1) IS NOT NULL

-- name: may_take_role
-- Since Postgres 16, whoever creates a role is a member of it, and yet may not switch to it.
SELECT pg_has_role($1::name, CASE WHEN current_setting('server_version_num')::integer < 160000 THEN 'MEMBER' ELSE 'SET' END)

-- name: user
SELECT quote_ident(current_user)

-- name: closed_schemas
-- Of ours and pgvector's, those that one of our roles or the user cannot use.
SELECT quote_ident(nspname) FROM pg_namespace
WHERE (nspname = current_schema() OR oid = (SELECT extnamespace FROM pg_extension WHERE extname = 'vector'))
  AND NOT (
      has_schema_privilege(to_regrole('voice_agent_app'), oid, 'USAGE')
      AND has_schema_privilege(to_regrole('voice_agent_staff'), oid, 'USAGE') AND has_schema_privilege(oid, 'USAGE')
  )
