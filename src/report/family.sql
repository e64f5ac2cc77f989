-- name: SQL_ROOT_ROWS
SELECT * FROM {table} t WHERE {live} AND {condition}

-- name: SQL_CHOOSE
SELECT {row} AS _ebb_chosen FROM {table} t WHERE {live} AND {condition}

-- name: SQL_CHOSEN_ROWS
SELECT * FROM {table} t WHERE {row} IN (SELECT _ebb_chosen FROM {chosen})

-- name: SQL_FOLLOW
INSERT INTO {chosen}
SELECT {row} FROM {table} t
WHERE {live} AND EXISTS (SELECT 1 FROM {parents} p WHERE {link})
  AND NOT EXISTS (SELECT 1 FROM {chosen} c WHERE c._ebb_chosen = {row})

-- Within one table a chain may be thousands of rows long, so all of it takes one statement.

-- name: SQL_FOLLOW_OWN
INSERT INTO {chosen}
WITH RECURSIVE reached (_ebb_chosen, {theirs}) AS (
    SELECT {row}, {theirs|t.@} FROM {table} t WHERE {row} IN (SELECT _ebb_chosen FROM {chosen})
    UNION
    SELECT {row}, {theirs|t.@} FROM {table} t
    WHERE {live} AND EXISTS (SELECT 1 FROM reached p WHERE {link}))
SELECT _ebb_chosen FROM reached EXCEPT SELECT _ebb_chosen FROM {chosen}
