-- What takes the space. A file that several indexes share counts once.
SELECT project, count(DISTINCT version) AS versions, count(*) AS files, sum(size) AS bytes
FROM (SELECT DISTINCT project, version, filename, sha256, size FROM index_files)
GROUP BY project
ORDER BY bytes DESC;
