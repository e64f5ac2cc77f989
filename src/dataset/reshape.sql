-- Keys are compared as text, since their types may be what has changed.

-- name: SQL_KEYS_OF
SELECT {new_key#q} AS key FROM ({query}) q

-- name: SQL_RETAINED
SELECT count(*) FROM {table} t
WHERE ({sought})
  AND NOT EXISTS (SELECT 1 FROM ({given}) g WHERE coalesce('=' || g.key, '') = coalesce('=' || {old_key#t}, ''))

-- name: SQL_ADD_COLUMN
ALTER TABLE {table} ADD COLUMN {column} {type}

-- name: SQL_DROP_COLUMN
ALTER TABLE {table} DROP COLUMN {column}

-- name: SQL_RENAME_COLUMN
ALTER TABLE {table} RENAME COLUMN {column} TO {new_name}
