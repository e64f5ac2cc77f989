-- name: SQL_USERS
SELECT name, agency, source, translate(rights, '[]" ', '') AS rights FROM ebb.users ORDER BY name
