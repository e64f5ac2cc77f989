-- Each directive `t` is set beside the stored row `h`, the delivery's accepted live row `c`, and what
-- is remembered of the key, `d`. It acts after `c` or before it, by time, or by line if either has
-- none. Only one that acts last can delete.

-- name: SQL_FACTS
SELECT {carried|CASE WHEN c._ebb_was IS NOT NULL THEN c.@
                     WHEN h._ebb_was IS NOT NULL THEN h.@ ELSE t.@ END AS @},
       h._ebb_row, coalesce(h._ebb_was, 'none') AS _ebb_was, h._ebb_first, t._ebb_system,
       h._ebb_reason, h._ebb_deleted_at, t._ebb_time, t._ebb_file, t._ebb_line,
       {frozen} AS _ebb_frozen, {bar} AS _ebb_bar, {superseded} AS _ebb_superseded,
       {fault|t.@ IS NULL||TRUE} AS _ebb_sound,
       (c._ebb_was IS NOT NULL OR h._ebb_was IS NOT NULL) AS _ebb_exists,
       coalesce(c._ebb_was <> 'dead' OR c._ebb_back IS NOT NULL, FALSE)
           OR coalesce(h._ebb_was = 'live', FALSE) AS _ebb_standing,
       coalesce(d._ebb_was_stored, FALSE) AS _ebb_was_stored,
       c._ebb_was IS NULL OR coalesce({lud|t._ebb_time >= c.@||NULL},
           t._ebb_file > c._ebb_file OR (t._ebb_file = c._ebb_file AND t._ebb_line > c._ebb_line),
           TRUE) AS _ebb_last,
       coalesce({lud|t._ebb_time < CASE WHEN c._ebb_was IS NULL THEN h.@ ELSE c.@ END||NULL}, FALSE)
           OR coalesce(d._ebb_restored_at IS NOT NULL
                       AND (t._ebb_time <= d._ebb_deleted_as_of OR {before_restore}),
                       FALSE) AS _ebb_too_old,
       coalesce({lud|t._ebb_time < h.@||NULL}, FALSE) AS _ebb_older_than_stored,
       coalesce({lud|t.@ < CASE WHEN c._ebb_was IS NULL THEN h.@ ELSE c.@ END||NULL}, FALSE)
           AS _ebb_fields_old,
       coalesce({lud|t.@ > c.@||NULL}, FALSE) AS _ebb_fields_newer
FROM {directives} t
LEFT JOIN (SELECT * FROM {met} m WHERE _ebb_row IS NOT NULL) h ON {key=h,t}
LEFT JOIN {changes} c ON {key=c,t}
LEFT JOIN {remembered} d ON d._ebb_key = {key#t}
{join_bars}

-- Protection and rights go by the stored row, whatever the delivery would make of it.

-- name: SQL_JOIN_BARS
JOIN (SELECT _ebb_file, _ebb_line, {bar} AS _ebb_bar
      FROM (SELECT {carried|CASE WHEN h._ebb_was IS NOT NULL THEN h.@
                                 WHEN c._ebb_was IS NOT NULL THEN c.@ ELSE t.@ END AS @},
                   t._ebb_file, t._ebb_line
            FROM {directives} t
            LEFT JOIN (SELECT * FROM {met} m WHERE _ebb_row IS NOT NULL) h ON {key=h,t}
            LEFT JOIN {changes} c ON {key=c,t}) t) b
  ON b._ebb_file = t._ebb_file AND b._ebb_line = t._ebb_line

-- name: SQL_SUPERSEDED
coalesce({lud|t.@ > CASE WHEN c._ebb_was IS NULL THEN h.@ ELSE c.@ END OR} t._ebb_time <= d._ebb_superseded_as_of,
         FALSE)

-- 'void' is a directive with nothing to do and nothing to tell.

-- name: SQL_RULINGS
SELECT f.*,
       CASE WHEN _ebb_frozen THEN 'frozen'
            WHEN NOT _ebb_last AND _ebb_time IS NULL THEN 'void'
            WHEN _ebb_row IS NULL AND NOT (_ebb_last AND _ebb_exists)
                THEN CASE WHEN _ebb_was_stored THEN 'void' ELSE 'unmatched' END
            WHEN NOT _ebb_last
                THEN CASE WHEN _ebb_was = 'live' AND _ebb_older_than_stored THEN 'outdated'
                          ELSE 'void' END
            WHEN _ebb_bar IS NOT NULL THEN CASE WHEN _ebb_standing THEN _ebb_bar ELSE 'void' END
            WHEN _ebb_superseded AND _ebb_standing THEN 'superseded'
            WHEN _ebb_too_old THEN CASE WHEN _ebb_standing THEN 'outdated' ELSE 'void' END
            ELSE 'deleted' END AS _ebb_ruling,
       CASE WHEN NOT _ebb_exists THEN {confined_to} END AS _ebb_confined_to,
       _ebb_exists AND _ebb_sound AND NOT _ebb_frozen AND NOT _ebb_fields_old
           AND (_ebb_last OR _ebb_fields_newer) AS _ebb_patches
FROM {facts} f

-- name: SQL_IGNORED
SELECT _ebb_system AS system, {key#r} AS key,
       CASE WHEN _ebb_ruling = 'deleted' THEN 'outdated' ELSE _ebb_ruling END AS reason,
       _ebb_file, _ebb_line, CASE WHEN _ebb_ruling = 'denied' THEN {needed_right} END AS _ebb_note
FROM {rulings} r
WHERE _ebb_ruling IN ('unmatched', 'outdated', 'protected', 'denied', 'superseded')
   OR (_ebb_ruling = 'deleted' AND _ebb_standing AND _ebb_fields_old)

-- name: SQL_FROZEN
SELECT DISTINCT {key#r} AS key, 'spared' AS verdict, 'window' AS reason, 'directive' AS evidence,
       {delivery} AS cause
FROM {rulings} r WHERE _ebb_frozen AND _ebb_standing

-- The directives whose other fields count. A row that is about to be removed needs none.

-- name: SQL_PATCHING
SELECT t.* FROM {directives} t
JOIN {rulings} r ON r._ebb_file = t._ebb_file AND r._ebb_line = t._ebb_line
WHERE r._ebb_patches
      {flag| ||AND ({key|r.@}) NOT IN (SELECT {key} FROM {rulings} WHERE _ebb_ruling = 'deleted')}

-- The latest value that any of a key's directives has for each column.

-- name: SQL_PATCHES
SELECT {key} {compared|, max_by(@, CASE WHEN @ IS NOT NULL THEN _ebb_turn END) AS @| }
FROM (SELECT t.*, row_number() OVER (PARTITION BY {key|t.@}
          ORDER BY {lud|t.@ NULLS LAST,} t._ebb_time, t._ebb_file, t._ebb_line) AS _ebb_turn
      FROM {patching} t) t
GROUP BY {key}

-- name: SQL_PATCH
MERGE INTO {changes} c USING {patches} p ON {key=c,p}
WHEN MATCHED AND ({compared|coalesce(p.@, c.@) IS DISTINCT FROM c.@| OR |FALSE}) THEN UPDATE SET
    {compared|@ = coalesce(p.@, c.@),| } _ebb_print = NULL, _ebb_digest = NULL,
    _ebb_verdict = CASE WHEN c._ebb_verdict = 'new' THEN 'new' ELSE 'doubtful' END

-- An unmatched directive that is remembered is evidence too: against the children of its key. One
-- from a user whose rights end at one agency is not, since their agency is unknown.

-- name: SQL_EVIDENCE
SELECT {subject}, {effective} AS _ebb_at, f._ebb_name AS _ebb_cause, t._ebb_line,
       NULL AS _ebb_parent_table, NULL AS _ebb_parent_key
FROM (SELECT r.*, row_number() OVER (PARTITION BY {key}
                                     ORDER BY _ebb_time, _ebb_file, _ebb_line) AS _ebb_turn
      FROM {rulings} r
      WHERE _ebb_ruling = 'deleted'
         OR (_ebb_ruling = 'unmatched' AND _ebb_last AND _ebb_time IS NOT NULL
             AND _ebb_bar IS NULL AND _ebb_confined_to IS NULL)) t
JOIN {files} f ON f._ebb_file = t._ebb_file
WHERE _ebb_turn = 1

-- name: SQL_REMEMBER
MERGE INTO ebb.directives d
USING (SELECT {key#r} AS key, max(_ebb_time) AS latest, bool_or(_ebb_exists) AS was_stored,
              min(_ebb_confined_to) AS agency
       FROM {rulings} r
       WHERE _ebb_last AND _ebb_time IS NOT NULL AND NOT _ebb_frozen AND NOT _ebb_too_old
         AND _ebb_bar IS NULL AND _ebb_ruling <> 'superseded'
       GROUP BY {key}) n
ON d.table_id = {table_id} AND d.key = n.key {of_sender}
WHEN MATCHED AND (n.agency IS NULL OR n.agency = d.agency)
             AND (d.restored_at IS NOT NULL OR (n.was_stored AND NOT d.was_stored)
                  OR d.agency IS DISTINCT FROM n.agency
                  OR coalesce(TRY_CAST(d.deleted_as_of AS {time}) < n.latest, TRUE)) THEN UPDATE SET
    deleted_as_of = CASE WHEN TRY_CAST(d.deleted_as_of AS {time}) > n.latest
                              AND d.agency IS NOT DISTINCT FROM n.agency THEN d.deleted_as_of
                         ELSE {latest_text} END,
    restored_at = NULL, was_stored = d.was_stored OR n.was_stored, agency = n.agency
WHEN NOT MATCHED THEN INSERT (table_id, system, key, deleted_as_of, was_stored, agency)
    VALUES ({table_id}, {sender_name}, n.key, {latest_text}, n.was_stored, n.agency)

-- A version with the stored row's parents and listed values is kept out by the same evidence.

-- name: SQL_REMEMBER_OUTDATED
MERGE INTO ebb.directives d
USING (SELECT {key#s} AS key, CAST(max(s.{lud}) AS {time}) AS latest
       FROM {turned_away} s JOIN {outcome} o ON {key=s,o} JOIN {table} t ON {row} = o._ebb_row
       WHERE o._ebb_action = 'deleted' AND o._ebb_why IN ('listed', 'cascade') AND s.{lud} < t.{lud}
         AND NOT ({links~s,t} AND {listed_by~s,t})
       GROUP BY {key|s.@}) n
ON d.table_id = {table_id} AND d.key = n.key {of_sender}
WHEN MATCHED AND coalesce(TRY_CAST(d.deleted_as_of AS {time}) < n.latest, TRUE)
    THEN UPDATE SET deleted_as_of = {latest_text}
WHEN NOT MATCHED THEN INSERT (table_id, system, key, deleted_as_of, was_stored)
    VALUES ({table_id}, {sender_name}, n.key, {latest_text}, FALSE)

-- name: SQL_REMEMBER_SUPERSEDED
MERGE INTO ebb.directives d
USING (SELECT {key#r} AS key, CAST(max(_ebb_time) AS TIMESTAMP) AS latest FROM {rulings} r
       WHERE _ebb_ruling = 'superseded' GROUP BY {key}) n
ON d.table_id = {table_id} AND d.key = n.key {of_sender}
WHEN MATCHED AND coalesce(d.superseded_as_of < n.latest, TRUE) THEN UPDATE SET superseded_as_of = n.latest
WHEN NOT MATCHED THEN INSERT (table_id, system, key, was_stored, superseded_as_of)
    VALUES ({table_id}, {sender_name}, n.key, TRUE, n.latest)

-- name: SQL_REMEMBER_RESTORED
MERGE INTO ebb.directives d
USING (SELECT {key#o} AS key FROM {outcome} o WHERE _ebb_action = 'restored') n
ON d.table_id = {table_id} AND d.key = n.key {of_sender}
WHEN MATCHED THEN UPDATE SET restored_at = {now}
WHEN NOT MATCHED THEN INSERT (table_id, system, key, restored_at, was_stored)
    VALUES ({table_id}, {sender_name}, n.key, {now}, TRUE)
