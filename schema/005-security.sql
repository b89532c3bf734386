-- Further names under which `deny` and `allow` know a problem, with spaces between them.
ALTER TABLE open_problems ADD COLUMN other_subjects TEXT;

-- What is blocked without being on the admin's list.
CREATE TABLE bans (
    kind        TEXT NOT NULL CHECK (kind IN ('purge', 'malware', 'quarantine')),
    requirement TEXT NOT NULL,
    source      TEXT NOT NULL, -- the advisory's id, the upstream, or '' for a purge
    reason      TEXT,
    PRIMARY KEY (kind, requirement, source)
) WITHOUT ROWID;
