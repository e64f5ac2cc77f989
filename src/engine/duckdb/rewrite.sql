-- name: SQL_BLOCK_SIZE
SELECT block_size FROM pragma_database_size() WHERE database_name = 'warehouse'

-- name: SQL_COPY_DEFINITIONS
SET preserve_insertion_order = true;
COPY FROM DATABASE {current} TO _ebb_new (SCHEMA)

-- DuckDB would copy the rows too, but in an order that breaks foreign keys. A table's number is
-- higher than those of the tables that it refers to. Only its definition tells a generated column.

-- name: SQL_ROW_COPIES
WITH stored AS (
    SELECT t.table_oid, c.column_index, '"' || replace(c.column_name, '"', '""') || '"' AS name,
           printf('"%s"."%s"', replace(t.schema_name, '"', '""'), replace(t.table_name, '"', '""')) AS place
    FROM duckdb_tables() t JOIN duckdb_columns() c USING (table_oid, database_oid)
    WHERE t.database_name = '{current}'
      AND NOT list_bool_or(list_transform(
          [name, ', ' || c.column_name, '(' || c.column_name],
          lambda spelled: contains(t.sql, spelled || ' ' || c.data_type || ' GENERATED ALWAYS AS'))))
SELECT printf('INSERT INTO _ebb_new.%s BY NAME SELECT %s FROM {current}.%s', place,
              string_agg(name, ', ' ORDER BY column_index), place)
FROM stored GROUP BY table_oid, place ORDER BY table_oid

-- name: SQL_FINISH
CHECKPOINT _ebb_new;
CHECKPOINT warehouse;
USE memory
