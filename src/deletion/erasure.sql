-- The relations of one source in an erasure:
--
--   {versions}  every stored version of its rows. _ebb_latest marks the one that says whose a key is.
--   {erased}    the keys that go, as the journal's text
--   {marks}     for one tie, the texts by which the children name an erased parent

-- name: SQL_STORED_VERSIONS
SELECT {columns}, TRUE AS _ebb_latest FROM {table} t WHERE {sent}

-- name: SQL_SHADOW_VERSIONS
UNION ALL SELECT {columns}, FALSE FROM {shadow} t WHERE {sent}

-- name: SQL_HISTORY_VERSIONS
UNION ALL
SELECT {columns}, FALSE FROM {key&own_history,own_rows} t
UNION ALL
SELECT {columns}, valid_from = max(valid_from) OVER (PARTITION BY {key})
FROM {key!own_history,own_rows} t

-- name: SQL_NO_KEYS
SELECT CAST(NULL AS VARCHAR) AS key WHERE FALSE

-- name: SQL_STORED_MARKS
SELECT {their_text} AS key FROM {versions} t WHERE {key#t} IN (SELECT key FROM {erased} e)

-- name: SQL_MARKS_IN_KEYS
UNION ALL SELECT {their_text} FROM (SELECT {key_parts} FROM {erased} k) t

-- A child stays while another parent has the same values.

-- name: SQL_UNSHARED
EXCEPT SELECT {their_text} FROM {own_rows} t WHERE {key#t} NOT IN (SELECT key FROM {erased} e)

-- name: SQL_MARKS
SELECT DISTINCT key FROM ({stored_marks} {marks_in_keys} {unshared}) m WHERE key IS NOT NULL

-- A child that has no row any more is known by the parent that it last went or was kept out with, or
-- that it had then.

-- name: SQL_CHILDREN
SELECT key FROM {erased} e
UNION
SELECT {key#t} FROM {versions} t WHERE _ebb_latest AND {our_text} IN (SELECT key FROM {marks} m)
UNION
SELECT key FROM (
    SELECT key
    FROM (SELECT key, run FROM ebb.entries
          WHERE table_id = {table_id} {of_sender} AND action = 'deleted'
            AND parent_table = {parent_name} AND parent_key IN (SELECT key FROM {erased_parents} p)
          UNION ALL
          SELECT key, run FROM {former_children} f) e
    WHERE NOT EXISTS (SELECT 1 FROM ebb.entries later
                      WHERE table_id = {table_id} {of_sender} AND later.key = e.key
                        AND later.run > e.run AND later.action <> 'ignored')
    UNION
    SELECT key FROM ebb.verdicts
    WHERE table_id = {table_id} {of_sender}
      AND cause IN (SELECT {parent_name} || ' ' || key FROM {erased_parents} p)
    EXCEPT
    SELECT {key#t} FROM {own_rows} t) gone
{children_in_keys}

-- name: SQL_CHILDREN_IN_KEYS
UNION
SELECT _ebb_key
FROM (SELECT {key_parts} FROM (SELECT key FROM ebb.entries WHERE table_id = {table_id} {of_sender}
                               UNION
                               SELECT key FROM ebb.verdicts WHERE table_id = {table_id} {of_sender}) k) t
WHERE {our_text} IN (SELECT key FROM {marks} m)

-- name: SQL_REMOVE
DELETE FROM {from} t WHERE {sent} AND ({key#t} IN (SELECT key FROM {erased} e) {or_marked})

-- name: SQL_FORGET
DELETE FROM {from} WHERE table_id = {table_id} {of_sender} AND key IN (SELECT key FROM {erased} e)

-- name: SQL_FORGET_OWN
DELETE FROM {from} WHERE key IN (SELECT key FROM {erased} e) {of_sender}

-- Rows that have since moved to another parent stay, and no longer name this one. The fingerprints
-- of filtered records cannot be told apart, and are only a cache.

-- name: SQL_FORGET_MENTIONS
UPDATE ebb.entries SET parent_table = NULL, parent_key = NULL, cause = NULL
WHERE parent_table = {table_name} {of_sender} AND parent_key IN (SELECT key FROM {erased} e);
DELETE FROM ebb.verdicts
WHERE cause IN (SELECT {table_name} || ' ' || key FROM {erased} e) {of_sender};
DELETE FROM ebb.filtered WHERE table_id = {table_id}
