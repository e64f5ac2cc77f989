-- name: SQL_SCHEMA
CREATE SCHEMA IF NOT EXISTS {schema}

-- name: SQL_VIEW
CREATE OR REPLACE VIEW {table} AS {query}

-- name: SQL_CREATE
CREATE TABLE {table} AS
SELECT d.*, CAST({first} AS BIGINT) AS _ebb_first FROM ({query}) d WHERE {list} IS NULL

-- name: SQL_PUBLISH
CREATE OR REPLACE VIEW main.{name} AS SELECT {shown} FROM {table}

-- name: SQL_UNPUBLISH
DROP VIEW IF EXISTS main.{name}
