-- name: SQL_MATCHES
coalesce({text} IN (SELECT key FROM {erased} e) {sender|AND t.@ = {sender_name}}, FALSE)

-- name: SQL_KNOWN_OTHER
(NOT {matches} AND ({text} IS NULL {sender|OR t.@ <> {sender_name}}
                    OR coalesce({text} IN (SELECT key FROM {known} k), FALSE)))

-- name: SQL_ERASED_KEYS
(SELECT {key#t} AS key FROM (SELECT {key_parts} {sender|, {sender_name} AS @} FROM {erased} k) t)

-- A retained row is one that the dataset's query no longer gives. The flag is not compared.

-- name: SQL_COUNT_UNTRACED
SELECT count(*) FROM (SELECT {compared} FROM {table} EXCEPT SELECT {compared} FROM {given}) t
WHERE NOT {condemned} AND NOT {cleared}

-- name: SQL_CHANGED
SELECT {compared} FROM {given} EXCEPT SELECT {compared} FROM {given_now} q

-- name: SQL_TAINTED
SELECT * FROM {table} t WHERE {condemned} OR EXISTS (SELECT 1 FROM {changed} c WHERE {compared~c,t})

-- name: SQL_TAINTED_AGAIN
(SELECT q.* FROM {query} q JOIN {tainted} t ON {key~q,t})

-- Without a key, a row that changes is replaced by whatever the query gives for the first time.

-- name: SQL_KEYLESS_AFTER
((SELECT {columns} FROM {table} EXCEPT ALL SELECT {columns} FROM {tainted})
 UNION ALL
 (SELECT {columns} FROM {query} q EXCEPT ALL SELECT {columns} FROM {given}))

-- name: SQL_FORGET_KEYS
DELETE FROM ebb.entries
WHERE table_id = {table_id}
  AND (run = {run} OR key IN (SELECT key FROM {forgotten} f)
       OR key IN (SELECT key FROM ebb.entries
                  WHERE table_id = {table_id} AND run = {run} AND action = 'deleted'))

-- name: SQL_KEYS_GONE
(SELECT key FROM ebb.entries WHERE table_id = {table_id} EXCEPT SELECT {key#t} FROM {table} t)
