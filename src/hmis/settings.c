/* A settings file has lines of NAME = VALUE, and comments from a # on. */
#include "hmis/settings.h"

#include "base/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { LARGEST_FILE = 64 << 10, LONGEST_CODE = 9 };

static const char KEEP_SERVICES[] = "DELETE_SERVICES=FALSE";
static const char LONG_TERM[] = "LONG_TERM_SERVICES=";
static const char BLANKS[] = " \t\r";

typedef struct Settings {
    Arena *arena;
    bool keep_services;
    Text long_term; /* " 141:1 144:2" */
} Settings;

static const char *trimmed(Arena *arena, const char *text, size_t length) {
    const char *copy = arena_copy(arena, text, length);
    copy += strspn(copy, BLANKS);
    length = strlen(copy);
    while (length && strchr(BLANKS, copy[length - 1])) {
        length--;
    }
    return arena_copy(arena, copy, length);
}

/* Reads a whole number and passes over it. -1 if there is none. */
static long take_code(const char **at) {
    const size_t digits = strspn(*at, "0123456789");
    const long code = digits && digits <= LONGEST_CODE ? strtol(*at, NULL, 10) : -1;
    *at += digits;
    return code;
}

static bool read_services(Settings *settings, const char *at) {
    for (at += strspn(at, ", \t"); *at; at += strspn(at, ", \t")) {
        const long record_type = take_code(&at);
        if (record_type < 0 || *at++ != ':') {
            return false;
        }
        const long type_provided = take_code(&at);
        if (type_provided < 0) {
            return false;
        }
        text_addf(&settings->long_term, " %ld:%ld", record_type, type_provided);
    }
    return true;
}

/* What is wrong with the line, or NULL. */
static const char *read_line(Settings *settings, const char *line) {
    const size_t length = strcspn(line, "=");
    if (!line[length]) {
        return *line ? "write NAME = VALUE" : NULL;
    }
    const char *name = trimmed(settings->arena, line, length);
    const char *value = trimmed(settings->arena, line + length + 1, strlen(line + length + 1));
    if (name_equal(name, "delete-services")) {
        settings->keep_services = name_equal(value, "no");
        return settings->keep_services || name_equal(value, "yes") ? NULL
                                                                   : "the value must be yes or no";
    }
    if (name_equal(name, "long-term-services")) {
        return read_services(settings, value)
                   ? NULL
                   : "list each service as RecordType:TypeProvided, as in 141:1, 144:2";
    }
    return "the settings are delete-services and long-term-services";
}

static EbbStatus read_text(Arena *arena, const char *path, const char **text, EbbError *error) {
    static const char bom[] = "\xEF\xBB\xBF";
    char *bytes = arena_alloc(arena, LARGEST_FILE + 2, 1);
    if (!bytes) {
        return FAIL_MEMORY(error);
    }
    FILE *file = fopen(path, "rbe");
    const size_t length = file ? fread(bytes, 1, LARGEST_FILE + 1, file) : 0;
    const int failure = !file || ferror(file) ? errno : 0;
    if (file) {
        fclose(file);
    }
    if (failure) {
        return FAIL(error, "cannot read the settings %s: %s", path, strerror(failure));
    }
    if (length > LARGEST_FILE || strlen(bytes) != length) {
        return FAIL(error, "the settings %s must be UTF-8 text of at most %d KiB", path,
                    LARGEST_FILE >> 10);
    }
    *text = strncmp(bytes, bom, strlen(bom)) == 0 ? bytes + strlen(bom) : bytes;
    return EBB_OK;
}

static EbbStatus read_file(Settings *settings, const char *path, EbbError *error) {
    const char *at = "";
    TRY(read_text(settings->arena, path, &at, error));
    for (int number = 1; *at; number++) {
        const char *line = trimmed(settings->arena, at, strcspn(at, "#\n"));
        const char *fault = read_line(settings, line);
        if (fault) {
            return FAIL(error, "%s, line %d: '%s' is not understood: %s", path, number,
                        text_excerpt(settings->arena, line, strlen(line)), fault);
        }
        at += strcspn(at, "\n");
        at += *at == '\n';
    }
    return EBB_OK;
}

static void recall(Settings *settings, Names kept) {
    settings->keep_services = names_have(kept, KEEP_SERVICES);
    EACH(param, kept) {
        if (strncmp(*param, LONG_TERM, strlen(LONG_TERM)) == 0) {
            read_services(settings, *param + strlen(LONG_TERM));
        }
    }
}

EbbStatus settings_add_params(const Batch *batch, Names kept, Names *params) {
    Arena *arena = batch->sql.arena;
    Settings settings = {.arena = arena, .long_term = {.arena = arena}};
    if (batch->options->settings) {
        TRY(read_file(&settings, batch->options->settings, batch->sql.error));
    } else {
        recall(&settings, kept);
    }
    Names *notes = &batch->summary->notes;
    if (settings.keep_services) {
        LIST_ADD(arena, params, KEEP_SERVICES);
        LIST_ADD(arena, notes, "The settings protect all services from deletion.");
    }
    if (settings.long_term.length) {
        const char *services = text_string(&settings.long_term);
        LIST_ADD(arena, params, arena_format(arena, "%s%s ", LONG_TERM, services));
        LIST_ADD(arena, notes,
                 arena_format(arena, "The settings protect long-term services:%.300s.", services));
    }
    return EBB_OK;
}
