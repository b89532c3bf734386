-- STATE/cache.db holds only what can be fetched again. It is safe to delete, and is not migrated:
-- a new layout gets new table names.

-- An upstream's last answer for each page.
CREATE TABLE IF NOT EXISTS pages (
    url           TEXT PRIMARY KEY,
    final_url     TEXT,
    etag          TEXT,
    last_modified TEXT,
    content_type  TEXT,
    found         INTEGER NOT NULL, -- 0 for a 404, -1 for a 403
    body          BLOB
);

-- What was learnt of upstream files, published or not.
CREATE TABLE IF NOT EXISTS metadata (
    identity TEXT PRIMARY KEY, -- the filename, and what upstream says of its bytes
    headers  TEXT,
    defect   TEXT              -- why it is ruled out, if it has no headers
);

-- When a file with no upload time was first listed. Without its row, its cooldown starts again.
CREATE TABLE IF NOT EXISTS first_sights (
    filename TEXT NOT NULL,
    digest   TEXT NOT NULL, -- as the page gives it, or ''; other bytes are another upload
    seen_at  INTEGER NOT NULL,
    PRIMARY KEY (filename, digest)
) WITHOUT ROWID;
