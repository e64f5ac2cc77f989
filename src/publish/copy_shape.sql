-- These run in PostgreSQL.

-- With some room left in each page, an updated row stays there, and its index is not written.

-- name: SQL_CREATE
CREATE TABLE {copy} ({definitions}) WITH (fillfactor = 95)

-- name: SQL_COLUMNS
SELECT a.attname, format_type(a.atttypid, a.atttypmod), a.attname = ANY (p.columns),
       EXISTS (SELECT 1 FROM pg_constraint c
               WHERE c.conrelid = a.attrelid AND starts_with(c.conname, '_ebb_key_')
                 AND a.attnum = ANY (c.conkey)),
       a.attnotnull
FROM {state} p JOIN pg_attribute a ON a.attrelid = p.copy
WHERE p.name = {name} AND a.attnum > 0 AND NOT a.attisdropped ORDER BY a.attnum

-- name: SQL_KEY_CONSTRAINTS
SELECT c.conname FROM {state} p JOIN pg_constraint c ON c.conrelid = p.copy
WHERE p.name = {name} AND starts_with(c.conname, '_ebb_key_')

-- name: SQL_ADD_KEY
ALTER TABLE {copy} ADD CONSTRAINT {constraint} {kind} ({key})

-- name: SQL_RETYPE
ALTER TABLE {copy} ALTER {column} TYPE {type} USING NULL
