/* DuckDB's spelling of each function. The SQL depends on no setting, because it ends up in views
 * that any client may read. */
#include "engine/spelling.h"

#define ZONED_PART(group) "regexp_extract($1, " ZONED_SHAPE ", " #group ")"

static const Spelling functions[] = {
    /* For functions.c: #3 with the name #2 for the value #1, and several values as one */
    {"WITH", "list_transform([#1], lambda #2: #3)[1]"},
    {"PACK", "struct_pack(#1)"},
    {"PACKED", "a#1 := #2"},
    {"UNPACKED", "_ebb_arguments.a#1"},

    /* For dialect.c */
    {"DOUBLE_TEXT", "CAST($1 AS VARCHAR)"},
    {"TIMESTAMP_TEXT", "CAST($1 AS VARCHAR)"},
    {"JSON_STRING", "CAST(to_json($1) AS VARCHAR)"},
    {"JSON_ELEMENT", "json_extract_string($1, '$[#2]')"},
    {"HASH", "md5($1)"},
    {"SET_HASH", "CAST(bit_xor(md5_number($1)) AS VARCHAR)"},
    {"REPEAT", "unnest(range(CAST(#1 AS BIGINT))) _ebb_copies (_ebb_copy)"},
    {"SEMI_JOIN", "(SELECT _l.* FROM #1 _l SEMI JOIN #2 _r ON #3)"},
    {"ANTI_JOIN", "(SELECT _l.* FROM #1 _l ANTI JOIN #2 _r ON #3)"},
    {"SAME_KEY", "#1 IS NOT DISTINCT FROM #2"},

    /* Nulls and comparison */
    {"BETWEEN", "($1 >= $2 AND $1 <= $3)"}, /* DuckDB's own takes exponential time to nest */
    {"COALESCE", "COALESCE($*)"},
    {"GREATEST", "greatest($*)"},
    {"LEAST", "least($*)"},

    /* Text. DuckDB's trim would take other spaces too. */
    {"ASCII", "CAST(ascii($1) AS BIGINT)"},
    {"CHAR", "CASE WHEN $1 < 0 THEN '' ELSE chr(CAST($1 % 256 AS INTEGER)) END"},
    {"CONCAT_WS", "concat_ws($*)"},
    {"INITCAP", "array_to_string(list_transform(string_split(lower($1), ' '), "
                "lambda _ebb_word: upper(left(_ebb_word, 1)) || substr(_ebb_word, 2)), ' ')"},
    {"INSTR", "instr($1, $2)"},
    {"LEFT", "left($1, CASE WHEN $2 < 0 THEN 0 ELSE $2 END)"},
    {"LENGTH", "length($1)"},
    {"LOWER", "lower($1)"},
    {"LPAD", "CASE WHEN $3 = '' AND $2 > length($1) THEN $1 "
             "ELSE lpad($1, CAST($2 AS INTEGER), $3) END"},
    {"LTRIM", "ltrim($1, ' ')"},
    {"REGEXP_EXTRACT", "regexp_extract($1, $2, CAST(#3 AS INTEGER))"},
    {"REGEXP_LIKE", "regexp_matches($1, $2)"},
    {"REGEXP_REPLACE", "regexp_replace($1, $2, regexp_replace(regexp_replace($3, "
                       "'\\$(\\d)', '\\\\\\1', 'g'), '\\\\([^\\\\0-9])', '\\1', 'g'), 'g')"},
    {"REPLACE", "replace($1, $2, $3)"},
    {"REVERSE", "reverse($1)"},
    {"RIGHT", "right($1, CASE WHEN $2 < 0 THEN 0 ELSE $2 END)"},
    {"RPAD", "CASE WHEN $3 = '' AND $2 > length($1) THEN $1 "
             "ELSE rpad($1, CAST($2 AS INTEGER), $3) END"},
    {"RTRIM", "rtrim($1, ' ')"},
    {"SPLIT_PART", "CASE WHEN $1 || $2 || $3 IS NOT NULL THEN split_part($1, $2, $3) END"},
    {"SUBSTR", "CASE WHEN $3 <= 0 THEN left($1, 0 * $2) WHEN $2 = 0 THEN left($1, $3) "
               "WHEN $2 > 0 OR length($1) + $2 >= 0 THEN substr($1, $2, $3) "
               "WHEN length($1) + $2 + $3 < 0 THEN '' ELSE left($1, length($1) + $2 + $3) END"},
    {"TRANSLATE", "translate($1, $2, $3)"},
    {"TRIM", "trim($1, ' ')"},
    {"UPPER", "upper($1)"},

    /* LIKE with [...] and backslashes: each piece of the pattern becomes a regular expression. */
    {"LIKE",
     "regexp_full_match($1, '(?s)' || array_to_string(list_transform("
     "regexp_extract_all($2, '(?s)\\\\[%_\\\\\\[]|\\[\\^?[^\\]^][^\\]]*\\]|.'), lambda _ebb_piece: "
     "CASE WHEN _ebb_piece = '%' THEN '.*' WHEN _ebb_piece = '_' THEN '.' "
     "WHEN length(_ebb_piece) <= 2 THEN regexp_escape(right(_ebb_piece, 1)) "
     "ELSE '[' || regexp_replace(_ebb_piece[2:-2], '([\\\\\\[])', '\\\\\\1', 'g') || ']' END), "
     "''))"},

    /* Numbers. // and % give NULL for a zero divisor, except % of doubles. */
    {"ABS", "abs($1)"},
    {"ACOS", "CASE WHEN abs($1) <= 1 THEN acos($1) END"},
    {"ASIN", "CASE WHEN abs($1) <= 1 THEN asin($1) END"},
    {"ATAN", "atan($1)"},
    {"ATAN2", "atan2($1, $2)"},
    {"CEIL", "ceil($1)"},
    {"COS", "cos($1)"},
    {"EXP", "exp($1)"},
    {"FLOOR", "floor($1)"},
    {"LN", "CASE WHEN $1 > 0 THEN ln($1) END"},
    {"LOG", "CASE WHEN $1 = 10 AND $2 > 0 THEN log10($2) WHEN $1 = 2 AND $2 > 0 THEN log2($2) "
            "WHEN $1 > 0 AND $2 > 0 THEN ln($2) // ln($1) END"},
    {"LOG10", "CASE WHEN $1 > 0 THEN log10($1) END"},
    {"MOD", "($1 % $2)"},
    {"MOD_DOUBLE", "CASE WHEN $2 <> 0 THEN $1 % $2 END"},
    {"POWER", "CASE WHEN $1 > 0 OR $1 = 0 AND $2 >= 0 OR $1 < 0 AND $2 = floor($2) "
              "THEN pow($1, $2) END"},
    {"ROUND", "round($1, #2)"},
    /* To a multiple of 1 / #2, as the double is written: 1.005 goes up, though its binary value is
     * less. So it is compared with the double nearest to the tie. Adding 0 turns -0.0 into 0.0. */
    {"ROUND_DOUBLE", "CASE WHEN abs($1) * #2 < 4e15 THEN sign($1) * (floor(abs($1) * #2) + "
                     "CAST(abs($1) >= (floor(abs($1) * #2) + 0.5) / #2 AS INTEGER)) / #2 + 0 "
                     "ELSE $1 END"},
    {"SIGN", "CAST(sign($1) AS BIGINT)"},
    {"SIN", "sin($1)"},
    {"SQRT", "CASE WHEN $1 >= 0 THEN sqrt($1) END"},
    {"TAN", "tan($1)"},
    {"DIVIDE_DOUBLE", "($1 // $2)"},
    {"DROP_FRACTION", "trunc($1)"},
    /* A decimal's digits without the point, as the widest integer. */
    {"DIGITS", "CAST(replace(CAST($1 AS VARCHAR), '.', '') AS HUGEINT)"},
    /* The same, faster, where the number times #2, a power of ten, has at most 18 digits. */
    {"FEW_DIGITS", "CAST(CAST($1 * #2 AS BIGINT) AS HUGEINT)"},
    /* $1 * #3 / $2 of such integers, rounded half up, as a decimal. */
    {"DIVIDE_DIGITS", "CAST(($1 * CAST('#3' AS HUGEINT) * 2 + sign($1) * abs($2)) // ($2 * 2) "
                      "AS DECIMAL(38,0))"},
    {"FINITE", "CASE WHEN isinf($1) THEN error(#2) ELSE $1 END"},

    /* Dates */
    {"ADD_MONTHS", "CAST($1 + to_months(CAST($2 AS INTEGER)) AS DATE)"},
    {"DATEDIFF", "($1 - $2)"},
    {"DATE_ADD", "($1 + CAST($2 AS INTEGER))"},
    {"DATE_SUB", "($1 - CAST($2 AS INTEGER))"},
    {"DATE_FORMAT", "strftime($1, #2)"},
    /* The text #2, and then a number with at least #3 digits. */
    {"WRITE_NUMBER", "(#2 || printf('%0#3d', $1))"},
    {"DATE_TRUNC", "CAST(date_trunc('#1', $2) AS TIMESTAMP)"},
    {"DAY", "day($1)"},
    {"DAYOFWEEK", "(dayofweek($1) + 1)"},
    {"DAYOFYEAR", "dayofyear($1)"},
    {"HOUR", "hour($1)"},
    {"LAST_DAY", "last_day($1)"},
    {"MAKE_DATE", "make_date($1, $2, $3)"},
    {"MINUTE", "minute($1)"},
    {"MONTH", "month($1)"},
    {"MONTHS_BETWEEN",
     "round(CAST((year($1) - year($2)) * 12 + month($1) - month($2) AS DOUBLE) + "
     "CASE WHEN day($1) = day($2) OR day($1) = day(last_day($1)) AND day($2) = day(last_day($2)) "
     "THEN 0 ELSE ((day($1) - day($2)) * 86400 + "
     "date_diff('second', date_trunc('day', $1), $1) - "
     "date_diff('second', date_trunc('day', $2), $2)) / 2678400 END, "
     "CASE WHEN $3 THEN 8 WHEN NOT $3 THEN 308 END)"},
    {"NEXT_DAY", "($1 + CAST((13 - isodow($1) + (list_position(["
                 "'MO', 'MON', 'MONDAY', 'TU', 'TUE', 'TUESDAY', 'WE', 'WED', 'WEDNESDAY', "
                 "'TH', 'THU', 'THURSDAY', 'FR', 'FRI', 'FRIDAY', 'SA', 'SAT', 'SATURDAY', "
                 "'SU', 'SUN', 'SUNDAY'], upper($2)) + 2) // 3) % 7 + 1 AS INTEGER))"},
    {"QUARTER", "quarter($1)"},
    {"SECOND", "second($1)"},
    {"WEEKOFYEAR", "weekofyear($1)"},
    {"YEAR", "year($1)"},
    {"TIMESTAMP_ADD", "($1 + to_days(CAST($2 AS INTEGER)))"},
    {"ENGINE_CLOCK", "make_timestamp(epoch_us(now()))"},

    /* Reading text, with NULL for what does not fit. A bare cast would also take 0x1F, 1_000, nan
     * and epoch, would drop a zone's offset, and would round 9e-9 up to 0.01. */
    {"READ_BOOLEAN", "CASE WHEN lower(trim($1)) IN ('true', 't', 'yes', 'y', '1') THEN TRUE "
                     "WHEN lower(trim($1)) IN ('false', 'f', 'no', 'n', '0') THEN FALSE END"},
    {"READ_DOUBLE", "CASE WHEN regexp_full_match($1, " NUMBER_SHAPE ") "
                    "AND isfinite(TRY_CAST($1 AS DOUBLE)) THEN TRY_CAST($1 AS DOUBLE) END"},
    /* #2 is the type, and #3 its scale. */
    {"READ_DECIMAL", "CASE WHEN NOT regexp_full_match($1, " NUMBER_SHAPE ") THEN NULL "
                     "WHEN contains($1, '-') AND abs(TRY_CAST($1 AS DOUBLE)) < 0.4e-#3 "
                     "THEN CAST(0 AS #2) ELSE TRY_CAST($1 AS #2) END"},
    {"READ_INTEGER",
     "CASE WHEN regexp_full_match($1, '\\s*[+-]?\\d+(\\.\\d*)?\\s*') "
     "THEN TRY_CAST(split_part($1, '.', 1) AS BIGINT) WHEN regexp_full_match($1, " NUMBER_SHAPE
     ") THEN TRY_CAST(trunc(TRY_CAST($1 AS DOUBLE)) AS BIGINT) END"},
    {"READ_DATE", "CASE WHEN regexp_full_match($1, " LOCAL_SHAPE ") "
                  "OR regexp_full_match($1, " ZONED_SHAPE ") "
                  "THEN TRY_CAST(regexp_extract($1, '" DAY_SHAPE "') AS DATE) END"},
    /* clang-format off */
    {"READ_TIMESTAMP",
     "CASE WHEN regexp_full_match($1, " LOCAL_SHAPE ") THEN TRY_CAST(trim($1) AS TIMESTAMP) "
     "WHEN regexp_full_match($1, " ZONED_SHAPE ") THEN TRY_CAST(" ZONED_PART(1) " AS TIMESTAMP) - "
     "to_minutes(CAST(" ZONED_PART(2) " || '1' AS INTEGER) * "
     "(CAST('0' || " ZONED_PART(3) " AS INTEGER) * 60 + CAST('0' || " ZONED_PART(4) " AS INTEGER)))"
     " END"},
    /* clang-format on */
    /* #2 is a pattern, and #3 a regular expression that the text must match too. */
    {"PARSE_TIME", "CASE WHEN regexp_full_match($1, #3) THEN try_strptime($1, #2) END"},
    {"PARSE_ZONED_TIME", "CASE WHEN regexp_full_match($1, #3) THEN make_timestamp(epoch_us("
                         "try_strptime(regexp_replace($1, '(\\d ?)Z', '\\1+00'), #2))) END"},
    {"THIS_CENTURY", "CASE WHEN year($1) < 2000 THEN $1 + INTERVAL 100 YEAR ELSE $1 END"},
    {"TRY_CAST", "TRY_CAST($1 AS #2)"},
    {"IF_SHORT", "CASE WHEN length($1) <= #2 THEN $1 END"},
    {"IF_FEW_DECIMALS", "CASE WHEN NOT regexp_matches($1, '\\.\\d{#2}\\d*[1-9]') "
                        "AND (NOT regexp_matches($1, '[eE]') OR TRY_CAST($1 AS DOUBLE) = "
                        "round(TRY_CAST($1 AS DOUBLE), #2)) THEN $1 END"},
    /* #1, a conversion of #2. If it lost the value, the statement fails with #3, the value, #4. */
    {"OR_FAIL", "COALESCE(#1, CASE WHEN #2 IS NOT NULL "
                "THEN error(#3 || left(CAST(#2 AS VARCHAR), 60) || #4) END)"},

    /* Aggregates of #1 with the rows in the order #2 */
    {"FIRST", "first(#1 ORDER BY #2)"},
    {"LAST", "last(#1 ORDER BY #2)"},
    {"FIRST_KNOWN", "any_value(#1 ORDER BY #2)"},
    {"LAST_KNOWN", "last(#1 ORDER BY #2) FILTER (WHERE #1 IS NOT NULL)"},
    {"FIRST_IN_FRAME", "first_value(#1 ORDER BY #2#3)"},
    {"LAST_IN_FRAME", "last_value(#1 ORDER BY #2#3)"},
    {"SUM_IN_ORDER", "sum(#1 ORDER BY #2)"},
    {"SHIFT", "#1(#2, #3, #4#5)"}, /* LAG or LEAD */
    {"ROW", "row($*)"},

    /* The double $1 times #4 twice, as an integer, if its size is in [#2, #3); and their sum #1
     */
    {"NARROW_BAND",
     "CASE WHEN abs($1) >= #2 AND abs($1) < #3 THEN CAST($1 * #4 * #4 AS HUGEINT) END"},
    {"WIDE_BAND", "CASE WHEN abs($1) >= #2 AND abs($1) < #3 THEN CAST($1 * #4 * #4 AS BIGNUM) END"},
    {"BAND_TOTAL", "coalesce(CAST(#1 AS DOUBLE) / #2 / #2, 0)"},
};

static const Spelling date_fields[] = {
    {"yyyy", "%Y"}, {"y", "%Y"},   {"yy", "%y"}, {"M", "%-m"}, {"MM", "%m"},     {"MMM", "%b"},
    {"MMMM", "%B"}, {"d", "%-d"},  {"dd", "%d"}, {"D", "%-j"}, {"DDD", "%j"},    {"E", "%a"},
    {"EE", "%a"},   {"EEE", "%a"}, {"H", "%-H"}, {"HH", "%H"}, {"EEEE", "%A"},   {"h", "%-I"},
    {"hh", "%I"},   {"a", "%p"},   {"m", "%-M"}, {"mm", "%M"}, {"s", "%-S"},     {"ss", "%S"},
    {"SSS", "%g"},  {"XXX", "%z"}, {"X", "%z"},  {"XX", "%z"}, {"SSSSSS", "%f"}, {"Z", "%z"},
};

/* Naming a column's compression spares DuckDB trying each. Hashes do not compress at all. */
const Dialect DUCKDB_DIALECT = {.functions = {functions, COUNT_OF(functions)},
                                .date_fields = {date_fields, COUNT_OF(date_fields)},
                                .print_type = "UHUGEINT USING COMPRESSION uncompressed",
                                .digest_type = "UINTEGER USING COMPRESSION uncompressed",
                                .label_type = "VARCHAR USING COMPRESSION dictionary",
                                .key_type = "VARCHAR USING COMPRESSION fsst"};
