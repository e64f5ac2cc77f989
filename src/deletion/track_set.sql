-- name: SQL_MOVES
SELECT {key}, FALSE AS _ebb_gone, {declared_empty} AS _ebb_exempt FROM {key!absent,set} t
UNION ALL
SELECT {key}, TRUE, FALSE FROM {key&set,back} s

-- name: SQL_COUNT_MOVES
SELECT count(*) FILTER (WHERE NOT _ebb_gone), count(*) FILTER (WHERE _ebb_gone),
       count(*) FILTER (WHERE NOT _ebb_gone AND NOT _ebb_exempt)
FROM {moves}

-- name: SQL_COUNT_UNTRACKED
SELECT count(*) FROM {key!rows,set} t WHERE NOT _ebb_dead

-- name: SQL_MEMBERS
(SELECT {key} FROM {key!set,moves} s
 UNION ALL
 SELECT {key} FROM {moves} WHERE NOT _ebb_gone)

-- name: SQL_ENTRIES
SELECT NULL, {key#m}, CASE WHEN _ebb_gone THEN 'deleted' ELSE 'inserted' END,
       CASE WHEN _ebb_gone THEN 'propagated' END, {now},
       CASE WHEN _ebb_gone THEN 'returned to ' ELSE 'absent from ' END || {table_name},
       NULL, NULL, NULL
FROM {moves} m

-- name: SQL_APPLY
DELETE FROM {set} WHERE ({key}) IN (SELECT {key} FROM {moves});
INSERT INTO {set} SELECT {key} FROM {moves} WHERE NOT _ebb_gone
