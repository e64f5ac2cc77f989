-- name: SQL_RECORD
INSERT INTO ebb.runs
VALUES ({run}, {now}, {status}, {user_name}, {command}, {script}, {token}, {files}, {summary},
        {source}, {id})
