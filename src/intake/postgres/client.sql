-- With row_security off, a policy that would hide rows fails the statement instead.

-- name: SQL_SETTINGS
SET standard_conforming_strings = on;
SET DateStyle = 'ISO, YMD';
SET IntervalStyle = iso_8601;
SET TimeZone = 'UTC';
SET extra_float_digits = 3;
SET bytea_output = hex;
SET row_security = off;
SET lock_timeout = {milliseconds}
