-- name: SQL_ERASURE
SELECT max(run) FROM ebb.runs WHERE run > {since} AND command = 'erase' AND status = 'applied'

-- Implied entries need not be read: a first load counts as a replacement.

-- name: SQL_ENTRIES
SELECT key, system FROM {journalled} j
WHERE run > {since} AND table_id = {followed} AND action <> 'ignored'

-- name: SQL_TOUCHED
SELECT DISTINCT * FROM {entry_keys} k WHERE {key|@ IS NOT NULL| AND }

-- name: SQL_NULL_KEYS
SELECT count(*) FROM {entry_keys} k WHERE {key|@ IS NULL| OR }

-- name: SQL_PRESENT
SELECT t.* FROM {rows} t WHERE EXISTS (SELECT 1 FROM {touched} k WHERE {key=k,t})

-- name: SQL_GONE
SELECT k.* FROM {touched} k WHERE NOT EXISTS (SELECT 1 FROM {present} t WHERE {key=k,t})
