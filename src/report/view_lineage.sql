-- name: SQL_CASCADES
SELECT DISTINCT table_name, parent_table FROM {journalled} j
WHERE run = {run} AND action = 'deleted' AND reason = 'cascade'
