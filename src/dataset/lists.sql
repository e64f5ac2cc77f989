-- name: SQL_LISTED
WHEN EXISTS (SELECT 1 FROM {list} l WHERE {live} AND {match}) THEN {name}

-- name: SQL_LEFT
(SELECT DISTINCT {theirs|l.@} FROM {before} l
 WHERE {live} AND NOT EXISTS (SELECT 1 FROM {list} n WHERE {still_live} AND {theirs=n,l}))

-- name: SQL_RELEASED
SELECT {key|d.@} FROM {rows} d JOIN {left} l ON {match}
