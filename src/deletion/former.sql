-- A source gets this table when it first needs it. `link` names the row's own columns.

-- name: SQL_CREATE
CREATE TABLE {former} (
    key VARCHAR NOT NULL, system VARCHAR, run BIGINT NOT NULL, link VARCHAR NOT NULL,
    hash VARCHAR NOT NULL)

-- The journal names the parent that a row went with, which is enough if it can have no other.

-- name: SQL_LEAVING
SELECT {key}, _ebb_row, _ebb_verdict IS NOT NULL AS _ebb_changed FROM {outcome} o
WHERE _ebb_kept_out OR (_ebb_action = 'deleted' AND NOT ({one_tie} AND _ebb_why = 'cascade'))

-- name: SQL_STORED_LEAVING
SELECT _ebb_row FROM {leaving} WHERE NOT _ebb_changed

-- name: SQL_LAST_VERSIONS
SELECT {tied} FROM {table} t WHERE {picked}
UNION ALL
SELECT {tied} FROM {key&changes,leaving} t

-- A row that is kept out comes again with every delivery.

-- name: SQL_FORGET_LEAVING
DELETE FROM {former} WHERE key IN (SELECT {key#l} FROM {leaving} l) {of_sender}

-- name: SQL_REMEMBER
INSERT INTO {former}
SELECT {key#t}, {sender_name}, {run}, {our_link}, {our_hash} FROM {last_versions} t
WHERE {our_hash} IS NOT NULL

-- name: SQL_NAMES_MARKED
(link = {our_link} AND hash IN (SELECT {mark_hash} FROM {marks} m))

-- name: SQL_CHILDREN
(SELECT key, run FROM {former} WHERE {names_marked} {of_sender})

-- name: SQL_NO_CHILDREN
(SELECT CAST(NULL AS VARCHAR) AS key, 0 AS run WHERE FALSE)

-- name: SQL_FORGET
DELETE FROM {former} WHERE {names_marked} {of_sender}
