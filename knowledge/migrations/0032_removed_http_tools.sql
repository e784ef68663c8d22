-- An MCP server's tools come and go as it likes, but only the owner removes an HTTP tool. The deletion of a service
-- stands for its tools: by then this is false.
CREATE FUNCTION is_http_service(server uuid) RETURNS boolean LANGUAGE sql STABLE SET search_path FROM CURRENT
    AS $$ SELECT EXISTS (SELECT FROM mcp_servers WHERE id = server AND transport = 'api') $$;
CREATE TRIGGER log_http_tool_removed AFTER DELETE ON mcp_tools FOR EACH ROW
    WHEN (is_http_service(OLD.server_id)) EXECUTE FUNCTION log_erasure('http_tool_removed', 'server_id tool');
