-- These run in PostgreSQL.

-- name: SQL_FIND
SELECT format('%I.%I', n.nspname, c.relname), c.relkind IN ('r', 'p', 'v')
FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
WHERE c.oid = {found} AND c.relkind IN ('r', 'p', 'v', 'm', 'f')

-- name: SQL_BY_SOURCE_NAME
coalesce(to_regclass(quote_ident({name})), to_regclass(quote_ident(lower({name}))))

-- A scan that joins another in its middle would give the rows in another order each time.

-- name: SQL_BEGIN
BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY;
SET LOCAL synchronize_seqscans = off;
SET LOCAL jit = off

-- Renaming an enum's label changes values without writing a row.

-- name: SQL_COLUMNS
SELECT a.attname, b.typname,
       concat_ws(' ', a.attnum, format_type(a.atttypid, a.atttypmod),
                 (SELECT array_agg(e.enumlabel ORDER BY e.oid) FROM pg_enum e
                  WHERE e.enumtypid IN (b.oid, b.typelem)))
FROM pg_attribute a JOIN pg_type d ON d.oid = a.atttypid
JOIN pg_type b ON b.oid = coalesce(nullif(d.typbasetype, 0), d.oid)
WHERE a.attrelid = CAST({relation_text} AS regclass) AND a.attnum > 0 AND NOT a.attisdropped
  AND has_column_privilege(a.attrelid, a.attnum, 'SELECT')
ORDER BY a.attnum

-- Restoring a backup or failing over may reuse transaction numbers, and both change the start time.

-- name: SQL_STANDING
SELECT CAST(EXISTS (SELECT 1 FROM {relation}) AS integer),
       txid_snapshot_xmin(txid_current_snapshot()),
       CASE WHEN relkind IN ('r', 'p') AND has_table_privilege(oid, 'SELECT')
                 AND NOT (relhassubclass AND EXISTS (SELECT 1 FROM pg_foreign_table))
            THEN concat_ws(' ', pg_postmaster_start_time(), current_database(), oid) END,
       CAST(relkind = 'r' AND NOT relhassubclass AS integer)
FROM pg_class WHERE oid = CAST({relation_text} AS regclass)

-- name: SQL_WRITTEN_SINCE
(age(t.xmin) BETWEEN 0 AND (SELECT age(CAST('{transaction}' AS xid))))

-- name: SQL_FETCH
COPY (SELECT {fields} FROM {relation} t WHERE {condition}) TO STDOUT (FORMAT csv{quoting})
