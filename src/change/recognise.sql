-- A row that went by cascade is unseen too: evidence of its own stops it from returning with its
-- parent. With SYSTEMS so is any other dead row, since its system may let go of it.

-- name: SQL_IS_UNSEEN
CASE WHEN t._ebb_dead AND t._ebb_reason = 'cascade' THEN {speaks} OR t._ebb_system IS NULL
     WHEN t._ebb_dead THEN {system|{speaks}||FALSE}
     WHEN {system|t.@ IS NULL||FALSE} THEN TRUE
     WHEN {speaks} THEN NOT {claimed}
     ELSE FALSE END

-- name: SQL_HELD
SELECT {fields} FROM {held} t

-- The engine passes over a silent system's rows, and {speaks} need not compare names again.

-- name: SQL_HELD_BY_SPEAKERS
SELECT {fields} FROM (SELECT * FROM {held} t WHERE t._ebb_system IN ({speakers}) OR t._ebb_system IS NULL) t

-- In a table with no flag and no systems, the other fields are the same in every row.

-- name: SQL_BARE_ROWS
SELECT {early|t.@,| } t._ebb_print, t._ebb_digest, t._ebb_row, t._ebb_first FROM {rows} t

-- name: SQL_BARE_FIELDS
SELECT {fields}
FROM (SELECT *, FALSE AS _ebb_dead, 'live' AS _ebb_was, CAST(NULL AS VARCHAR) AS _ebb_system,
             CAST(NULL AS VARCHAR) AS _ebb_reason, CAST(NULL AS TIMESTAMP) AS _ebb_deleted_at
      FROM {unseen} u) t

-- name: SQL_WITH_CARRIED
SELECT {carried|t.@,| } u.* FROM {unseen} u JOIN {picked_rows} t ON t._ebb_row = u._ebb_row

-- name: SQL_UNSEEN_AGAIN
SELECT {fields} FROM {held} t JOIN {unseen} u
ON {key|t.@ = u.@| AND |t._ebb_row = u._ebb_row} AND {system~t,u}

-- name: SQL_CLAIM_FILTERED
DELETE FROM ebb.filtered t WHERE CASE WHEN table_id = {table_id} THEN NOT {claimed} ELSE FALSE END
