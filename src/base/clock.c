#include "base/clock.h"

#include <ctype.h>
#include <string.h>
#include <time.h>

static const char *format_moment(Arena *arena, time_t seconds, long microseconds) {
    struct tm utc;
    gmtime_r(&seconds, &utc);
    return arena_format(arena, "%04d-%02d-%02d %02d:%02d:%02d.%06ld", utc.tm_year + 1900,
                        utc.tm_mon + 1, utc.tm_mday, utc.tm_hour, utc.tm_min, utc.tm_sec,
                        microseconds);
}

const char *clock_now(Arena *arena) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return format_moment(arena, now.tv_sec, now.tv_nsec / 1000);
}

/* Steps over `format` if the text has it. */
static bool accept(const char **text, const char *format, struct tm *parts) {
    struct tm read = *parts;
    const char *rest = strptime(*text, format, &read);
    if (rest) {
        *text = rest;
        *parts = read;
    }
    return rest != NULL;
}

const char *clock_parse(Arena *arena, const char *text) {
    struct tm parts = {0};
    long microseconds = 0;
    if (strspn(text, "0123456789") != 4 || !accept(&text, "%Y-%m-%d", &parts)) {
        return NULL;
    }
    if (accept(&text, "T%H:%M", &parts) || accept(&text, " %H:%M", &parts)) {
        if (accept(&text, ":%S", &parts) && *text == '.') {
            text++;
            for (long unit = 100000; isdigit((unsigned char)*text); unit /= 10) {
                microseconds += unit * (*text++ - '0');
            }
        }
        accept(&text, "%z", &parts);
    }
    const long offset = parts.tm_gmtoff;
    const int day = parts.tm_mday;
    const time_t seconds = timegm(&parts);
    if (*text || parts.tm_mday != day) {
        return NULL;
    }
    return format_moment(arena, seconds - offset, microseconds);
}

double clock_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

void clock_sleep(double seconds) {
    const time_t whole = (time_t)seconds;
    const struct timespec pause = {whole, (long)((seconds - (double)whole) * 1e9)};
    nanosleep(&pause, NULL);
}
