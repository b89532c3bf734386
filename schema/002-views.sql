-- The stable interface for admins. A later release may add columns, and changes none of these.

-- What each index publishes now. upstream_gave_sha256 is NULL for a file of our own.
CREATE VIEW index_files AS
SELECT i.name AS index_name, f.project, f.version, f.filename, f.sha256, f.size,
       coalesce(e.yanked_here, e.yanked_upstream) IS NOT NULL AS yanked,
       CASE e.origin WHEN 'upstream' THEN f.upstream_url END AS upstream_url,
       coalesce(e.yanked_here, e.yanked_upstream) AS yank_reason,
       e.origin, f.upload_time,
       CASE WHEN e.origin = 'upstream' AND f.upstream_url IS NOT NULL
            THEN f.upstream_stamp IS NULL END AS upstream_gave_sha256
FROM entries e
JOIN indexes i ON i.id = e.index_id
JOIN files f ON f.id = e.file_id
WHERE e.removed IS NULL;

-- One row for each alias wheel that is published now.
CREATE VIEW renames AS
SELECT i.name AS index_name, r.requested, r.resolved, r.version, r.reason
FROM followed_renames r
JOIN indexes i ON i.id = r.index_id
WHERE EXISTS (SELECT 1 FROM files f CROSS JOIN entries e ON e.file_id = f.id
              WHERE f.project = r.requested AND f.version = r.version
                AND e.index_id = r.index_id AND e.removed IS NULL AND e.origin = 'alias');

CREATE VIEW index_snapshots AS
SELECT i.name AS index_name, s.number AS snapshot, s.created_at, r.command, r.id AS run, r.user
FROM snapshots s
JOIN indexes i ON i.id = s.index_id
JOIN runs r ON r.id = s.run_id;

-- Each stay of a file in an index. removed_in is NULL while it lasts; a yank starts a new one.
CREATE VIEW file_history AS
SELECT i.name AS index_name, f.project, f.version, f.filename, f.sha256, f.size,
       coalesce(e.yanked_here, e.yanked_upstream) IS NOT NULL AS yanked,
       e.added AS added_in, e.removed AS removed_in
FROM entries e
JOIN indexes i ON i.id = e.index_id
JOIN files f ON f.id = e.file_id;

CREATE VIEW run_history AS
SELECT id AS run, command, started_at, finished_at, exit_code, user, seconds
FROM runs;

CREATE VIEW run_problems AS
SELECT run_id AS run, index_name, severity, message
FROM problems;
