-- name: SQL_OF_PARENT
(SELECT min({agency}) FROM {ancestors} {above} WHERE {linked})

-- name: SQL_BEFORE
SELECT {carried} FROM {rows} t WHERE _ebb_was <> 'none'

-- name: SQL_AFTER
SELECT {carried} FROM {rows} t WHERE NOT EXISTS (SELECT 1 FROM {changes} c WHERE {key=c,t})
UNION ALL
SELECT {carried} FROM {changes} t
