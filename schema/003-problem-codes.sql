-- Problems get codes. Those that 1.0 recorded have only their words, so they are all "legacy".
ALTER TABLE problems ADD COLUMN code TEXT NOT NULL DEFAULT 'legacy';
ALTER TABLE problems ADD COLUMN subject TEXT;

DROP VIEW run_problems;
CREATE VIEW run_problems AS
SELECT run_id AS run, index_name, severity, message, code, subject
FROM problems;

-- What is known to be wrong now. Whoever finds problems replaces all of its own at once: "gate"
-- after each judgement of an index, and "sync" after each sync of it.
CREATE TABLE open_problems (
    index_name TEXT,          -- NULL if it is about no one index
    source     TEXT NOT NULL,
    code       TEXT NOT NULL,
    severity   TEXT NOT NULL CHECK (severity IN ('error', 'warning', 'allowed')),
    subject    TEXT,
    release    TEXT,          -- "torch 2.9.0"
    targets    TEXT,          -- "linux_x86_64/3.12 win_amd64/3.12"
    message    TEXT NOT NULL
);
CREATE INDEX open_problems_by_index ON open_problems (index_name, source);

INSERT INTO open_problems (index_name, source, code, severity, message)
SELECT name, 'sync', code, severity, message
FROM indexes JOIN problems ON run_id = last_sync AND index_name = name;

-- A digest of the settings and pins under which the gate last judged the index.
ALTER TABLE indexes ADD COLUMN judged_under TEXT;
