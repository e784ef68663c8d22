CREATE TABLE skills (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    account_id uuid NOT NULL DEFAULT current_account() REFERENCES accounts ON DELETE CASCADE,
    -- The one agent that has it; null for all of the account's.
    agent_id uuid,
    slug text NOT NULL,
    name text NOT NULL,
    category text NOT NULL,
    description text NOT NULL,
    body text NOT NULL,
    -- The rest of its front matter, kept for export. Nothing acts on it.
    extra jsonb NOT NULL,
    status text NOT NULL CHECK (status IN ('active', 'draft', 'archived')),
    audience text NOT NULL CHECK (audience IN ('owner', 'verified', 'anyone')),
    source text NOT NULL,
    -- The file that it is an unedited copy of, and that may therefore update it.
    copy_of text,
    created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    updated_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    UNIQUE (account_id, slug),
    UNIQUE (account_id, id),
    FOREIGN KEY (account_id, agent_id) REFERENCES agents (account_id, id) ON DELETE CASCADE
);
CALL keep_to_account('skills');

-- What lay beside a skill's SKILL.md.
CREATE TABLE skill_files (
    account_id uuid NOT NULL DEFAULT current_account(),
    skill_id uuid NOT NULL,
    path text NOT NULL,
    content bytea NOT NULL,
    PRIMARY KEY (skill_id, path),
    FOREIGN KEY (account_id, skill_id) REFERENCES skills (account_id, id) ON DELETE CASCADE
);
CALL keep_to_account('skill_files');

-- The skill is named, not referenced: it may be a folder, and an allow list must not open up when its last skill goes.
CREATE TABLE skill_rules (
    account_id uuid NOT NULL DEFAULT current_account(),
    agent_id uuid NOT NULL,
    rule text NOT NULL CHECK (rule IN ('preload', 'allow', 'exclude')),
    slug text NOT NULL,
    PRIMARY KEY (agent_id, rule, slug),
    FOREIGN KEY (account_id, agent_id) REFERENCES agents (account_id, id) ON DELETE CASCADE
);
CALL keep_to_account('skill_rules');
