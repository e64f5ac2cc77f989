-- The row's own _ebb_first stands in for the journal's implied entry: finding that through the view
-- would turn every key of the table into text.

-- name: SQL_EVENTS
SELECT e.run, date_trunc('second', r.started_at), r.user_name,
       {sender|NULL||e.system}, e.action,
       e.reason, nullif(e.effective_at, r.started_at),
       e.cause || coalesce(' line ' || CAST(e.line AS VARCHAR), ''), e.parent_table, e.parent_key
FROM (SELECT run, system, action, reason, effective_at, cause, line, parent_table, parent_key
      FROM {journalled} j WHERE table_id = {table_id} AND key = {key_text} {of_sender} AND {wanted}
      UNION ALL
      SELECT {first_load}, NULL, 'inserted', NULL, NULL, 'first load', NULL, NULL, NULL) e
JOIN ebb.runs r ON r.run = e.run
ORDER BY e.run, e.action <> 'ignored', e.line

-- name: SQL_NEXT_GENERATION
SELECT table_name, key FROM {journalled} e
WHERE e.run = {run} AND e.action = {action} AND e.reason = 'cascade'
  AND EXISTS (SELECT 1 FROM {generation} p
              WHERE p.table_name = e.parent_table AND p.key = e.parent_key)

-- name: SQL_RUNS_WITH_CHILDREN
SELECT DISTINCT run, action FROM {journalled} j
WHERE parent_table = {table_name} AND parent_key = {key_text} AND reason = 'cascade'
  AND action IN ('deleted', 'restored') {of_sender}
ORDER BY run

-- name: SQL_COMPANIONS
SELECT table_name, total, key
FROM (SELECT table_name, key, count(*) OVER (PARTITION BY table_name) AS total,
             row_number() OVER (PARTITION BY table_name ORDER BY TRY_CAST(key AS DOUBLE), key) AS place
      FROM ({generations}) g) numbered
WHERE place <= {shown}
ORDER BY table_name, place
