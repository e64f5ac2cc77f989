-- name: SQL_CREATE
CREATE TABLE {table} (
    {definitions}, _ebb_print {print_type}, _ebb_digest {digest_type}, _ebb_first BIGINT
    {flag|, _ebb_reason VARCHAR, _ebb_deleted_at TIMESTAMP} {system|, @ VARCHAR})

-- name: SQL_CREATE_SHADOW
CREATE TABLE {shadow} (
    {definitions}, _ebb_print {print_type}, _ebb_digest {digest_type}, _ebb_system VARCHAR)

-- name: SQL_CREATE_HISTORY
CREATE SCHEMA IF NOT EXISTS history;
CREATE TABLE {history} ({definitions}, valid_from TIMESTAMP, valid_to TIMESTAMP)

-- name: SQL_DROP
DROP TABLE IF EXISTS {table};
DROP TABLE IF EXISTS ebb.shadow_{table_id};
DROP TABLE IF EXISTS ebb.passed_over_{table_id};
DROP TABLE IF EXISTS ebb.former_{table_id};
DELETE FROM ebb.directives WHERE table_id = {table_id};
DELETE FROM ebb.graves WHERE table_id = {table_id};
DELETE FROM ebb.verdicts WHERE table_id = {table_id};
DELETE FROM ebb.filtered WHERE table_id = {table_id}
