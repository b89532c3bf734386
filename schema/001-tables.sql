-- The tables are pinwheel's own and may change in a later migration. Query the views.

-- One row for each command that writes, dry runs aside.
CREATE TABLE runs (
    id          INTEGER PRIMARY KEY,
    command     TEXT NOT NULL,
    user        TEXT,
    started_at  TEXT NOT NULL,
    finished_at TEXT,    -- NULL while it runs, and for good if it was killed
    exit_code   INTEGER,
    seconds     REAL,
    rebuilt     INTEGER NOT NULL DEFAULT 0 -- it found the tree ahead; earlier history is incomplete
);
CREATE INDEX runs_by_command ON runs (command, id);

CREATE TABLE problems (
    run_id     INTEGER NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    index_name TEXT,
    severity   TEXT NOT NULL CHECK (severity IN ('error', 'warning')),
    message    TEXT NOT NULL
);
CREATE INDEX problems_by_run ON problems (run_id);

-- The fields of METADATA that pinwheel uses. The wheels of one release mostly share a row.
CREATE TABLE metadata (
    id      INTEGER PRIMARY KEY,
    digest  TEXT NOT NULL UNIQUE, -- SHA-256 of headers
    headers TEXT NOT NULL
);

-- Every file that an index has ever published. The bytes are stored once, in the pool.
CREATE TABLE files (
    id              INTEGER PRIMARY KEY,
    filename        TEXT NOT NULL,
    sha256          TEXT NOT NULL,
    project         TEXT NOT NULL,
    version         TEXT NOT NULL,
    size            INTEGER NOT NULL,
    requires_python TEXT,
    upload_time     TEXT NOT NULL,
    metadata_id     INTEGER NOT NULL REFERENCES metadata (id),
    metadata_sha256 TEXT, -- of the .metadata file; NULL for an sdist
    upstream_url    TEXT,
    upstream_stamp  TEXT, -- NULL if upstream gave a SHA-256; else what it gave instead, or ''
    deleted_at      TEXT, -- when gc took it out of the pool
    UNIQUE (filename, sha256)
);
CREATE INDEX files_by_release ON files (project, version);

CREATE TABLE indexes (
    id           INTEGER PRIMARY KEY,
    name         TEXT NOT NULL UNIQUE,
    snapshot     INTEGER NOT NULL DEFAULT 0, -- the latest
    rendered     INTEGER NOT NULL DEFAULT 0, -- the latest whose pages are all written
    hold         TEXT,                       -- after a rollback, a digest of the pins at that time
    filled       INTEGER NOT NULL DEFAULT 0, -- it once got its files with no error; see "frozen"
    retired      INTEGER NOT NULL DEFAULT 0, -- it has no pages
    last_sync    INTEGER REFERENCES runs (id),
    last_success TEXT
);

CREATE TABLE snapshots (
    index_id   INTEGER NOT NULL REFERENCES indexes (id),
    number     INTEGER NOT NULL,
    run_id     INTEGER NOT NULL REFERENCES runs (id),
    created_at TEXT NOT NULL,
    PRIMARY KEY (index_id, number)
);
CREATE INDEX snapshots_by_run ON snapshots (run_id);

-- A file's stay in an index, from snapshot "added" up to but not including "removed". A snapshot
-- therefore costs one row for each file that changed. A yank ends one stay and starts another.
CREATE TABLE entries (
    file_id         INTEGER NOT NULL REFERENCES files (id),
    index_id        INTEGER NOT NULL REFERENCES indexes (id),
    added           INTEGER NOT NULL,
    removed         INTEGER,
    origin          TEXT NOT NULL CHECK (origin IN ('upstream', 'local', 'alias')),
    yanked_upstream TEXT, -- the reason, or ''; NULL if it is not yanked
    yanked_here     TEXT,
    blocked         INTEGER NOT NULL DEFAULT 0, -- it was on the block list when it left
    PRIMARY KEY (file_id, index_id, added)
) WITHOUT ROWID;
CREATE INDEX entries_by_removal ON entries (index_id, removed);
CREATE INDEX entries_by_addition ON entries (index_id, added);
CREATE INDEX entries_yanked_here ON entries (index_id) WHERE yanked_here IS NOT NULL;
CREATE INDEX entries_blocked ON entries (index_id) WHERE blocked;

CREATE TABLE followed_renames (
    index_id  INTEGER NOT NULL REFERENCES indexes (id),
    requested TEXT NOT NULL,
    version   TEXT NOT NULL,
    resolved  TEXT NOT NULL,
    reason    TEXT NOT NULL,
    PRIMARY KEY (index_id, requested, version)
);

-- Why the last sync chose each release: a pin's place, or the release that needs it.
CREATE TABLE reasons (
    index_id       INTEGER NOT NULL REFERENCES indexes (id),
    position       INTEGER NOT NULL,
    project        TEXT NOT NULL,
    version        TEXT NOT NULL,
    requirement    TEXT NOT NULL,
    place          TEXT,
    parent_project TEXT,
    parent_version TEXT,
    PRIMARY KEY (index_id, position)
) WITHOUT ROWID;
