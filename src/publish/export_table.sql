-- name: SQL_WHOLE
SELECT {columns} FROM {rows} t {order}

-- name: SQL_CHANGES
SELECT * FROM (
    SELECT 'upsert' AS ebb_op, CAST({run} AS BIGINT) AS ebb_run, {columns} FROM {present} t
    UNION ALL
    SELECT 'delete', {run}, {blanks} FROM {gone} t) t
{order}

-- name: SQL_AFRESH
SELECT * FROM (
    SELECT 'upsert' AS ebb_op, CAST({run} AS BIGINT) AS ebb_run, {columns} FROM {rows} t
    UNION ALL
    SELECT 'reset', {run}, {columns|NULL}) t
WHERE {any} ORDER BY ebb_op{key|, @| }
