/* Dates and times: a date in one of the usual orders, then perhaps a time of day and an offset from
 * UTC. */
#include "intake/value/cell_read.h"

#include <string.h>
#include <strings.h>

typedef struct Cursor {
    const char *at, *end;
} Cursor;

static inline bool take(Cursor *cursor, char byte) {
    const bool found = cursor->at < cursor->end && *cursor->at == byte;
    cursor->at += found;
    return found;
}

static bool take_word(Cursor *cursor, const char *word, size_t length) {
    const bool found =
        (size_t)(cursor->end - cursor->at) >= length && strncasecmp(cursor->at, word, length) == 0;
    cursor->at += found ? length : 0;
    return found;
}

static inline bool at_digit(const Cursor *cursor) {
    return cursor->at < cursor->end && cell_is_digit(*cursor->at);
}

static inline bool take_number(Cursor *cursor, int fewest, int most, int *number) {
    int count = 0;
    int value = 0;
    for (; count < most && at_digit(cursor); count++) {
        value = value * 10 + (*cursor->at++ - '0');
    }
    *number = value;
    return count >= fewest;
}

static bool take_month_name(Cursor *cursor, int *month) {
    static const char *const names[] = {"january",   "february", "march",    "april",
                                        "may",       "june",     "july",     "august",
                                        "september", "october",  "november", "december"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (take_word(cursor, names[i], strlen(names[i])) || take_word(cursor, names[i], 3)) {
            *month = (int)i + 1;
            return true;
        }
    }
    return false;
}

static bool take_year(Cursor *cursor, Style style, int *year) {
    const char *start = cursor->at;
    if (take_number(cursor, 4, 4, year)) {
        return true;
    }
    *year = style.latest_year - (style.latest_year - *year) % 100;
    return style.latest_year && cursor->at - start == 2;
}

/* Jan 2, 2026 */
static bool take_name_first(Cursor *cursor, Date *date) {
    if (!take_month_name(cursor, &date->month) || !take(cursor, ' ') ||
        !take_number(cursor, 1, 2, &date->day)) {
        return false;
    }
    take(cursor, ',');
    return take(cursor, ' ') && take_number(cursor, 4, 4, &date->year);
}

/* `date` was read with the day first. Nobody writes the month first with dots. */
static void settle_order(Date *date, char separator, Style style, unsigned *shows) {
    if (separator == '.' && !style.order_stated) {
        return;
    }
    if (date->day != date->month) {
        *shows = date->day > 12     ? SHOWS_DAY_FIRST
                 : date->month > 12 ? SHOWS_MONTH_FIRST
                                    : SHOWS_EITHER_ORDER;
    }
    if (style.order ? style.order == ORDER_MONTH_FIRST : date->month > 12) {
        *date = (Date){.year = date->year, .month = date->day, .day = date->month};
    }
}

static inline bool take_date(Cursor *cursor, Style style, Date *date, unsigned *shows) {
    const char *start = cursor->at;
    int first = 0;
    if (!take_number(cursor, 1, 4, &first)) {
        return take_name_first(cursor, date);
    }
    const ptrdiff_t digits = cursor->at - start;
    if (cursor->at == cursor->end) {
        return false;
    }
    const char separator = *cursor->at++;
    const bool numeric = separator == '-' || separator == '/' || separator == '.';
    if (digits == 4) {
        const int fewest = separator == '.' ? 2 : 1; /* 2026.1.2 is a version */
        date->year = first;
        return numeric && take_number(cursor, fewest, 2, &date->month) && take(cursor, separator) &&
               take_number(cursor, fewest, 2, &date->day);
    }
    date->day = first;
    const bool named = !at_digit(cursor);
    const bool has_month =
        named ? (numeric || separator == ' ') && take_month_name(cursor, &date->month)
              : numeric && take_number(cursor, 1, 2, &date->month);
    if (digits > 2 || !has_month || !take(cursor, separator) ||
        !take_year(cursor, style, &date->year)) {
        return false;
    }
    if (!named) {
        settle_order(date, separator, style, shows);
    }
    return true;
}

static bool take_fraction(Cursor *cursor, Moment *moment) {
    const bool has_digits = at_digit(cursor);
    for (int64_t worth = 100000; at_digit(cursor); worth /= 10) {
        const int digit = *cursor->at++ - '0';
        moment->microseconds += digit * worth;
        moment->too_fine |= digit && !worth;
    }
    return has_digits;
}

static bool take_half_day(Cursor *cursor, int *hour) {
    const bool afternoon = take_word(cursor, "pm", 2);
    if (!afternoon && !take_word(cursor, "am", 2)) {
        return true;
    }
    const bool valid = *hour >= 1 && *hour <= 12;
    *hour = *hour % 12 + (afternoon ? 12 : 0);
    return valid;
}

/* Gives the minutes by which the zone is ahead of UTC. */
static bool take_zone(Cursor *cursor, int *ahead) {
    if (take(cursor, 'Z') || take(cursor, 'z')) {
        return true;
    }
    const int sign = take(cursor, '+') ? 1 : take(cursor, '-') ? -1 : 0;
    if (!sign) {
        return take_word(cursor, "utc", 3) || take_word(cursor, "gmt", 3);
    }
    int hours = 0;
    int minutes = 0;
    if (!take_number(cursor, 2, 2, &hours) ||
        ((take(cursor, ':') || at_digit(cursor)) && !take_number(cursor, 2, 2, &minutes))) {
        return false;
    }
    *ahead = sign * (hours * 60 + minutes);
    return hours < 24 && minutes < 60;
}

/* What may follow the digits of a time: AM or PM, and a zone, each perhaps after a space. */
static bool take_suffixes(Cursor *cursor, int *hour, int *ahead) {
    take(cursor, ' ');
    if (cursor->at == cursor->end) {
        return false;
    }
    if (*cursor->at >= 'A' && *cursor->at != 'Z' && !take_half_day(cursor, hour)) {
        return false;
    }
    if (cursor->at == cursor->end) {
        return true;
    }
    take(cursor, ' ');
    return take_zone(cursor, ahead);
}

static inline bool take_time(Cursor *cursor, Moment *moment) {
    int hour = 0;
    int minute = 0;
    int second = 0;
    int ahead = 0;
    if (!take_number(cursor, 1, 2, &hour) || !take(cursor, ':') ||
        !take_number(cursor, 2, 2, &minute)) {
        return false;
    }
    if (take(cursor, ':') &&
        (!take_number(cursor, 2, 2, &second) ||
         ((take(cursor, '.') || take(cursor, ',')) && !take_fraction(cursor, moment)))) {
        return false;
    }
    if (cursor->at < cursor->end && !take_suffixes(cursor, &hour, &ahead)) {
        return false;
    }
    moment->microseconds += ((hour * 60 + minute - ahead) * 60 + second) * INT64_C(1000000);
    return hour < 24 && minute < 60 && second < 60;
}

bool moment_read(const char *bytes, size_t length, Style style, Moment *moment) {
    cell_trim(&bytes, &length);
    Cursor cursor = {bytes, bytes + length};
    Date date = {0};
    *moment = (Moment){0};
    if (!take_date(&cursor, style, &date, &moment->shows) || !date_is_valid(date)) {
        return false;
    }
    moment->microseconds = date_days(date) * MICROSECONDS_A_DAY;
    moment->has_time = take(&cursor, ' ') || take(&cursor, 'T') || take(&cursor, 't');
    return (!moment->has_time || take_time(&cursor, moment)) && cursor.at == cursor.end;
}
