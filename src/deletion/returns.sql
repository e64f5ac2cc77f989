-- name: SQL_BY_HAND
SELECT {key}, 'manual' AS _ebb_back, NULL AS _ebb_parent_table, NULL AS _ebb_parent_key
FROM {rows} t WHERE _ebb_dead AND {key#t} IN {chosen}

-- name: SQL_OUTDATED
SELECT {key}, 'returned' AS _ebb_back, NULL AS _ebb_parent_table, NULL AS _ebb_parent_key
FROM {met} m
WHERE _ebb_dead AND _ebb_row IS NOT NULL AND ({key}) IN (SELECT {key} FROM {refused} WHERE _ebb_present)

-- name: SQL_ARRIVING_PARENTS
SELECT * FROM {changes} t WHERE {standing} AND (_ebb_was <> 'live' OR _ebb_verdict <> 'same')

-- name: SQL_FOLLOWERS
SELECT {key|t.@}, 'cascade' AS _ebb_back, {parent_name} AS _ebb_parent_table,
       min({parent_key#p}) AS _ebb_parent_key
FROM {key!rows,returning} t JOIN {arriving} p ON {linked}
WHERE t._ebb_dead AND t._ebb_reason = 'cascade'
GROUP BY {key|t.@}
