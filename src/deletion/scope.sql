-- A file with no rows is not silent here, so what the delivery lacks is found afresh.

-- name: SQL_LACKING
SELECT {fields} FROM {key!versions,delivered} t WHERE NOT _ebb_dead OR _ebb_reason = 'cascade'

-- Where a system lets go of a row, the version that takes its place is the one to be judged.

-- name: SQL_STANDING_VERSIONS
SELECT {fields} FROM {key!rows,changes} t
UNION ALL
SELECT {fields} FROM (SELECT c.*, _ebb_was = 'dead' AS _ebb_dead FROM {changes} c) t

-- name: SQL_IN_SCOPE
SELECT {distinct} {subject}, {plainly} FROM {lacking} t {ancestors} WHERE {in_scope}

-- name: SQL_LIST
SELECT DISTINCT {value} AS value FROM {delivered} d WHERE {value} IS NOT NULL
