-- A file with no rows is not silent here, so what the delivery lacks is found afresh.

-- name: SQL_LACKING
SELECT {fields} FROM {key!rows,delivered} t WHERE NOT _ebb_dead OR _ebb_reason = 'cascade'

-- name: SQL_IN_SCOPE
SELECT {distinct} {subject}, {plainly} FROM {lacking} t {ancestors} WHERE {in_scope}

-- name: SQL_LIST
SELECT DISTINCT {value} AS value FROM {delivered} d WHERE {value} IS NOT NULL
