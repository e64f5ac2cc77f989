-- A stored row is open to replacement if it is live, and has claimed no record. Where the digests
-- agree, a second hash of the values settles that they are the same: together they have 96 bits.

-- name: SQL_STORED
SELECT {key|t.@}, {lud|t.@ AS _ebb_version,} t._ebb_row, t._ebb_first, t._ebb_digest,
       {hash_of_values} AS _ebb_hash, NOT t._ebb_dead AND {picked} AS _ebb_open
FROM {rows} t

-- name: SQL_PAIRED
SELECT {key|t.@}, t._ebb_print, t._ebb_file, t._ebb_line, h._ebb_row, h._ebb_first,
       h._ebb_hash IS DISTINCT FROM {hash_of_values}
           OR coalesce(t._ebb_digest <> h._ebb_digest, FALSE) AS _ebb_differs,
       CASE WHEN {sift} THEN NOT t._ebb_directive AND CASE
           WHEN h._ebb_row IS NULL THEN {takes_new}
           ELSE h._ebb_open AND h._ebb_digest IS NOT NULL
                {lud|AND (h._ebb_version IS NULL OR coalesce(t.@ >= h._ebb_version, FALSE))} END
       END AS _ebb_fits
FROM {parsed} t LEFT JOIN {stored} h ON {key=t,h}

-- name: SQL_IS_PLAIN
CASE WHEN _ebb_fits AND ({takes_changed} OR NOT _ebb_differs) THEN NOT {suspect} ELSE FALSE END

-- name: SQL_COUNTS
SELECT count(*), count(_ebb_row) FROM {plain} p

-- All that {outcome} needs of {changes}. The values come from the records, as they are written.

-- name: SQL_AS_CHANGES
SELECT {key}, _ebb_file, _ebb_line, _ebb_row, _ebb_first,
       CASE WHEN _ebb_row IS NULL THEN 'none' ELSE 'live' END AS _ebb_was,
       CASE WHEN _ebb_row IS NULL THEN 'new' WHEN _ebb_differs THEN 'changed' ELSE 'same' END
           AS _ebb_verdict,
       TRUE AS _ebb_stale, CAST(NULL AS TIMESTAMP) AS _ebb_deleted_at {unused|, CAST(NULL AS VARCHAR) AS @| }
FROM {plain} p

-- name: SQL_OTHER_RECORDS
SELECT _ebb_print FROM {paired} t WHERE NOT {is_plain}

-- name: SQL_STILL_UNSEEN
SELECT * FROM {unseen} t WHERE NOT {picked}
