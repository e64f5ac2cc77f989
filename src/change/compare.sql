-- name: SQL_CHANGES
SELECT {columns|t.@}, t._ebb_print, t._ebb_digest, t._ebb_system, t._ebb_file, t._ebb_line,
       h._ebb_row, coalesce(h._ebb_was, 'none') AS _ebb_was, h._ebb_first, h._ebb_reason,
       h._ebb_deleted_at,
       CASE WHEN h._ebb_row IS NULL THEN 'new'
            WHEN t._ebb_print = h._ebb_print THEN 'same'
            WHEN t._ebb_digest <> h._ebb_digest {version|OR t.@ IS DISTINCT FROM h.@} THEN 'changed'
            ELSE 'doubtful' END AS _ebb_verdict,
       (t._ebb_print IS DISTINCT FROM h._ebb_print OR NOT {system~t,h}) AS _ebb_stale,
       CASE WHEN h._ebb_dead AND {system|t._ebb_offered||TRUE} THEN 'returned' END AS _ebb_back,
       CAST(NULL AS VARCHAR) AS _ebb_parent_table, CAST(NULL AS VARCHAR) AS _ebb_parent_key
FROM {offers} t LEFT JOIN (SELECT * FROM {met} m WHERE _ebb_row IS NOT NULL) h ON {key=t,h}

-- The delivered digest knows nothing of the values that are kept.

-- name: SQL_KEEP_LACKED
MERGE INTO {changes} c
USING (SELECT d._ebb_row {lacked|, t.@| } FROM {changes} d JOIN {table} t ON {row} = d._ebb_row) s
ON c._ebb_row = s._ebb_row
WHEN MATCHED THEN UPDATE SET {lacked|@ = s.@,| } _ebb_digest = NULL,
    _ebb_verdict = CASE WHEN c._ebb_verdict = 'same' THEN 'same' ELSE 'doubtful' END

-- name: SQL_SETTLE
MERGE INTO {changes} c
USING (SELECT d._ebb_row, {compared~d,t} AS _ebb_same {incidental|, t.@| }
       FROM {changes} d JOIN {table} t ON {row} = d._ebb_row
       WHERE d._ebb_verdict = 'doubtful') s
ON c._ebb_row = s._ebb_row
WHEN MATCHED THEN UPDATE SET {incidental|@ = CASE WHEN s._ebb_same THEN s.@ ELSE c.@ END,| }
    _ebb_verdict = CASE WHEN s._ebb_same THEN 'same' ELSE 'changed' END
