-- The files that came and went in the last 24 hours. A yank shows as both.
SELECT s.created_at, s.index_name, s.snapshot, s.command, s.user,
       CASE WHEN h.added_in = s.snapshot THEN 'added' ELSE 'removed' END AS change, h.filename
FROM index_snapshots s
JOIN file_history h ON h.index_name = s.index_name AND s.snapshot IN (h.added_in, h.removed_in)
WHERE s.created_at >= strftime('%Y-%m-%dT%H:%M:%SZ', 'now', '-1 day')
ORDER BY s.run, s.index_name, h.filename;
