-- name: SQL_RECALL
SELECT count(*) FROM {recalled} AS r (print) WHERE {recall}(r.print)
