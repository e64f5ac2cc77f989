-- name: SQL_UNSTORED
(SELECT q.*, CAST(NULL AS BIGINT) AS _ebb_first FROM {rows} q)

-- name: SQL_REPLAYED
(SELECT q.*, t._ebb_first FROM {rows} q JOIN {table} t ON {same_key})

-- name: SQL_STORED
(SELECT t.* FROM {table} t JOIN {keys} q ON {same_key})

-- name: SQL_LISTED_KEYS
(SELECT {key|d.@} FROM {table} d WHERE {list} IS NOT NULL {others})
