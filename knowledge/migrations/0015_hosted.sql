-- pgvector may be in a schema that no connection's search path names. A migration's does, so these two keep what
-- they find now, and no query names anything of pgvector's.
CREATE FUNCTION embedding_of(written text) RETURNS halfvec LANGUAGE sql STABLE STRICT PARALLEL SAFE
    RETURN written::halfvec;

CREATE OR REPLACE FUNCTION sketch_of(embedding halfvec) RETURNS bit(512) LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE
    RETURN binary_quantize(subvector(embedding, 1, 512))::bit(512);

-- From here on PUBLIC may run nothing of ours. The app role is given every function, and a procedure only by name.
GRANT EXECUTE ON PROCEDURE halt_agents TO voice_agent_app;
