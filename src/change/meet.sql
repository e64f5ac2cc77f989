-- {restaged} has the held rows with a staged key. If the unseen keys were left out first, Trino could
-- not tell how few remain, and would hash the whole table instead.

-- name: SQL_ANY_MET
SELECT 1 FROM {key!restaged,unseen} t LIMIT 1

-- name: SQL_TIED
SELECT DISTINCT h._ebb_row FROM {met} h JOIN {staged} t ON {key=t,h}
WHERE NOT t._ebb_directive AND {version~t,h}

-- name: SQL_MET_WITH_TIES
SELECT * FROM {met} t WHERE _ebb_row NOT IN (SELECT _ebb_row FROM {tied})
UNION ALL
SELECT {fields} FROM {held} t WHERE _ebb_row IN (SELECT _ebb_row FROM {tied})

-- name: SQL_STAGED_OR_UNSEEN
SELECT {key} FROM {staged} UNION ALL SELECT {key} FROM {unseen}

-- name: SQL_CLAIMED_AMONG_MET
SELECT _ebb_print FROM {met} t WHERE NOT _ebb_dead AND {speaks}
