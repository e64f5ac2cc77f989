-- Not in a WHERE clause, which the engine may apply before the query's own joins and filters.

-- name: SQL_RECALL
SELECT sum(CASE WHEN {gather}(r.print) THEN 1 END) FROM {recalled} AS r (print)
