-- A record has the table's columns, under names that no stored column has, and a fingerprint.

-- name: SQL_RECORDS
SELECT {numbered}, {print} AS _ebb_record FROM {source} t

-- One pass over the source and the stored fingerprints leaves the records that no row has, and the
-- rows that no record has. A row that is unclaimed whatever comes seeks no record.

-- name: SQL_UNMATCHED
SELECT r.*, h.*
FROM {records} r
FULL JOIN (SELECT t.*, TRUE AS _ebb_held, CASE WHEN NOT {if_claimed} THEN t._ebb_print END AS _ebb_sought
           FROM {claimants} t WHERE {if_not_claimed}) h
  ON r._ebb_record = h._ebb_sought
WHERE r._ebb_record IS NULL OR h._ebb_held IS NULL

-- name: SQL_COUNT_UNMATCHED
SELECT count(_ebb_record), count(_ebb_held) FROM {unmatched} u

-- name: SQL_RECALLED
SELECT * FROM {records} r WHERE _ebb_record IN {prints}

-- name: SQL_ROWS
SELECT {wanted}, _ebb_record AS _ebb_print, {digest} AS _ebb_digest, 0 AS _ebb_feed, 0 AS _ebb_file,
       {line} AS _ebb_line
FROM (SELECT {values}, _ebb_record FROM {pending} p) t

-- A value fits a type if it comes back from it unchanged.

-- name: SQL_CHANGED_BY_CAST
TRY_CAST(TRY_CAST({value} AS {type}) AS {own_type}) IS DISTINCT FROM {value}

-- name: SQL_MISFIT
SELECT {value} FROM {pending} p WHERE {misfit} LIMIT 1
