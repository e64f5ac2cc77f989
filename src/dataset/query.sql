-- name: SQL_MEMBER
SELECT {values} FROM {rows} m {limit} WHERE {live}

-- name: SQL_CHANGED
(SELECT {carried|||1 AS _ebb_none} FROM {changed} c
 WHERE CASE WHEN c._ebb_gone THEN {deletes} ELSE {upserts} END)

-- A join, since NOT EXISTS over filtered rows is many times slower on a big table.

-- name: SQL_OLD
(SELECT {carried|t.@} FROM {table} t
 LEFT JOIN (SELECT {key}, TRUE AS _ebb_here FROM {after} a) a ON {same_row} WHERE a._ebb_here IS NULL
 UNION ALL SELECT * FROM {before} b)

-- name: SQL_OLD_KEYLESS
((SELECT {carried|||1 AS _ebb_none} FROM {table} t EXCEPT ALL SELECT * FROM {after} a)
 UNION ALL SELECT * FROM {before} b)

-- name: SQL_EITHER
(SELECT * FROM {before} b UNION ALL SELECT * FROM {after} a)

-- name: SQL_INLINE
(SELECT *, TRUE AS _ebb_here FROM (VALUES {rows}) AS m ({columns}))

-- name: SQL_LIMITED
SELECT q.* FROM ({query}) q JOIN {keys} k ON {key^q,k}
