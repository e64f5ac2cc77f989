-- name: SQL_READ
SELECT run, date_trunc('second', started_at), user_name, command, script,
       CASE WHEN status = 'held' THEN token END, files, summary, source
FROM ebb.runs r WHERE {condition} ORDER BY run

-- The counts of a held run are NULL, since it changed nothing.

-- name: SQL_LIST
SELECT r.run, date_trunc('second', r.started_at) AS started_at, r.status, r.user_name, r.command,
       r.script, c.inserted, c.updated, c.deleted, c.restored, c.ignored, r.token
FROM ebb.runs r
LEFT JOIN (VALUES {counts}) c(run, inserted, updated, deleted, restored, ignored)
       ON c.run = r.run AND r.status = 'applied'
WHERE r.run > {before}
ORDER BY r.run
