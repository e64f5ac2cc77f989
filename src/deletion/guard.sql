-- name: SQL_SAMPLE
SELECT key FROM {keys} k WHERE key IS NOT NULL ORDER BY length(key), key LIMIT 5

-- name: SQL_NAMED_KEYS
SELECT {table_name} || ':' || key AS key FROM {keys} k

-- name: SQL_TOKEN
SELECT substr({token_hash}, 1, 16) FROM (SELECT DISTINCT key FROM ({all_keys}) k) k
