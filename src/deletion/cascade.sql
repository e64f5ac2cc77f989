-- name: SQL_DOOMED_PARENTS
SELECT * FROM {doomed} d WHERE _ebb_round > {followed}

-- The children of a version that was passed over are those of the row that it lost to.

-- name: SQL_NOT_PASSED_OVER
SELECT * FROM {newly_doomed} t WHERE NOT {passed_over}

-- name: SQL_GRAVES_OF_PASSED_OVER
SELECT * FROM ebb.graves g
WHERE table_id = {table_id} {of_sender} AND key IN (SELECT {key#t} FROM {newly_doomed} t WHERE {passed_over})

-- name: SQL_DEAD_PARENTS
SELECT t.*, _ebb_deleted_at AS _ebb_at FROM {key!slim,returning} t WHERE _ebb_dead

-- name: SQL_GRAVES
SELECT * FROM ebb.graves g
WHERE table_id = {table_id} {of_sender} AND key NOT IN (SELECT {key#c} FROM {changes} c)

-- name: SQL_BY_VALUE
(SELECT {theirs}, min(_ebb_at) AS _ebb_at, min({parent_key#p}) AS _ebb_key
 FROM {gone} p GROUP BY {theirs}) p ON {linked}

-- name: SQL_BY_HASH
(SELECT hash, min(effective_at) AS _ebb_at, min(key) AS _ebb_key
 FROM {gone} g WHERE link = {link} GROUP BY hash) p ON p.hash = {our_hash}

-- name: SQL_CHILDREN
SELECT {subject}, p._ebb_at, NULL AS _ebb_cause, NULL AS _ebb_line,
       {parent_name} AS _ebb_parent_table, p._ebb_key AS _ebb_parent_key
FROM {subjects} t JOIN {parents} {unless_shared}

-- Where several parent rows can match a child, it stays while any of them does.

-- name: SQL_UNLESS_SHARED
WHERE NOT EXISTS (SELECT 1 FROM {living} p WHERE {linked})

-- name: SQL_VALUE_HASHES
SELECT {their_hash} AS hash, _ebb_at, {parent_key#p} AS key FROM {gone} p

-- name: SQL_GRAVE_HASHES
SELECT hash, effective_at AS _ebb_at, key FROM {gone} g WHERE link = {link}

-- name: SQL_NAMED_BY_HASH
SELECT hash, _ebb_at, {parent_name} || ' ' || key AS _ebb_cause FROM {gone_hashes} h {unless_shared}

-- name: SQL_UNLESS_HASH_SHARED
WHERE hash NOT IN (SELECT {their_hash} FROM {living} p WHERE {theirs|p.@ IS NOT NULL| AND })

-- name: SQL_HAS_DELETED_PARENT
(EXISTS (SELECT 1 FROM {doomed_parents} p WHERE {linked})
 OR EXISTS (SELECT 1 FROM {dead_parents} p WHERE {linked})
 OR EXISTS (SELECT 1 FROM {graves} p WHERE p.link = {link} AND p.hash = {our_hash}))

-- name: SQL_NEW_ROWS
SELECT {key_and_ours} FROM {changes} t WHERE _ebb_was = 'none'

-- name: SQL_FIRST_ROWS
SELECT * FROM {newcomers} n UNION ALL SELECT {key_and_ours} FROM {rows} t

-- name: SQL_ALL_PARENTS
SELECT {carried} FROM {key!slim,changes} t UNION ALL SELECT {carried} FROM {changes} t

-- name: SQL_COUNT_ORPHANS
SELECT count(*) FROM {key!parentless,doomed} t WHERE {ours|t.@ IS NOT NULL| AND }

-- name: SQL_ROWLESS
SELECT * FROM {doomed} d
WHERE NOT {soft} OR (_ebb_row IS NULL AND ({key}) NOT IN (SELECT {key} FROM {changes} c))

-- name: SQL_DIG_GRAVES
INSERT INTO ebb.graves
SELECT {parent_id}, {parent_key#p}, {link}, {their_hash}, _ebb_at, {sender_name} FROM {gone} p
WHERE {theirs|p.@ IS NOT NULL| AND } {unless_dug}

-- name: SQL_UNLESS_DUG
AND {parent_key#p} NOT IN (SELECT key FROM ebb.graves
                           WHERE table_id = {parent_id} AND link = {link} {of_sender})

-- name: SQL_GONE_BY_KEY
SELECT key, max(effective_at) AS effective_at
FROM (SELECT key, effective_at FROM {journalled} j
      WHERE table_id = {table_id} {of_sender} AND action = 'deleted'
      UNION ALL
      SELECT _ebb_key, coalesce(TRY_CAST(CAST(_ebb_deleted_as_of AS VARCHAR) AS TIMESTAMP), {now})
      FROM {remembered} d
      WHERE _ebb_deleted_as_of IS NOT NULL AND NOT _ebb_was_stored AND _ebb_agency IS NULL) g
WHERE key IS NOT NULL AND key NOT IN (SELECT {key#t} FROM {slim} t)
GROUP BY key

-- name: SQL_DIG_MISSED_GRAVES
INSERT INTO ebb.graves
SELECT {parent_id}, p.key, {link}, {key_hash}, p.effective_at, {sender_name} FROM {gone} p
WHERE p.key NOT IN (SELECT key FROM ebb.graves
                    WHERE table_id = {parent_id} AND link = {link} {of_sender})

-- name: SQL_CLOSE_GRAVES
DELETE FROM ebb.graves
WHERE table_id = {table_id} {of_sender}
  AND key IN (SELECT {key#o} FROM {outcome} o WHERE _ebb_write AND _ebb_was = 'none')
