-- STATE/advisories.db is the last dump of OSV records that could be read, in a form that is quick
-- to search. It is replaced as a whole, and is not migrated: a new layout gets new table names.

CREATE TABLE dump (
    source        TEXT NOT NULL, -- SHA-256 of its path or URL, which can hold a password
    validator     TEXT NOT NULL, -- changes whenever the dump does
    etag          TEXT,
    last_modified TEXT,
    modified      INTEGER NOT NULL, -- in Unix seconds; 0 if its server does not say
    records       INTEGER NOT NULL,
    skipped       INTEGER NOT NULL,
    first_skipped TEXT
);

-- src/model/advisory.h explains the columns.
CREATE TABLE advisories (
    id       TEXT NOT NULL,
    project  TEXT NOT NULL,
    aliases  TEXT NOT NULL,
    summary  TEXT NOT NULL,
    versions TEXT NOT NULL,
    ranges   TEXT NOT NULL,
    file     TEXT NOT NULL
);
CREATE INDEX advisories_by_project ON advisories (project);
