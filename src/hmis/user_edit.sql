-- name: SQL_ADD
INSERT INTO ebb.users (name, agency, source, rights) VALUES ({name}, {agency}, {source}, {rights})

-- name: SQL_CHANGE
UPDATE ebb.users SET agency = {agency}, source = {source}, rights = {rights} WHERE name = {name}

-- name: SQL_REMOVE
DELETE FROM ebb.credentials WHERE user_name = {name};
DELETE FROM ebb.users WHERE name = {name}

-- name: SQL_OWNERS
SELECT owner FROM ebb.scripts
