-- name: SQL_STATE
SELECT (SELECT max(CASE WHEN _ebb_dead THEN 2 ELSE 1 END) FROM {rows} t WHERE {key#t} = {chosen}),
       (SELECT max(run) FROM {journalled} j
        WHERE table_id = {table_id} AND key = {chosen} AND action = 'deleted' {of_sender})

-- name: SQL_RUN
SELECT script, source FROM ebb.runs WHERE run = {undone}

-- The keys whose latest deletion was that run's.

-- name: SQL_DELETED_BY_RUN
SELECT key FROM {journalled} j WHERE table_id = {table_id} AND action = 'deleted' {of_sender}
GROUP BY key HAVING max(run) = {undone} AND max_by(reason, run) <> 'cascade'

-- name: SQL_COUNT_DELETED_BY_RUN
SELECT count(*) FROM {journalled} j
WHERE table_id = {table_id} AND action = 'deleted' AND run = {undone} {flag|AND reason <> 'cascade'}

-- name: SQL_HELD_DOWN
SELECT {key#d}, d._ebb_parent_table, d._ebb_parent_key, count(*) OVER ()
FROM {doomed} d JOIN {changes} c ON {key=c,d} WHERE c._ebb_back = 'manual'
ORDER BY 1 LIMIT 1
