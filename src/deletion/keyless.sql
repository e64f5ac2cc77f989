-- name: SQL_KEPT
SELECT {columns} FROM {table} t WHERE NOT {goes}
UNION ALL
SELECT {columns} FROM {staged} t WHERE NOT {listed}

-- name: SQL_DIFFERENCE
SELECT {columns}, sum(_ebb_sign) AS _ebb_copies
FROM (SELECT {columns}, -1 AS _ebb_sign FROM {table} t WHERE {goes}
      UNION ALL
      SELECT {columns}, 1 FROM {staged} t WHERE NOT {listed}) t
GROUP BY {columns} HAVING sum(_ebb_sign) <> 0

-- name: SQL_COUNTS
SELECT sum(greatest(_ebb_copies, 0)), sum(greatest(-_ebb_copies, 0)), (SELECT count(*) FROM {table})
FROM {difference}

-- name: SQL_SIDE
(SELECT {columns}, {gone} AS _ebb_gone
 FROM {difference} d CROSS JOIN {each_copy} WHERE (_ebb_copies < 0) = {gone})

-- name: SQL_LOST
(SELECT concat_ws(',', {columns|coalesce(CAST(@ AS VARCHAR), '')}, CAST(_ebb_copies AS VARCHAR)) AS key
 FROM {difference} WHERE _ebb_copies < 0)

-- name: SQL_APPLY
DELETE FROM {table} t WHERE {goes};
INSERT INTO {table} ({columns}, _ebb_print, _ebb_digest)
SELECT {columns}, _ebb_print, _ebb_digest FROM {staged} t WHERE NOT {listed}
