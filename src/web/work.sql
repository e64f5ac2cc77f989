-- Times are left out, since the clock moves on between a preview and its run.

-- name: SQL_ENTRIES
SELECT concat_ws(' ', table_id, action, reason, length(system), system, key) AS entry
FROM {journalled} j WHERE run = {run}

-- name: SQL_DIGEST
SELECT {entries_hash} FROM {entries} e
