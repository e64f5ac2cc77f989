-- name: SQL_QUOTING_RUNS
SELECT run, summary, command = 'restore' FROM ebb.runs
WHERE (status = 'held' OR command = 'restore') AND script IN {owners}

-- A script that was moved or taken over has had other names.

-- name: SQL_OWNERS
SELECT {owner}
UNION SELECT script FROM ebb.runs WHERE script NOT IN ({other_owners})

-- name: SQL_SAVE_SUMMARY
UPDATE ebb.runs SET summary = {summary} WHERE run = {redacted}

-- name: SQL_FORGET_DROPPED
DELETE FROM ebb.entries
WHERE table_id NOT IN (SELECT table_id FROM ebb.catalog)
  AND run IN (SELECT run FROM ebb.runs WHERE script IN {owners})
