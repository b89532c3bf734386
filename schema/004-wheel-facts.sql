-- What is inside each wheel. A wheel with no row here is read by the next sync.
CREATE TABLE wheel_facts (
    id            INTEGER PRIMARY KEY,
    sha256        TEXT NOT NULL UNIQUE,
    architectures TEXT,          -- of the wheel as a whole: 'sm_80 sm_90a compute_90'
    cuda          INTEGER,       -- the lowest CUDA major that it was built for
    refusal       TEXT,          -- what in it is past a limit
    members       BLOB NOT NULL  -- gzip of each path, with its CRC and size
);
CREATE INDEX wheel_facts_with_cuda ON wheel_facts (sha256, architectures, cuda)
WHERE architectures IS NOT NULL OR cuda IS NOT NULL;

-- Each name is stored once, however many libraries have it. An inline C++ function has a row only
-- once some library needs it from another.
CREATE TABLE symbols (
    hash INTEGER NOT NULL UNIQUE,
    name TEXT NOT NULL
);

-- The builds of one library mostly share their lists.
CREATE TABLE symbol_lists (
    id     INTEGER PRIMARY KEY,
    digest TEXT NOT NULL UNIQUE, -- SHA-256 of hashes
    hashes TEXT NOT NULL         -- a sorted JSON array
);

CREATE TABLE libraries (
    wheel_id      INTEGER NOT NULL REFERENCES wheel_facts (id) ON DELETE CASCADE,
    position      INTEGER NOT NULL,
    path          TEXT NOT NULL,
    skipped       TEXT, -- why it was not read
    machine       TEXT,
    soname        TEXT,
    needed        TEXT NOT NULL, -- a JSON array of sonames
    imports       INTEGER NOT NULL REFERENCES symbol_lists (id),
    exports       INTEGER NOT NULL REFERENCES symbol_lists (id),
    glibc         TEXT,
    libstdcxx     TEXT,
    architectures TEXT, -- of all its GPU code
    listed_architectures TEXT, -- of that in the sections that cuobjdump lists
    PRIMARY KEY (wheel_id, position)
) WITHOUT ROWID;
CREATE INDEX libraries_by_imports ON libraries (imports);
CREATE INDEX libraries_by_exports ON libraries (exports);

CREATE VIEW wheel_libraries AS
SELECT f.project, f.version, f.filename, f.sha256, l.path, l.soname, l.machine, l.glibc,
       l.libstdcxx, l.listed_architectures AS architectures, l.architectures AS all_architectures,
       l.skipped
FROM files f
JOIN wheel_facts w ON w.sha256 = f.sha256
JOIN libraries l ON l.wheel_id = w.id;

CREATE VIEW library_dependencies AS
SELECT f.project, f.version, f.filename, f.sha256, l.path, l.soname, n.value AS needs
FROM files f
JOIN wheel_facts w ON w.sha256 = f.sha256
JOIN libraries l ON l.wheel_id = w.id
JOIN json_each(l.needed) n;

-- defined is 1 where the library has the symbol, and 0 where it needs it from another.
CREATE VIEW library_symbols AS
SELECT f.project, f.version, f.filename, f.sha256, l.path, l.soname, s.name AS symbol,
       list.id = l.exports AS defined
FROM files f
CROSS JOIN wheel_facts w ON w.sha256 = f.sha256
CROSS JOIN libraries l ON l.wheel_id = w.id
CROSS JOIN symbol_lists list ON list.id IN (l.imports, l.exports)
CROSS JOIN json_each(list.hashes) h
CROSS JOIN symbols s ON s.hash = h.value;
