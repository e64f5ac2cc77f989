-- name: SQL_KEYS
SELECT {key_list} FROM {from} WHERE {where}

-- name: SQL_UNMATCHED
SELECT {key_list} FROM {from}
WHERE {where} AND {alone} AND EXISTS (SELECT 1 FROM {partners} WHERE {on})

-- name: SQL_DIFFERING
SELECT {key} FROM (({new}) EXCEPT ({old})) d
UNION ALL SELECT {key} FROM (({old}) EXCEPT ({new})) d

-- name: SQL_HOLDING
SELECT {key|t.@} FROM {table} t LEFT JOIN {rows} {alias} ON {holds}
WHERE {alias}._ebb_here IS {found} AND NOT {is_default}

-- name: SQL_DISTINCT
SELECT DISTINCT * FROM ({queries}) k
