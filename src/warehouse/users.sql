-- name: SQL_FIND
SELECT name, agency, source, rights FROM ebb.users WHERE lower(name) = lower({name})
