/* Trino's spelling of each function that it does not spell as DuckDB does, or to which it gives
 * another meaning. A value is never used inside a lambda, where Trino allows no aggregate. */
#include "engine/spelling.h"

#define MATCHES(value, pattern) "regexp_like(" value ", '\\A(?:' || " pattern " || ')\\z')"
#define TRIMMED "regexp_replace($1, '\\A\\s+|\\s+\\z')"
#define AS_DOUBLE "TRY_CAST(" TRIMMED " AS DOUBLE)"
#define AS_TIMESTAMP(text)                                                                         \
    "TRY_CAST(regexp_replace(replace(" text ", 'T', ' '), '(?<=\\.\\d{6})\\d+') AS TIMESTAMP)"
#define ZONED_PART(group) "coalesce(regexp_extract($1, " ZONED_SHAPE ", " #group "), '')"
#define WITHOUT_TRAILING_ZEROS(sql) "rtrim(rtrim(CAST(" sql " AS VARCHAR), '0'), '.')"
#define IN_ARRAY(value) "IF(" value " IS NULL, ARRAY[], ARRAY[" value "])"
#define MONTHS_APART                                                                               \
    "(year($1) - year($2)) * 12 + month($1) - month($2) + CASE WHEN day($1) = day($2) OR "         \
    "day($1) = day(last_day_of_month($1)) AND day($2) = day(last_day_of_month($2)) THEN 0e0 "      \
    "ELSE ((day($1) - day($2)) * 86400 + date_diff('second', date_trunc('day', $1), $1) - "        \
    "date_diff('second', date_trunc('day', $2), $2)) / 2678400e0 END"

/* clang-format off */
static const Spelling functions[] = {
    /* For dialect.c and functions.c */
    {"WITH", "transform(ARRAY[#1], #2 -> #3)[1]"},
    {"PACK", "ROW(#1)"},
    {"PACKED", "#2"},
    {"UNPACKED", "_ebb_arguments[#1]"},
    {"DOUBLE_TEXT",
     "CASE WHEN $1 = 0 OR abs($1) >= 1e-4 AND abs($1) < 1e16 THEN regexp_replace(CAST(CAST($1 AS "
     "DECIMAL(38,21)) AS VARCHAR), '(?<=\\d)0+\\z') ELSE regexp_replace(replace(replace(CAST($1 AS "
     "VARCHAR), '.0E', 'E'), 'Infinity', 'inf'), 'E(-?)(\\d+)', _ebb_e -> 'e' || "
     "IF(_ebb_e[1] = '', '+', '-') || lpad(_ebb_e[2], greatest(2, length(_ebb_e[2])), '0')) END"},
    {"TIMESTAMP_TEXT", WITHOUT_TRAILING_ZEROS("CAST($1 AS TIMESTAMP)")},
    /* Trino's own JSON would escape characters beyond the first 65,536. */
    {"JSON_STRING",
     "('\"' || regexp_replace($1, '([\"\\\\\\x00-\\x1f])', _ebb_c -> substr(json_format(CAST("
     "_ebb_c[1] AS JSON)), 2, length(json_format(CAST(_ebb_c[1] AS JSON))) - 2)) || '\"')"},
    {"JSON_ELEMENT", "json_extract_scalar($1, '$[#2]')"},
    {"HASH", "lower(to_hex(md5(to_utf8($1))))"},
    {"SET_HASH", "to_hex(checksum($1))"},
    {"REPEAT", "UNNEST(sequence(0, (#1 - 1) / 10000)) _ebb_lots (_ebb_lot) CROSS JOIN UNNEST("
               "sequence(1, least(#1 - _ebb_lot * 10000, 10000))) _ebb_copies (_ebb_copy)"},
    {"SEMI_JOIN", "(SELECT * FROM #1 _l WHERE EXISTS (SELECT 1 FROM #2 _r WHERE #3))"},
    {"ANTI_JOIN", "(SELECT * FROM #1 _l WHERE NOT EXISTS (SELECT 1 FROM #2 _r WHERE #3))"},
    /* Trino would join on IS NOT DISTINCT FROM by trying every pair of rows. */
    {"SAME_KEY", IN_ARRAY("#1") " = " IN_ARRAY("#2")},

    /* Nulls and comparison */
    {"COALESCE", "COALESCE($*, NULL)"},
    {"GREATEST", "array_max(filter(ARRAY[$*], _ebb_v -> _ebb_v IS NOT NULL))"},
    {"LEAST", "array_min(filter(ARRAY[$*], _ebb_v -> _ebb_v IS NOT NULL))"},

    /* Text */
    {"ASCII", "CASE WHEN $1 = '' THEN 0 ELSE codepoint(CAST(substr($1, 1, 1) AS VARCHAR(1))) END"},
    {"INITCAP", "array_join(transform(split(lower($1), ' '), _ebb_word -> "
                "upper(substr(_ebb_word, 1, 1)) || substr(_ebb_word, 2)), ' ')"},
    {"INSTR", "strpos($1, $2)"},
    {"LEFT", "substr($1, 1, $2)"},
    {"LPAD", "CASE WHEN $3 = '' THEN substr($1, 1, $2) ELSE lpad($1, greatest($2, 0), $3) END"},
    {"REGEXP_EXTRACT", "CASE WHEN $1 || $2 IS NOT NULL THEN "
                       "coalesce(regexp_extract($1, $2, CAST(#3 AS INTEGER)), '') END"},
    {"REGEXP_LIKE", "regexp_like($1, $2)"},
    {"REGEXP_REPLACE", "regexp_replace($1, $2, $3)"},
    {"REPLACE", "CASE WHEN $2 = '' THEN $1 || substr($3, 1, 0) ELSE replace($1, $2, $3) END"},
    {"RIGHT", "reverse(substr(reverse($1), 1, $2))"},
    {"RPAD", "CASE WHEN $3 = '' THEN substr($1, 1, $2) ELSE rpad($1, greatest($2, 0), $3) END"},
    {"SPLIT_PART", "CASE WHEN $1 || $2 IS NULL OR $3 IS NULL THEN NULL WHEN $3 = 0 THEN '' "
                   "ELSE coalesce(element_at(IF($2 = '', regexp_extract_all($1, '(?s).'), "
                   "split($1, $2)), $3), '') END"},
    {"SUBSTR", "CASE WHEN $3 <= 0 THEN substr($1, 1, 0 * $2) WHEN $2 = 0 THEN substr($1, 1, $3) "
               "WHEN $2 > 0 OR length($1) + $2 >= 0 THEN substr($1, $2, least($3, length($1))) "
               "ELSE substr($1, 1, length($1) + $2 + $3) END"},
    {"LIKE",
     "regexp_like($1, '(?s)\\A' || array_join(transform("
     "regexp_extract_all($2, '(?s)\\\\[%_\\\\\\[]|\\[\\^?[^\\]^][^\\]]*\\]|.'), _ebb_piece -> "
     "CASE WHEN _ebb_piece = '%' THEN '.*' WHEN _ebb_piece = '_' THEN '.' "
     "WHEN length(_ebb_piece) <= 2 THEN regexp_replace(substr(_ebb_piece, -1), "
     "'(?=[!-/:-@\\[-`{-~])', '\\\\') ELSE '[' || regexp_replace(substr(_ebb_piece, 2, "
     "length(_ebb_piece) - 2), '(?=[\\\\\\[&])', '\\\\') || ']' END), '') || '\\z')"},

    /* Numbers */
    {"LOG", "CASE WHEN $1 = 10 AND $2 > 0 THEN log10($2) WHEN $1 = 2 AND $2 > 0 THEN log2($2) "
            "WHEN $1 > 0 AND $2 > 0 THEN ln($2) / NULLIF(ln($1), 0) END"},
    {"MOD", "($1 % NULLIF($2, 0))"},
    {"DIVIDE_DOUBLE", "($1 / NULLIF($2, 0))"},
    {"DROP_FRACTION", "truncate($1)"},
    {"DIGITS", "CAST(replace(CAST($1 AS VARCHAR), '.', '') AS DECIMAL(38,0))"},
    {"FEW_DIGITS", "CAST($1 * #2 AS DECIMAL(38,0))"},
    {"DIVIDE_DIGITS", "CAST($1 * DECIMAL '#3' / NULLIF($2, 0) AS DECIMAL(38,0))"},
    {"FINITE", "CASE WHEN is_infinite($1) THEN fail(#2) ELSE $1 END"},

    /* Dates */
    {"ADD_MONTHS", "date_add('month', $2, $1)"},
    {"DATEDIFF", "date_diff('day', $2, $1)"},
    {"DATE_ADD", "date_add('day', CAST($2 AS BIGINT), $1)"},
    {"DATE_SUB", "date_add('day', - CAST($2 AS BIGINT), $1)"},
    {"DATE_FORMAT", "date_format(date_trunc('second', $1), #2)"},
    {"WRITE_NUMBER", "(#2 || lpad(CAST($1 AS VARCHAR), greatest(#3, IF($1 > 9, 2, 1)), '0'))"},
    {"DAYOFWEEK", "(day_of_week($1) % 7 + 1)"},
    {"DAYOFYEAR", "day_of_year($1)"},
    {"LAST_DAY", "last_day_of_month($1)"},
    {"MAKE_DATE", "CAST(CAST($1 AS VARCHAR) || '-' || CAST($2 AS VARCHAR) || '-' || "
                  "CAST($3 AS VARCHAR) AS DATE)"},
    {"MONTHS_BETWEEN",
     "CASE WHEN $3 THEN round(" MONTHS_APART ", 8) WHEN NOT $3 THEN " MONTHS_APART " END"},
    {"NEXT_DAY", "date_add('day', (13 - day_of_week($1) + (NULLIF(array_position(ARRAY["
                 "'MO', 'MON', 'MONDAY', 'TU', 'TUE', 'TUESDAY', 'WE', 'WED', 'WEDNESDAY', "
                 "'TH', 'THU', 'THURSDAY', 'FR', 'FRI', 'FRIDAY', 'SA', 'SAT', 'SATURDAY', "
                 "'SU', 'SUN', 'SUNDAY'], upper($2)), 0) + 2) / 3) % 7 + 1, $1)"},
    {"WEEKOFYEAR", "week($1)"},
    {"TIMESTAMP_ADD", "date_add('day', CAST($2 AS BIGINT), $1)"},
    {"ENGINE_CLOCK", "CAST(current_timestamp(6) AT TIME ZONE 'UTC' AS TIMESTAMP)"},

    /* Reading text, with NULL for what does not fit */
    {"READ_DOUBLE", "CASE WHEN " MATCHES("$1", NUMBER_SHAPE) " AND is_finite(" AS_DOUBLE ") "
                    "THEN " AS_DOUBLE " END"},
    {"READ_DECIMAL", "CASE WHEN " MATCHES("$1", NUMBER_SHAPE) " THEN TRY_CAST(" TRIMMED " AS #2) END"},
    {"READ_INTEGER",
     "CASE WHEN " MATCHES("$1", "'\\s*[+-]?\\d+(\\.\\d*)?\\s*'") " "
     "THEN TRY_CAST(split_part(" TRIMMED ", '.', 1) AS BIGINT) "
     "WHEN " MATCHES("$1", NUMBER_SHAPE) " THEN TRY_CAST(truncate(" AS_DOUBLE ") AS BIGINT) END"},
    {"READ_DATE", "CASE WHEN " MATCHES("$1", LOCAL_SHAPE) " OR " MATCHES("$1", ZONED_SHAPE) " "
                  "THEN TRY_CAST(regexp_extract($1, '" DAY_SHAPE "') AS DATE) END"},
    {"READ_TIMESTAMP",
     "CASE WHEN " MATCHES("$1", LOCAL_SHAPE) " THEN " AS_TIMESTAMP(TRIMMED) " "
     "WHEN " MATCHES("$1", ZONED_SHAPE) " THEN date_add('minute', "
     "- CAST(" ZONED_PART(2) " || '1' AS INTEGER) * (CAST('0' || " ZONED_PART(3) " AS INTEGER) * 60 "
     "+ CAST('0' || " ZONED_PART(4) " AS INTEGER)), " AS_TIMESTAMP(ZONED_PART(1)) ") END"},
    {"PARSE_TIME", "transform(ARRAY[IF(" MATCHES("$1", "#3") ", " TRIMMED ")], "
                   "_ebb_text -> CAST(TRY(date_parse(_ebb_text, #2)) AS TIMESTAMP))[1]"},
    {"THIS_CENTURY", "CASE WHEN year($1) < 2000 THEN date_add('year', 100, $1) ELSE $1 END"},
    {"IF_FEW_DECIMALS", "CASE WHEN NOT regexp_like($1, '\\.\\d{#2}\\d*[1-9]') AND (NOT "
                        "regexp_like($1, '[eE]') OR " AS_DOUBLE " = round(" AS_DOUBLE ", #2)) THEN $1 END"},
    {"OR_FAIL", "COALESCE(#1, CASE WHEN #2 IS NOT NULL "
                "THEN fail(#3 || substr(CAST(#2 AS VARCHAR), 1, 60) || #4) END)"},

    /* Aggregates and windows. In a window, only the OVER clause can order the rows. */
    {"FIRST", "element_at(array_agg(#1 ORDER BY #2), 1)"},
    {"LAST", "element_at(array_agg(#1 ORDER BY #2), -1)"},
    {"FIRST_KNOWN", "element_at(array_agg(#1 ORDER BY #2) FILTER (WHERE #1 IS NOT NULL), 1)"},
    {"LAST_KNOWN", "element_at(array_agg(#1 ORDER BY #2) FILTER (WHERE #1 IS NOT NULL), -1)"},
    {"FIRST_IN_FRAME", "first_value(#1)#3"},
    {"LAST_IN_FRAME", "last_value(#1)#3"},
    {"SHIFT", "#1(#2, #3, #4)#5"},
};

/* Its patterns have no zones, and no fractions of a second that survive. */
static const Spelling date_fields[] = {
    {"yyyy", "%Y"}, {"y", "%Y"},  {"yy", "%y"},  {"M", "%c"},  {"MM", "%m"},  {"MMM", "%b"},
    {"MMMM", "%M"}, {"d", "%e"},  {"dd", "%d"},  {"DDD", "%j"}, {"E", "%a"},  {"EE", "%a"},
    {"EEE", "%a"},  {"EEEE", "%W"}, {"H", "%k"}, {"HH", "%H"}, {"h", "%l"},   {"hh", "%h"},
    {"a", "%p"},    {"mm", "%i"}, {"ss", "%s"},
};
/* clang-format on */

const Dialect TRINO_DIALECT = {.functions = {functions, COUNT_OF(functions)},
                               .date_fields = {date_fields, COUNT_OF(date_fields)},
                               .print_type = "VARBINARY",
                               .digest_type = "BIGINT",
                               .label_type = "VARCHAR",
                               .key_type = "VARCHAR"};
