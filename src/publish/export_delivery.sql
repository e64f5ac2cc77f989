-- name: SQL_FILE
SELECT {fields} FROM {rows} t {order}

-- A row that no system holds any more is still live, so the first system carries it.

-- name: SQL_SYSTEM_ROWS
SELECT {columns} FROM {rows} t WHERE coalesce(_ebb_system, {first_system}) = {system}
UNION ALL
SELECT {columns} FROM {shadow} s
WHERE _ebb_system = {system} AND EXISTS (SELECT 1 FROM {rows} t WHERE {key=s,t})

-- name: SQL_DIRECTIVES
SELECT count(*) FROM {rows} t WHERE {is_directive}
