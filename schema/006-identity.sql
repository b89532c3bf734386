-- What ties the database to its root and its destinations, and what allows a deletion.

CREATE TABLE IF NOT EXISTS identity (
    only_row      INTEGER PRIMARY KEY CHECK (only_row = 1),
    id            TEXT NOT NULL,
    root_revision INTEGER NOT NULL DEFAULT 0, -- the number that root's mark is known to have reached
    took_over     INTEGER NOT NULL DEFAULT 0  -- the admin gave it the id of an older mirror
);

-- One row for each run that changed what is published. The token is random, so a database that
-- was restored and went on from there does not repeat the revisions that it lost.
CREATE TABLE IF NOT EXISTS revisions (
    token  TEXT PRIMARY KEY DEFAULT (lower(hex(randomblob(8)))),
    number INTEGER NOT NULL,
    run_id INTEGER UNIQUE -- NULL if it was read from root or from a destination
);
CREATE INDEX IF NOT EXISTS revisions_by_number ON revisions (number);

CREATE TRIGGER IF NOT EXISTS snapshot_makes_revision AFTER INSERT ON snapshots
WHEN NOT EXISTS (SELECT 1 FROM revisions WHERE run_id = NEW.run_id)
BEGIN
    INSERT INTO revisions (number, run_id)
    SELECT coalesce(max(number), 0) + 1, NEW.run_id FROM revisions;
END;

-- The last publish to each destination that succeeded.
CREATE TABLE IF NOT EXISTS publications (
    name      TEXT PRIMARY KEY,
    to_sha256 TEXT NOT NULL, -- of its `to`, which can hold keys
    revision  TEXT NOT NULL
);

-- With these, time is measured by the uptime, which does not jump as the clock can.
CREATE TABLE IF NOT EXISTS run_boots (
    run_id    INTEGER PRIMARY KEY REFERENCES runs (id) ON DELETE CASCADE,
    boot_id   TEXT NOT NULL,
    booted_at INTEGER NOT NULL -- the run's clock less the uptime, in Unix seconds
);

-- Files that a rebuild found in the pool, and that no index listed.
CREATE TABLE IF NOT EXISTS found_files (
    filename TEXT NOT NULL,
    sha256   TEXT NOT NULL,
    size     INTEGER NOT NULL,
    PRIMARY KEY (filename, sha256)
) WITHOUT ROWID;

-- The decisions of gc. No other file is deleted from the pool or from a destination.
CREATE TABLE IF NOT EXISTS collected_files (
    filename TEXT NOT NULL,
    sha256   TEXT NOT NULL,
    PRIMARY KEY (filename, sha256)
) WITHOUT ROWID;
INSERT OR IGNORE INTO collected_files SELECT filename, sha256 FROM files WHERE deleted_at IS NOT NULL;

-- Files whose copy in the pool was missing or damaged when it was last looked at.
CREATE TABLE IF NOT EXISTS damaged_files (
    path  TEXT PRIMARY KEY, -- below root
    fault TEXT NOT NULL
) WITHOUT ROWID;

-- With these, a command that is run again is told from a new one.
CREATE TABLE IF NOT EXISTS run_arguments (
    run_id    INTEGER PRIMARY KEY REFERENCES runs (id) ON DELETE CASCADE,
    arguments TEXT NOT NULL -- one on each line, without the options
);
