-- name: SQL_DOOMED_PARENTS
SELECT * FROM {doomed} d WHERE _ebb_round > {followed}

-- name: SQL_DEAD_PARENTS
SELECT t.*, _ebb_deleted_at AS _ebb_at FROM {rows} t
WHERE _ebb_dead
  AND NOT EXISTS (SELECT 1 FROM {changes} c WHERE {key=c,t} AND c._ebb_back IS NOT NULL)

-- name: SQL_GRAVES
SELECT * FROM ebb.graves g
WHERE table_id = {table_id} AND NOT EXISTS (SELECT 1 FROM {changes} c WHERE {key#c} = g.key)

-- name: SQL_BY_VALUE
(SELECT {theirs}, min(_ebb_at) AS _ebb_at, min({parent_key#p}) AS _ebb_key
 FROM {gone} p GROUP BY {theirs}) p ON {linked}

-- name: SQL_BY_HASH
(SELECT hash, min(effective_at) AS _ebb_at, min(key) AS _ebb_key
 FROM {gone} g WHERE link = {link} GROUP BY hash) p ON p.hash = {our_hash}

-- name: SQL_CHILDREN
SELECT {subject}, p._ebb_at, {parent_name} || ' ' || p._ebb_key AS _ebb_cause, NULL AS _ebb_line,
       {parent_name} AS _ebb_parent_table, p._ebb_key AS _ebb_parent_key
FROM {subjects} t JOIN {parents}
WHERE {no_other_parent}

-- name: SQL_NO_OTHER_PARENT
NOT EXISTS (SELECT 1 FROM {living_parents} p WHERE {linked})

-- name: SQL_NEW_ROWS
SELECT {ours}, {key#t} AS _ebb_key FROM {changes} t WHERE _ebb_was = 'none'
UNION ALL
SELECT {ours}, {key#t} FROM {rows} t WHERE _ebb_was = 'none'

-- name: SQL_COUNT_ORPHANS
SELECT count(*) FROM {newcomers} t
WHERE {ours|t.@ IS NOT NULL| AND }
  AND NOT EXISTS (SELECT 1 FROM {known_parents} p WHERE {linked})
  AND NOT EXISTS (SELECT 1 FROM {doomed} d WHERE {key#d} = t._ebb_key)

-- name: SQL_ROWLESS
SELECT * FROM {doomed} d
WHERE NOT {soft}
   OR (_ebb_row IS NULL AND NOT EXISTS (SELECT 1 FROM {changes} c WHERE {key=c,d}))

-- name: SQL_DIG_GRAVES
INSERT INTO ebb.graves
SELECT {parent_id}, {parent_key#p}, {link}, {their_hash}, _ebb_at FROM {gone} p
WHERE {theirs|p.@ IS NOT NULL| AND }
  AND NOT EXISTS (SELECT 1 FROM ebb.graves g
                  WHERE g.table_id = {parent_id} AND g.link = {link} AND g.key = {parent_key#p})

-- name: SQL_CLOSE_GRAVES
DELETE FROM ebb.graves
WHERE table_id = {table_id}
  AND key IN (SELECT {key#o} FROM {outcome} o WHERE _ebb_write AND _ebb_was = 'none')
