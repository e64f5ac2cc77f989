/* The date functions that need more than a spelling: the run's clock, units and weekdays, and Java
 * patterns, which are checked here and rewritten field by field for the engine. */
#include "expr/compile.h"

#include <string.h>

typedef struct Pattern {
    Text engine;   /* in the engine's notation */
    Text shape;    /* a regular expression for the texts that it reads */
    Names written; /* when writing, SQL for what comes before `engine` */
    bool zoned, short_year;
} Pattern;

static bool is_letter(char character) {
    return (character >= 'a' && character <= 'z') || (character >= 'A' && character <= 'Z');
}

static void add_character(Pattern *pattern, char character) {
    text_add(&pattern->engine, functions_date_character(pattern->engine.arena, character));
    if (strchr("\\.+*?()|[]{}^$", character)) {
        text_add(&pattern->shape, "\\");
    }
    text_add_bytes(&pattern->shape, &character, 1);
}

/* The engine alone would read 24 as the year 24, and "epoch" as a date. */
static const char *field_shape(const char *field) {
    if (*field == 'y') {
        return strcmp(field, "yy") == 0 ? "\\d\\d" : "\\d{4}";
    }
    if (*field == 'X' || *field == 'Z') {
        return "(Z|[+-]\\d\\d(:?\\d\\d)?)";
    }
    return *field == 'E' || *field == 'a' || strncmp(field, "MMM", 3) == 0 ? "[A-Za-z]+" : "\\d+";
}

/* Turns the fields so far into SQL that writes the call's time. */
static void write_fields(const Call *call, Pattern *pattern) {
    if (pattern->engine.length) {
        LIST_ADD(call->arena, &pattern->written,
                 SPELL(call->arena, "DATE_FORMAT", functions_stand_in(call->arguments[0].sql),
                       sql_literal(call->arena, text_string(&pattern->engine))));
        pattern->engine = (Text){.arena = call->arena};
    }
}

/* Quarters and weeks, which the engine's patterns lack. */
static bool write_period(const Call *call, Pattern *pattern, const char *field) {
    static const char *const periods[][4] = {/* field, function, text before it, digits */
                                             {"Q", "QUARTER", "''", "1"},
                                             {"QQ", "QUARTER", "''", "2"},
                                             {"QQQ", "QUARTER", "'Q'", "1"},
                                             {"w", "WEEKOFYEAR", "''", "1"},
                                             {"ww", "WEEKOFYEAR", "''", "2"}};
    for (size_t i = 0; i < COUNT_OF(periods); i++) {
        if (strcmp(field, periods[i][0]) == 0) {
            const char *number =
                SPELL(call->arena, periods[i][1], functions_stand_in(call->arguments[0].sql));
            write_fields(call, pattern);
            LIST_ADD(call->arena, &pattern->written,
                     SPELL(call->arena, "WRITE_NUMBER", number, periods[i][2], periods[i][3]));
            return true;
        }
    }
    return false;
}

static bool add_field(const Call *call, Pattern *pattern, const char *field, bool writing) {
    const char *spelling = functions_date_field(call->arena, field);
    if (!spelling) {
        return writing && write_period(call, pattern, field);
    }
    const bool zone = *field == 'X' || *field == 'Z';
    if (zone && writing) {
        spelling = *field == 'X' ? "Z" : "+0000"; /* every time is UTC */
    }
    text_add(&pattern->engine, spelling);
    text_add(&pattern->shape, field_shape(field));
    pattern->zoned = pattern->zoned || zone;
    pattern->short_year = pattern->short_year || strcmp(field, "yy") == 0;
    return true;
}

/* Reads the call's second argument, or adds a problem. */
static bool read_pattern(const Call *call, bool writing, Pattern *pattern) {
    *pattern = (Pattern){.engine.arena = call->arena, .shape.arena = call->arena};
    const char *at = call->arguments[1].constant;
    if (!at || !*at) {
        call_problem(call, 1, "%s needs a constant pattern here, such as 'yyyy-MM-dd'.",
                     call->expr->text);
        return false;
    }
    bool quoted = false;
    while (*at) {
        size_t length = 1;
        if (at[0] == '\'' && at[1] == '\'') {
            add_character(pattern, *at);
            length = 2;
        } else if (*at == '\'') {
            quoted = !quoted;
        } else if (quoted || !is_letter(*at)) {
            add_character(pattern, *at);
        } else {
            length = strspn(at, (const char[]){*at, '\0'});
            if (!add_field(call, pattern, arena_copy(call->arena, at, length), writing)) {
                call_problem(call, 1,
                             "\"%s\" is not a field of a date pattern%s%s. Case matters, as in "
                             "yyyy-MM-dd HH:mm:ss, and other letters go in single quotes.",
                             text_excerpt(call->arena, at, length),
                             writing ? "" : " that can be read",
                             dialect_is_trino(call->arena) ? " on Trino" : "");
                return false;
            }
        }
        at += length;
    }
    if (quoted) {
        call_problem(call, 1, "A quote in this pattern is not closed.");
    }
    return !quoted;
}

Value dates_format(const Call *call) {
    Pattern pattern;
    if (!read_pattern(call, true, &pattern)) {
        return value_null();
    }
    write_fields(call, &pattern);
    const char *parts = names_join(call->arena, pattern.written, " || ");
    return value_as(call->arena, TYPE(TEXT),
                    functions_with(call->arena, call->arguments[0].sql, parts));
}

static const char *try_pattern(Arena *arena, const char *sql, const Pattern *pattern) {
    const char *shape = arena_format(arena, "\\s*%s\\s*", text_string(&pattern->shape));
    sql = SPELL(arena, pattern->zoned ? "PARSE_ZONED_TIME" : "PARSE_TIME", sql,
                sql_literal(arena, text_string(&pattern->engine)), sql_literal(arena, shape));
    return pattern->short_year ? SPELL(arena, "THIS_CENTURY", sql) : sql;
}

Value dates_parse(const Call *call) {
    Arena *arena = call->arena;
    const Type type = strstr(call->expr->text, "DATE") ? TYPE(DATE) : TYPE(TIMESTAMP);
    const bool lenient = strncmp(call->expr->text, "TRY_", 4) == 0;
    Pattern pattern = {0};
    if (call->count > 1 && !read_pattern(call, false, &pattern)) {
        return value_null();
    }
    /* A column may have been inferred as a date already, and then the pattern has nothing to do. */
    if (type_is_time(call->arguments[0].type) || (call->count == 1 && !lenient)) {
        return expr_cast(call->scope, call->expr->place, call->arguments[0], type);
    }
    const char *text = convert_argument(call, 0, 't').sql;
    if (call->count == 1) {
        return value_of(type, convert_try_read(arena, text, type));
    }
    if (lenient) {
        return value_as(arena, type, try_pattern(arena, text, &pattern));
    }
    const char *written = call->arguments[1].constant;
    const char *complaint = arena_format(
        arena, "is not %s of the form %s. Correct it, or use TRY_%s to get NULL instead.",
        type_noun(type), text_excerpt(arena, written, strlen(written)), call->expr->text);
    return value_as(arena, type,
                    convert_or_fail(arena, call->expr->place, text,
                                    try_pattern(arena, functions_stand_in(text), &pattern),
                                    complaint));
}

Value dates_clock(const Call *call) {
    Arena *arena = call->arena;
    const char *now = call->scope->now;
    const Value clock = now ? value_as(arena, TYPE(TIMESTAMP), sql_literal(arena, now))
                            : value_of(TYPE(TIMESTAMP), SPELL(arena, "ENGINE_CLOCK", ""));
    return call_is(call, "CURRENT_DATE") ? value_as(arena, TYPE(DATE), clock.sql) : clock;
}

Value dates_trunc(const Call *call) {
    static const char *const units[][2] = {
        {"year", "year"},    {"yyyy", "year"}, {"yy", "year"},   {"quarter", "quarter"},
        {"month", "month"},  {"mon", "month"}, {"mm", "month"},  {"week", "week"},
        {"day", "day"},      {"dd", "day"},    {"hour", "hour"}, {"minute", "minute"},
        {"second", "second"}};
    const size_t unit_at = call_is(call, "TRUNC") ? 1 : 0;
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        if (name_equal(call->arguments[unit_at].constant, units[i][0])) {
            const char *sql =
                SPELL(call->arena, "DATE_TRUNC", units[i][1], call->arguments[1 - unit_at].sql);
            return unit_at ? value_as(call->arena, TYPE(DATE), sql)
                           : value_of(TYPE(TIMESTAMP), sql);
        }
    }
    return call_problem(call, unit_at,
                        "%s needs one of these constants here: 'year', 'quarter', 'month', 'week', "
                        "'day', 'hour', 'minute' or 'second'.",
                        call->expr->text);
}

static bool is_weekday(const char *text) {
    static const char *const days[] = {"monday", "tuesday",  "wednesday", "thursday",
                                       "friday", "saturday", "sunday"};
    const size_t length = strlen(text);
    for (size_t i = 0; i < COUNT_OF(days); i++) {
        if (name_equal(text, days[i]) ||
            ((length == 2 || length == 3) && strncasecmp(text, days[i], length) == 0)) {
            return true;
        }
    }
    return false;
}

Value dates_next_day(const Call *call) {
    const Value day = call->arguments[1];
    if (day.constant && !is_weekday(day.constant)) {
        return call_problem(call, 1,
                            "This is not a weekday. Write it like 'MO', 'Mon' or 'Monday'.");
    }
    return value_of(TYPE(DATE), SPELL(call->arena, "NEXT_DAY", call->arguments[0].sql, day.sql));
}
