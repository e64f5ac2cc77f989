/* Fits a field to a column's type, or says why it does not fit. */
#include "intake/value/cell_read.h"

#include "base/text.h"

#include <string.h>
#include <strings.h>

bool cell_read_boolean(const char *bytes, size_t length, Style style, bool *value) {
    /* The first pair is inferred. The others need a declaration. */
    static const char *const words[] = {"false", "true", "0", "1", "f", "t", "n", "y", "no", "yes"};
    cell_trim(&bytes, &length);
    for (size_t i = 0; i < (style.declared ? COUNT_OF(words) : 2); i++) {
        if (strlen(words[i]) == length && strncasecmp(bytes, words[i], length) == 0) {
            *value = i % 2;
            return true;
        }
    }
    return false;
}

static size_t count_characters(const char *bytes, size_t length) {
    size_t count = 0;
    for (size_t i = 0; i < length; i++) {
        count += (bytes[i] & 0xC0) != 0x80;
    }
    return count;
}

static bool read_double(const char *bytes, size_t length, Style style, CellValue *cell) {
    double value = 0;
    Number number = {0};
    if (!number_read_double(bytes, length, style, &value)) {
        return false;
    }
    memcpy(&cell->canonical, &value, sizeof value);
    cell->value = cell->canonical;
    cell->shows = !style.decimal && number_read(bytes, length, style, &number) ? number.shows : 0;
    return true;
}

static bool read_time(const char *bytes, size_t length, Type type, Style style, CellValue *cell) {
    Moment moment;
    if (!moment_read(bytes, length, style, &moment) || moment.too_fine) {
        return false;
    }
    *cell = (CellValue){moment.microseconds, (uint64_t)moment.microseconds, moment.shows};
    if (type.kind == TYPE_DATE) {
        cell->value = moment.microseconds / MICROSECONDS_A_DAY;
        return moment.microseconds % MICROSECONDS_A_DAY == 0;
    }
    return true;
}

bool cell_read_other(const char *bytes, size_t length, Type type, Style style, CellValue *cell) {
    bool truth = false;
    Number number;
    switch (type.kind) {
    case TYPE_INTEGER:
    case TYPE_NUMBER:
    case TYPE_DECIMAL:
        return number_read(bytes, length, style, &number) && cell_fit_number(&number, type, cell);
    case TYPE_DATE:
    case TYPE_TIMESTAMP:
        return read_time(bytes, length, type, style, cell);
    case TYPE_TEXT:
        return !type.size || length <= (size_t)type.size ||
               count_characters(bytes, length) <= (size_t)type.size;
    case TYPE_BOOLEAN:
        if (!cell_read_boolean(bytes, length, style, &truth)) {
            return false;
        }
        *cell = (CellValue){.value = truth, .canonical = truth};
        return true;
    case TYPE_DOUBLE:
        return read_double(bytes, length, style, cell);
    default:
        return false;
    }
}

static const char *declare(Arena *arena, const Column *column, const char *type) {
    return arena_format(arena,
                        "declare the column: COLUMNS[%s %s] in DEFINE SOURCE, or --column '%s %s'",
                        column->name, type, column->name, type);
}

static const char *number_misfit(Arena *arena, const char *bytes, size_t length,
                                 const Column *column, Style style) {
    Number number;
    if (number_read(bytes, length, style, &number)) {
        return arena_format(arena, "has too many digits for %s. To keep them, %s",
                            type_name(arena, column->type),
                            declare(arena, column,
                                    style.declared && number.whole + number.scale <= 38 &&
                                            column->type.size < DECIMAL_MAX_DIGITS
                                        ? "NUMBER"
                                        : "VARCHAR2"));
    }
    const bool declarable =
        number_read(bytes, length, (Style){.decimal = style.decimal, .declared = true}, &number);
    if (declarable && memmem(bytes, length, "E+", 2)) {
        return "looks like a long number that a spreadsheet has rounded. Export the file again "
               "or, if the value is exact, declare the column NUMBER";
    }
    if (declarable) {
        return arena_format(arena,
                            "would lose its spelling in this column of numbers. To keep it, %s. "
                            "To read it as a number, declare NUMBER instead",
                            declare(arena, column, "VARCHAR2"));
    }
    for (const char *mark = ".,"; *mark; mark++) {
        if (number_read(bytes, length, (Style){.decimal = *mark, .grouped = true}, &number)) {
            return arena_format(arena,
                                "is a number only if '%c' is the decimal mark and '%c' separates "
                                "thousands. If so, say --decimal %s, or DECIMAL in DEFINE SOURCE",
                                *mark, *mark == '.' ? ',' : '.', *mark == '.' ? "point" : "comma");
        }
    }
    return arena_format(arena, "is not a number. Correct it or, to keep it as text, %s",
                        declare(arena, column, "VARCHAR2"));
}

static const char *time_misfit(Arena *arena, const char *bytes, size_t length, const Column *column,
                               Style style) {
    Moment moment;
    if (moment_read(bytes, length, style, &moment)) {
        return moment.too_fine
                   ? arena_format(arena, "is finer than a microsecond. To keep it as text, %s",
                                  declare(arena, column, "VARCHAR2"))
                   : arena_format(arena, "has a time of day, which a DATE lacks. To keep it, %s",
                                  declare(arena, column, "TIMESTAMP"));
    }
    if (moment_read(bytes, length, (Style){.declared = style.declared}, &moment)) {
        const bool day_first = style.order == ORDER_DAY_FIRST;
        return arena_format(arena,
                            "is not a date with the %s first, as this column's dates are. If the "
                            "whole file has the other order, say --date-order %s, or DATEORDER in "
                            "DEFINE SOURCE",
                            day_first ? "day" : "month", day_first ? "mdy" : "dmy");
    }
    Number number;
    if (number_read(bytes, length, style, &number) && number.whole == 5) {
        return "is not a date, but may be a spreadsheet's count of days. Format the column as "
               "dates, and save the file again";
    }
    return arena_format(arena,
                        "is not a valid date with a four-digit year, such as 2026-01-31 or "
                        "2026-01-31 23:59:00. Correct it or, to keep it as text, %s",
                        declare(arena, column, "VARCHAR2"));
}

const char *cell_misfit(Arena *arena, const char *bytes, size_t length, const Column *column,
                        Style style) {
    if (type_is_number(column->type)) {
        return number_misfit(arena, bytes, length, column, style);
    }
    if (type_is_time(column->type)) {
        return time_misfit(arena, bytes, length, column, style);
    }
    if (column->type.kind == TYPE_BOOLEAN) {
        return arena_format(arena, "is not true or false. Correct it or, to keep it as text, %s",
                            declare(arena, column, "VARCHAR2"));
    }
    return arena_format(arena, "has %s, too many for %s. Correct it, or declare a longer column",
                        text_count(arena, (int64_t)count_characters(bytes, length), "character"),
                        type_name(arena, column->type));
}
