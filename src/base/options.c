/* One table gives each option's name, the field that holds it and the function that checks it. */
#include "base/options.h"

#include "base/clock.h"

#include <errno.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

enum { DEFAULT_WAIT = 30, MAX_THREADS = 1024 };

typedef struct Option Option;

struct Option {
    const char *name;
    size_t offset;
    /* False if `value` is not of the form that `expects` describes. NULL for a switch. */
    bool (*read)(Arena *arena, const Option *option, const char *value, void *field);
    const char *expects;
};

static bool read_text(Arena *arena, const Option *option, const char *value, void *field) {
    (void)option;
    *(const char **)field = arena_string(arena, value);
    return true;
}

static bool read_item(Arena *arena, const Option *option, const char *value, void *field) {
    (void)option;
    LIST_ADD(arena, (Names *)field, arena_string(arena, value));
    return true;
}

static bool read_param(Arena *arena, const Option *option, const char *value, void *field) {
    return *value != '=' && strchr(value, '=') && read_item(arena, option, value, field);
}

static bool read_list(Arena *arena, const Option *option, const char *value, void *field) {
    (void)option;
    do {
        value += strspn(value, " ");
        const size_t whole = strcspn(value, ",");
        size_t length = whole;
        while (length && value[length - 1] == ' ') {
            length--;
        }
        if (length == 0) {
            return false;
        }
        LIST_ADD(arena, (Names *)field, arena_copy(arena, value, length));
        value += whole;
    } while (*value++);
    return true;
}

/* `expects` lists the choices, as in "a, b or c". Gives the position of `value` there, or -1. */
static int find_choice(Arena *arena, const Option *option, const char *value, const char **word) {
    int position = 0;
    for (const char *at = option->expects; *at; at += strspn(at, ", ")) {
        const size_t length = strcspn(at, ", ");
        *word = arena_copy(arena, at, length);
        at += length;
        if (name_equal(*word, "or")) {
            continue;
        }
        if (name_equal(*word, value)) {
            return position;
        }
        position++;
    }
    return -1;
}

static bool read_choice(Arena *arena, const Option *option, const char *value, void *field) {
    const char *word;
    if (find_choice(arena, option, value, &word) < 0) {
        return false;
    }
    *(const char **)field = word;
    return true;
}

static bool read_choices(Arena *arena, const Option *option, const char *value, void *field) {
    Names given = {0};
    if (!read_list(arena, option, value, &given)) {
        return false;
    }
    EACH(item, given) {
        const char *word;
        if (find_choice(arena, option, *item, &word) < 0) {
            return false;
        }
        LIST_ADD(arena, (Names *)field, word);
    }
    return true;
}

static bool read_format(Arena *arena, const Option *option, const char *value, void *field) {
    const char *word;
    const int position = find_choice(arena, option, value, &word);
    *(Format *)field = (Format)(FORMAT_TABLE + position);
    return position >= 0;
}

static bool read_file_format(Arena *arena, const Option *option, const char *value, void *field) {
    const char *word;
    const int position = find_choice(arena, option, value, &word);
    *(Format *)field = (Format)(FORMAT_CSV + position);
    return position >= 0;
}

static bool read_moment(Arena *arena, const Option *option, const char *value, void *field) {
    (void)option;
    *(const char **)field = clock_parse(arena, value);
    return *(const char **)field != NULL;
}

/* Steps over the digits at the start of `*text`. -1 if there are none, or too many. */
static int64_t take_count(const char **text) {
    char *end;
    errno = 0;
    const int64_t count = strtoll(*text, &end, 10);
    const bool valid = **text >= '0' && **text <= '9' && errno == 0;
    *text = end;
    return valid ? count : -1;
}

static bool read_between(const char *value, int64_t least, int64_t most, int64_t *count) {
    *count = take_count(&value);
    return !*value && *count >= least && *count <= most;
}

static bool read_run(Arena *arena, const Option *option, const char *value, void *field) {
    (void)arena, (void)option;
    return read_between(value, 0, INT64_MAX, field);
}

static bool read_count(Arena *arena, const Option *option, const char *value, void *field) {
    (void)arena, (void)option;
    return read_between(value, 0, INT64_MAX, field);
}

static bool read_int(const char *value, int least, int most, int *field) {
    int64_t count;
    const bool valid = read_between(value, least, most, &count);
    *field = valid ? (int)count : *field;
    return valid;
}

static bool read_seconds(Arena *arena, const Option *option, const char *value, void *field) {
    (void)arena, (void)option;
    return read_int(value, 0, INT32_MAX, field);
}

static bool read_threads(Arena *arena, const Option *option, const char *value, void *field) {
    (void)arena, (void)option;
    return read_int(value, 1, MAX_THREADS, field);
}

static bool read_size(Arena *arena, const Option *option, const char *value, void *field) {
    const char *unit = value + strspn(value, "0123456789.");
    return unit > value &&
           (name_equal(unit, "MB") || name_equal(unit, "GB") || name_equal(unit, "MiB") ||
            name_equal(unit, "GiB")) &&
           read_text(arena, option, value, field);
}

static bool read_bytes(Arena *arena, const Option *option, const char *value, void *field) {
    (void)arena, (void)option;
    const int64_t count = take_count(&value);
    const int64_t unit = name_equal(value, "MB")   ? 1000000
                         : name_equal(value, "GB") ? 1000000000
                                                   : 0;
    return count > 0 && unit > 0 && !__builtin_mul_overflow(count, unit, (int64_t *)field);
}

static bool read_limit(Arena *arena, const Option *option, const char *value, void *field) {
    (void)arena, (void)option;
    double amount = (double)take_count(&value);
    const bool whole = *value != '.';
    if (!whole) { /* read here because strtod follows the caller's locale */
        double unit = 0.1;
        for (value++; *value >= '0' && *value <= '9'; value++) {
            amount += unit * (*value - '0');
            unit /= 10;
        }
    }
    const bool percent = strcmp(value, "%") == 0;
    if (amount < 0 || (percent ? amount > 100 : *value || !whole)) {
        return false;
    }
    *(DeleteLimit *)field = (DeleteLimit){percent ? LIMIT_PERCENT : LIMIT_ROWS, amount};
    return true;
}

#define AT(field) offsetof(EbbOptions, field)

static const Option OPTIONS[] = {
    {"db", AT(db), read_text, "a file name"},
    {"wait", AT(wait), read_seconds, "a number of seconds"},
    {"threads", AT(threads), read_threads, "a number from 1 to 1024"},
    {"memory-limit", AT(memory_limit), read_size, "a size such as 500MB or 2GB"},
    {"data", AT(data), read_text, "a folder"},
    {"encoding", AT(encoding), read_text, "a name such as windows-1252"},
    {"delimiter", AT(delimiter), read_text, "one character, or tab"},
    {"decimal", AT(decimal), read_choice, "comma or point"},
    {"date-order", AT(date_order), read_choice, "dmy, mdy or ymd"},
    {"rows", AT(rows), read_text, "a path such as orders/lines"},
    {"omit", AT(omit), read_item, "a path such as orders/lines"},
    {"xslt", AT(xslt), read_text, "a stylesheet"},
    {"sheet", AT(sheet), read_text, "a sheet's name"},
    {"empty", AT(empty), read_list, "SOURCE or SOURCE:SYSTEM"},
    {"no-fast-path", AT(no_fast_path), NULL, NULL},
    {"param", AT(params), read_param, "NAME=VALUE"},
    {"key", AT(key), read_list, "column names, separated by commas"},
    {"column", AT(columns), read_item, "a name and a type, such as 'zip VARCHAR2'"},
    {"table", AT(table), read_text, "a table's name"},
    {"soft", AT(soft), NULL, NULL},
    {"dry-run", AT(dry_run), NULL, NULL},
    {"now", AT(now), read_moment, "a time such as 2026-01-31T23:59:00"},
    {"since", AT(since), read_moment, "a date such as 2026-01-31"},
    {"max-deletes", AT(max_deletes), read_limit, "a number of rows, or a share such as 40%"},
    {"approve", AT(approve), read_text, "the token that a held run printed"},
    {"drop-column", AT(drop_columns), read_item, "TABLE.COLUMN"},
    {"rebuild", AT(rebuild), read_item, "a table's name"},
    {"adopt", AT(adopt), NULL, NULL},
    {"yes", AT(yes), NULL, NULL},
    {"replace", AT(replace), NULL, NULL},
    {"user", AT(user), read_text, "a user's name"},
    {"source", AT(source), read_text, "the sending system's name"},
    {"settings", AT(settings), read_text, "a file name"},
    {"script", AT(script), read_text, "a file name"},
    {"rebind", AT(rebind), NULL, NULL},
    {"agency", AT(agency), read_text, "an OrganizationID"},
    {"rights", AT(rights), read_list, "names of rights, separated by commas"},
    {"format", AT(format), read_format, "table, csv or json"},
    {"json", AT(json), NULL, NULL},
    {"graph", AT(graph), NULL, NULL},
    {"action", AT(actions), read_choices, "inserted, updated, deleted, restored or ignored"},
    {"reason", AT(reasons), read_choices,
     "absent, listed, scope, directive, cascade, propagated, returned, manual, unmatched, "
     "outdated, denied, protected, superseded, duplicate, invalid or erased"},
    {"limit", AT(limit), read_count, "a number of rows"},
    {"search", AT(search), read_text, "part of a key"},
    {"output", AT(output), read_text, "a file name"},
    {"listen", AT(listen), read_text, "HOST:PORT"},
    {"host", AT(hosts), read_list, "a name such as hmis.example.org"},
    {"tls-cert", AT(tls_cert), read_text, "a file name"},
    {"tls-key", AT(tls_key), read_text, "a file name"},
    {"behind-proxy", AT(behind_proxy), NULL, NULL},
    {"max-upload", AT(max_upload), read_bytes, "a whole size such as 500MB or 2GB"},
    {"where", AT(where), read_text, "a condition"},
    {"to", AT(to), read_text, "a folder, a file or a connection"},
    {"export:format", AT(file_format), read_file_format, "csv, json, jsonl or parquet"},
    {"export:since", AT(since_run), read_run, "a run's number"},
    {"exact", AT(exact), NULL, NULL},
    {"schema", AT(schema), read_text, "a schema's name"},
    {"with-children", AT(with_children), NULL, NULL},
};

const char *ebb_version(void) {
    return EBB_VERSION;
}

EbbOptions *ebb_options_new(void) {
    EbbOptions *options = calloc(1, sizeof *options);
    if (!options) {
        return NULL;
    }
    const char *db = getenv("EBB_DB");
    cpu_set_t cores;
    options->db = db && *db ? arena_string(&options->arena, db) : "warehouse.duckdb";
    options->wait = DEFAULT_WAIT;
    options->since_run = -1;
    options->threads = sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
    if (options->arena.failed) {
        ebb_options_free(options);
        return NULL;
    }
    return options;
}

void ebb_options_free(EbbOptions *options) {
    if (options) {
        arena_free(&options->arena);
        free(options);
    }
}

static EbbStatus set_option(EbbOptions *options, const Option *option, const char *value,
                            EbbError *error) {
    void *field = (char *)options + option->offset;
    const char *colon = strchr(option->name, ':'), *flag = colon ? colon + 1 : option->name;
    if (!option->read) {
        *(bool *)field = !value;
        return value ? FAIL_USAGE(error, "--%s takes no value", flag) : EBB_OK;
    }
    if (!value || !*value) {
        return FAIL_USAGE(error, "--%s needs %s", flag, option->expects);
    }
    if (!option->read(&options->arena, option, value, field)) {
        return FAIL_USAGE(error, "--%s takes %s, not '%s'", flag, option->expects, value);
    }
    return arena_check(&options->arena, error);
}

EbbStatus ebb_options_set(EbbOptions *options, const char *name, const char *value,
                          EbbError *error) {
    for (size_t i = 0; i < COUNT_OF(OPTIONS); i++) {
        if (strcmp(OPTIONS[i].name, name) == 0) {
            return set_option(options, &OPTIONS[i], value, error);
        }
    }
    return FAIL_USAGE(error, "there is no option --%s", name);
}

void ebb_options_on_progress(EbbOptions *options, EbbProgress progress, void *context) {
    options->progress = progress;
    options->progress_context = context;
}

EbbStatus options_progress(const EbbOptions *options, const char *activity, double fraction,
                           EbbError *error) {
    if (options->progress && !options->progress(options->progress_context, activity, fraction)) {
        return FAIL(error, "interrupted; nothing was changed");
    }
    return EBB_OK;
}
