-- One row for each key whose fate is worth recording, with the values that it is to have. _ebb_was
-- and _ebb_stays tell whether the table has it before and after. {old_values} keeps what the
-- datasets below want of its old version.

-- name: SQL_CHANGES
WITH paired AS (
    SELECT {columns|CASE WHEN f._ebb_here THEN f.@ ELSE s.@ END AS @}, s._ebb_first{old_values},
           f._ebb_here IS NOT NULL AS _ebb_given, s._ebb_here IS NOT NULL AS _ebb_was,
           COALESCE({flag|s.@||FALSE}, FALSE) AS _ebb_was_dead,
           COALESCE({flag|f.@||FALSE}, FALSE) AS _ebb_given_dead,
           f._ebb_here AND ({flag|s.@ IS NULL||FALSE} OR NOT {values~f,s}) AS _ebb_differs
    FROM (SELECT *, TRUE AS _ebb_here FROM {fresh} q) f
    FULL JOIN (SELECT *, TRUE AS _ebb_here FROM {stored} q) s ON {key^f,s}),
judged AS (
    SELECT *, (_ebb_given AND _ebb_list IS NULL) OR ({soft} AND (_ebb_given OR NOT {purge}))
                  AS _ebb_stays,
           NOT _ebb_given OR _ebb_list IS NOT NULL OR _ebb_given_dead AS _ebb_dead
    FROM (SELECT d.*, {list} AS _ebb_list FROM paired d) d),
named AS (
    SELECT *, CASE WHEN NOT _ebb_stays AND NOT _ebb_was THEN 'kept out'
                   WHEN NOT _ebb_stays OR (_ebb_dead AND NOT _ebb_was_dead) THEN 'deleted'
                   WHEN NOT _ebb_was THEN 'inserted'
                   WHEN _ebb_was_dead AND NOT _ebb_dead THEN 'restored'
                   WHEN _ebb_differs THEN 'updated' END AS _ebb_action
    FROM judged)
SELECT {key}{values|, @| }{flag|, _ebb_dead AS @}, _ebb_first, _ebb_was, _ebb_was_dead, _ebb_stays,
       _ebb_list, _ebb_action{old_names},
       CASE WHEN _ebb_action = 'restored' THEN 'returned'
            WHEN _ebb_action <> 'deleted' THEN NULL
            WHEN _ebb_list IS NULL THEN 'propagated' ELSE 'listed' END AS _ebb_reason
FROM named WHERE _ebb_action IS NOT NULL

-- name: SQL_TALLY
SELECT _ebb_action, _ebb_reason, count(*), count(*) FILTER (WHERE _ebb_was),
       count(*) FILTER (WHERE _ebb_stays), count(*) FILTER (WHERE {lost}),
       count(_ebb_first) FILTER (WHERE NOT _ebb_stays), count(*) FILTER (WHERE {key|@ IS NULL| OR })
FROM {changes} GROUP BY _ebb_action, _ebb_reason ORDER BY _ebb_action, _ebb_reason

-- name: SQL_SAMPLE
SELECT {key#c} FROM {changes} c WHERE _ebb_action = 'deleted' ORDER BY {key|c.@} LIMIT 5

-- name: SQL_BEFORE
(SELECT {key}{old_columns}, _ebb_action = 'deleted' AS _ebb_gone FROM {changes} WHERE _ebb_was)

-- name: SQL_AFTER
(SELECT {columns}, _ebb_action = 'deleted' AS _ebb_gone FROM {changes} WHERE _ebb_stays)

-- name: SQL_LIVE
SELECT count(*) FROM {table} t WHERE {flag|NOT t.@||TRUE}

-- name: SQL_IS_LOST
_ebb_reason = 'listed' AND _ebb_was AND NOT _ebb_was_dead AND _ebb_list IN ({weighed})

-- name: SQL_LOST
(SELECT {key#c} AS key FROM {changes} c WHERE {lost})

-- name: SQL_REMOVED_KEYS
SELECT {key} FROM {changes} WHERE _ebb_was

-- name: SQL_REMOVE_WITH_NULLS
DELETE FROM {table} AS t WHERE EXISTS (SELECT 1 FROM {changes} c WHERE {key^c,t})

-- name: SQL_ADD
INSERT INTO {table} ({columns}, _ebb_first) SELECT {columns}, _ebb_first FROM {changes}
WHERE _ebb_stays

-- name: SQL_ENTRIES
SELECT CAST(NULL AS VARCHAR), {key#c}, _ebb_action, _ebb_reason, {now},
       CASE WHEN _ebb_reason = 'listed' THEN _ebb_list ELSE {cause} END,
       CAST(NULL AS BIGINT), CAST(NULL AS VARCHAR), CAST(NULL AS VARCHAR),
       CASE WHEN {implied} AND NOT _ebb_stays THEN _ebb_first END, {key_number|c.@||NULL}
FROM {changes} c WHERE _ebb_action <> 'kept out'

-- Without a key, rows are compared by value, and a change is a deletion and an insertion.

-- name: SQL_SURPLUS
SELECT *, {gone} AS _ebb_gone
FROM (SELECT {columns} FROM {more} a EXCEPT ALL SELECT {columns} FROM {fewer} b) d

-- name: SQL_REFILL
INSERT INTO {table} ({columns}) SELECT {columns} FROM {fresh}
