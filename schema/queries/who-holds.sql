-- The indexes that hold a wheel. Give a filename, a pattern such as 'nvidia_cudnn*', or a SHA-256:
--   sqlite3 -cmd ".parameter set :wheel 'nvidia_cudnn*'" state/pinwheel.db <who-holds.sql
SELECT index_name, filename, sha256, yanked
FROM index_files
WHERE filename GLOB :wheel OR sha256 = :wheel
ORDER BY filename, index_name;
