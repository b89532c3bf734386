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

CREATE TABLE purge_runs (
    run_id      INTEGER PRIMARY KEY REFERENCES runs (id) ON DELETE CASCADE,
    requirement TEXT NOT NULL,
    reason      TEXT,
    undo        INTEGER NOT NULL
);

CREATE VIEW purges AS
SELECT r.id AS run, r.started_at, r.user, p.requirement, p.reason, p.undo
FROM purge_runs p
JOIN runs r ON r.id = p.run_id;

-- What upstream says of the project (PEP 792), unless it is active: "archived" or "archived: WHY".
-- It is changed in place, and makes no snapshot.
ALTER TABLE entries ADD COLUMN project_status TEXT;

-- Earlier releases dropped the licence from the headers. It is read again from the pool.
ALTER TABLE metadata ADD COLUMN license TEXT;
ALTER TABLE files ADD COLUMN license_unread INTEGER NOT NULL DEFAULT 0;
UPDATE files SET license_unread = 1 WHERE metadata_sha256 IS NOT NULL;
CREATE INDEX files_with_license_unread ON files (license_unread) WHERE license_unread;

DROP VIEW index_files;
CREATE VIEW index_files AS
SELECT i.name AS index_name, f.project, f.version, f.filename, f.sha256, f.size,
       coalesce(e.yanked_here, e.yanked_upstream) IS NOT NULL AS yanked,
       CASE e.origin WHEN 'upstream' THEN f.upstream_url END AS upstream_url,
       coalesce(e.yanked_here, e.yanked_upstream) AS yank_reason,
       e.origin, f.upload_time,
       CASE WHEN e.origin = 'upstream' AND f.upstream_url IS NOT NULL
            THEN f.upstream_stamp IS NULL END AS upstream_gave_sha256,
       m.license,
       substr(e.project_status, 1, instr(e.project_status || ':', ':') - 1) AS project_status,
       nullif(substr(e.project_status, instr(e.project_status || ':', ':') + 2), '')
           AS project_status_reason
FROM entries e
JOIN indexes i ON i.id = e.index_id
JOIN files f ON f.id = e.file_id
JOIN metadata m ON m.id = f.metadata_id
WHERE e.removed IS NULL;

DROP VIEW file_history;
CREATE VIEW file_history AS
SELECT i.name AS index_name, f.project, f.version, f.filename, f.sha256, f.size,
       coalesce(e.yanked_here, e.yanked_upstream) IS NOT NULL AS yanked,
       e.added AS added_in, e.removed AS removed_in,
       (SELECT license FROM metadata WHERE id = f.metadata_id) AS license
FROM entries e
JOIN indexes i ON i.id = e.index_id
JOIN files f ON f.id = e.file_id;
