-- {outcome} has a row for each key that something happens to:
--
--   _ebb_action, _ebb_why   its journal entry, if it has one
--   _ebb_dead               whether it ends deleted; _ebb_reason and _ebb_at then say why and when
--   _ebb_remove             the stored row goes, for good or to be replaced
--   _ebb_write              its row in {changes} is stored
--   _ebb_mark               the stored row stays, with a new flag or reason
--   _ebb_kept_out           it was delivered, and evidence keeps it from coming in or back
--   _ebb_loaded             a first load has put it into the table, and counted it as inserted

-- name: SQL_FACTS
SELECT {key|coalesce(c.@, d.@) AS @},
       coalesce(c._ebb_row, d._ebb_row) AS _ebb_row, coalesce(c._ebb_was, d._ebb_was) AS _ebb_was,
       coalesce(c._ebb_first, d._ebb_first) AS _ebb_first,
       coalesce(d._ebb_system, c._ebb_system) AS _ebb_system,
       d._ebb_was IS NOT NULL AS _ebb_doomed,
       d._ebb_was IS NOT NULL OR (c._ebb_was = 'dead' AND c._ebb_back IS NULL) AS _ebb_dead,
       coalesce(c._ebb_reason, d._ebb_reason) AS _ebb_old_reason,
       CASE WHEN c._ebb_back = 'manual' THEN c._ebb_reason
            ELSE coalesce(d._ebb_evidence, c._ebb_reason) END AS _ebb_reason,
       coalesce(d._ebb_at, c._ebb_deleted_at) AS _ebb_at,
       c._ebb_verdict, c._ebb_stale, c._ebb_back, c._ebb_file, d._ebb_cause,
       CASE WHEN d._ebb_was IS NULL THEN c._ebb_line ELSE d._ebb_line END AS _ebb_line,
       CASE WHEN d._ebb_was IS NULL THEN c._ebb_parent_table ELSE d._ebb_parent_table END
           AS _ebb_parent_table,
       CASE WHEN d._ebb_was IS NULL THEN c._ebb_parent_key ELSE d._ebb_parent_key END
           AS _ebb_parent_key
FROM {changes} c FULL JOIN {doomed} d ON {key=c,d}

-- The same when one side is empty, and much quicker to plan.

-- name: SQL_FACTS_WITHOUT_EVIDENCE
SELECT {key}, _ebb_row, _ebb_was, _ebb_first, _ebb_system, FALSE AS _ebb_doomed,
       _ebb_was = 'dead' AND _ebb_back IS NULL AS _ebb_dead, _ebb_reason AS _ebb_old_reason, _ebb_reason,
       _ebb_deleted_at AS _ebb_at, _ebb_verdict, _ebb_stale, _ebb_back, _ebb_file,
       CAST(NULL AS VARCHAR) AS _ebb_cause, _ebb_line, _ebb_parent_table, _ebb_parent_key
FROM {changes} c

-- name: SQL_FACTS_WITHOUT_CHANGES
SELECT {key}, _ebb_row, _ebb_was, _ebb_first, _ebb_system, TRUE AS _ebb_doomed, TRUE AS _ebb_dead,
       d._ebb_reason AS _ebb_old_reason, _ebb_evidence AS _ebb_reason, _ebb_at,
       CAST(NULL AS VARCHAR) AS _ebb_verdict, FALSE AS _ebb_stale, CAST(NULL AS VARCHAR) AS _ebb_back,
       CAST(NULL AS INTEGER) AS _ebb_file, _ebb_cause, _ebb_line, _ebb_parent_table, _ebb_parent_key
FROM {doomed} d

-- name: SQL_ACTIONS
SELECT f.*,
       CASE WHEN _ebb_doomed AND _ebb_was = 'live' THEN 'deleted'
            WHEN _ebb_doomed AND _ebb_was = 'none'
                THEN CASE WHEN {soft} AND (_ebb_row IS NOT NULL OR _ebb_verdict IS NOT NULL)
                          THEN 'deleted' END
            WHEN _ebb_was = 'none' THEN 'inserted'
            WHEN _ebb_was = 'dead' AND NOT _ebb_dead THEN 'restored'
            WHEN _ebb_verdict = 'changed' THEN 'updated' END AS _ebb_action,
       _ebb_verdict IS NOT NULL AND ({soft} OR NOT _ebb_doomed)
           AND (_ebb_verdict <> 'same' OR _ebb_stale OR (_ebb_was = 'dead' AND NOT _ebb_dead))
           AS _ebb_write
FROM {facts} f

-- name: SQL_OUTCOME
SELECT * FROM (
    SELECT {key}, _ebb_row, _ebb_was, _ebb_first, _ebb_system, _ebb_doomed, _ebb_dead, _ebb_reason, _ebb_at,
           _ebb_verdict, _ebb_file, _ebb_cause, _ebb_line, _ebb_parent_table, _ebb_parent_key,
           _ebb_action, _ebb_write,
           CASE _ebb_action WHEN 'deleted' THEN _ebb_reason WHEN 'restored' THEN _ebb_back END
               AS _ebb_why,
           _ebb_row IS NOT NULL AND (_ebb_write OR (_ebb_doomed AND NOT {soft})) AS _ebb_remove,
           {soft} AND _ebb_doomed AND _ebb_row IS NOT NULL AND NOT _ebb_write
               AND _ebb_reason IS DISTINCT FROM _ebb_old_reason AS _ebb_mark,
           _ebb_doomed AND _ebb_action IS DISTINCT FROM 'deleted'
               AND CASE WHEN _ebb_was = 'dead' THEN _ebb_back IS NOT DISTINCT FROM 'returned'
                        ELSE _ebb_row IS NOT NULL OR _ebb_verdict IS NOT NULL END AS _ebb_kept_out,
           _ebb_was = 'none' AND _ebb_row IS NOT NULL AS _ebb_loaded
    FROM {actions} a) o
WHERE _ebb_action IS NOT NULL OR _ebb_write OR _ebb_remove OR _ebb_mark OR _ebb_kept_out

-- name: SQL_KEPT_OUT
SELECT {key#o} AS key, 'kept out' AS verdict, _ebb_reason AS reason, _ebb_reason AS evidence,
       coalesce(_ebb_cause, _ebb_parent_table || ' ' || _ebb_parent_key) AS cause
FROM {outcome} o WHERE _ebb_kept_out
