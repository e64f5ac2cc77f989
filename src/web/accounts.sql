-- name: SQL_ACCOUNTS
SELECT u.name, u.agency, u.source, u.rights,
       max(CASE WHEN c.kind = 'password' THEN c.hash END),
       max(CASE WHEN c.kind = 'token' THEN c.hash END)
FROM ebb.users u JOIN ebb.credentials c ON c.user_name = u.name
GROUP BY u.name, u.agency, u.source, u.rights

-- name: SQL_ERASURES
SELECT source, max(run) FROM ebb.runs WHERE command = 'erase' GROUP BY source
