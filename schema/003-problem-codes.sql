-- Problems get codes. Those that 1.0 recorded have only their words, so they are all "legacy".
ALTER TABLE problems ADD COLUMN code TEXT NOT NULL DEFAULT 'legacy';
ALTER TABLE problems ADD COLUMN subject TEXT;

DROP VIEW run_problems;
CREATE VIEW run_problems AS
SELECT run_id AS run, index_name, severity, message, code, subject
FROM problems;
