-- name: SQL_BY_HAND
SELECT {key}, 'manual' AS _ebb_back, NULL AS _ebb_parent_table, NULL AS _ebb_parent_key
FROM {rows} t WHERE _ebb_dead AND {key#t} IN {chosen}

-- name: SQL_ARRIVING_PARENTS
SELECT * FROM {changes} t WHERE {standing} AND (_ebb_was <> 'live' OR _ebb_verdict <> 'same')

-- name: SQL_FOLLOWERS
SELECT {key|t.@}, 'cascade' AS _ebb_back, {parent_name} AS _ebb_parent_table,
       min({parent_key#p}) AS _ebb_parent_key
FROM {rows} t JOIN {arriving} p ON {linked}
WHERE t._ebb_dead AND t._ebb_reason = 'cascade'
  AND NOT EXISTS (SELECT 1 FROM {changes} c WHERE {key=c,t} AND c._ebb_back IS NOT NULL)
GROUP BY {key|t.@}

-- name: SQL_MARK_CHANGED_FOLLOWERS
MERGE INTO {changes} c USING {followers} f ON {key=c,f}
WHEN MATCHED THEN UPDATE SET _ebb_back = f._ebb_back, _ebb_parent_table = f._ebb_parent_table,
                             _ebb_parent_key = f._ebb_parent_key

-- name: SQL_OTHER_FOLLOWERS
SELECT * FROM {followers} f WHERE NOT EXISTS (SELECT 1 FROM {changes} c WHERE {key=c,f})
