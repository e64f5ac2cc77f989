-- A file with no rows is not silent here, so what the delivery lacks is found afresh.

-- name: SQL_LACKING
SELECT {fields} FROM {rows} t
WHERE (NOT _ebb_dead OR _ebb_reason = 'cascade')
  AND NOT EXISTS (SELECT 1 FROM {delivered} d WHERE {key=d,t})

-- name: SQL_IN_SCOPE
SELECT DISTINCT {subject}, {plainly} FROM {lacking} t {ancestors} WHERE {in_scope}

-- name: SQL_LIST
SELECT DISTINCT {value} AS value FROM {delivered} d WHERE {value} IS NOT NULL
