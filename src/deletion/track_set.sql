-- name: SQL_MOVES
SELECT {key}, FALSE AS _ebb_gone, {declared_empty} AS _ebb_exempt FROM {absent} t
WHERE NOT EXISTS (SELECT 1 FROM {set} s WHERE {key=s,t})
UNION ALL
SELECT {key}, TRUE, FALSE FROM {set} s
WHERE EXISTS (SELECT 1 FROM {returning} r WHERE {key=r,s})

-- name: SQL_COUNT_MOVES
SELECT count(*) FILTER (WHERE NOT _ebb_gone), count(*) FILTER (WHERE _ebb_gone),
       count(*) FILTER (WHERE NOT _ebb_gone AND NOT _ebb_exempt)
FROM {moves}

-- name: SQL_COUNT_UNTRACKED
SELECT count(*) FROM {rows} t
WHERE NOT _ebb_dead AND NOT EXISTS (SELECT 1 FROM {set} s WHERE {key=s,t})

-- name: SQL_MEMBERS
(SELECT {key} FROM {set} s WHERE NOT EXISTS (SELECT 1 FROM {moves} m WHERE {key=m,s})
 UNION ALL
 SELECT {key} FROM {moves} WHERE NOT _ebb_gone)

-- name: SQL_ENTRIES
SELECT NULL, {key#m}, CASE WHEN _ebb_gone THEN 'deleted' ELSE 'inserted' END,
       CASE WHEN _ebb_gone THEN 'propagated' END, {now},
       CASE WHEN _ebb_gone THEN 'returned to ' ELSE 'absent from ' END || {table_name},
       NULL, NULL, NULL
FROM {moves} m

-- name: SQL_APPLY
DELETE FROM {set} s WHERE EXISTS (SELECT 1 FROM {moves} m WHERE {key=m,s});
INSERT INTO {set} SELECT {key} FROM {moves} WHERE NOT _ebb_gone
