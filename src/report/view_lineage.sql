-- name: SQL_CASCADES
SELECT DISTINCT table_name, parent_table FROM ebb.entries
WHERE run = {run} AND action = 'deleted' AND reason = 'cascade'
