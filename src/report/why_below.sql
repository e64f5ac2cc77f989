-- name: SQL_MEMBER_EVENTS
SELECT run, {position} AS position, table_name, key, action, reason, effective_at, cause, line,
       parent_table, parent_key
FROM {journalled} j
WHERE table_id = {table_id} {of_sender} AND key IN (SELECT {key#t} FROM {rows} t)
UNION ALL
SELECT _ebb_first, {position}, {table_name}, {key#t}, 'inserted', NULL, NULL, 'first load', NULL,
       NULL, NULL
FROM {rows} t WHERE _ebb_first IS NOT NULL

-- The columns are those of a row's own events, and then the table, its keys and their number.

-- name: SQL_GROUPED_EVENTS
SELECT e.run, date_trunc('second', r.started_at), r.user_name, NULL, e.action,
       e.reason, nullif(e.effective_at, r.started_at),
       e.cause || CASE WHEN count(*) = 1 THEN coalesce(' line ' || CAST(min(e.line) AS VARCHAR), '')
                       ELSE '' END,
       e.parent_table, e.parent_key, e.table_name,
       array_to_string(array_agg(e.key ORDER BY TRY_CAST(e.key AS DOUBLE), e.key), ', '), count(*)
FROM ({events}) e JOIN ebb.runs r ON r.run = e.run
GROUP BY e.run, r.started_at, r.user_name, e.position, e.table_name, e.action, e.reason,
         e.effective_at, e.cause, e.parent_table, e.parent_key
ORDER BY e.run, e.position, e.action <> 'ignored', min(e.key)
