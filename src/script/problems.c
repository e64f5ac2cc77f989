/* A problem is filed under its place as it is found, and is turned into a line number and a caret
 * only when it is shown. */
#include "script/problems.h"

#include "base/secret.h"
#include "base/text.h"

#include <string.h>

/* How many bytes of a long line are shown on each side of the caret. */
enum { CONTEXT = 100 };

static bool is_control(char c) {
    return (unsigned char)c < 0x20 || c == 0x7F;
}

static bool continues_character(char c) {
    return ((unsigned char)c & 0xC0) == 0x80;
}

/* Messages quote the script's names, which must not reach a terminal as commands. */
static void add_printable(Text *text, const char *bytes, size_t length) {
    for (size_t i = 0; i < length; i++) {
        text_add_bytes(text, is_control(bytes[i]) ? " " : bytes + i, 1);
    }
}

static void file_problem(Problems *problems, Problem problem) {
    problems->errors += !problem.warning;
    size_t position = problems->list.count, alike = 0;
    for (size_t i = problems->list.count; i-- > 0;) {
        const Problem *other = &problems->list.items[i];
        alike += other->warning == problem.warning && other->objection == problem.objection;
        if (other->place.file != problem.place.file) {
            continue;
        }
        if (other->place.offset > problem.place.offset) {
            position = i;
        } else if (other->place.offset == problem.place.offset &&
                   strcmp(other->message, problem.message) == 0) {
            return;
        }
    }
    if (alike >= PROBLEMS_KEPT) {
        return;
    }
    LIST_ADD(problems->arena, &problems->list, problem);
    if (!problems->arena->failed) {
        Problem *slot = problems->list.items + position;
        memmove(slot + 1, slot, (problems->list.count - 1 - position) * sizeof *slot);
        *slot = problem;
    }
}

#define FILE_FORMATTED(problems, format, ...)                                                      \
    do {                                                                                           \
        va_list arguments;                                                                         \
        va_start(arguments, format);                                                               \
        const char *message = arena_vformat((problems)->arena, format, arguments);                 \
        va_end(arguments);                                                                         \
        file_problem(problems, (Problem){.message = message, __VA_ARGS__});                        \
    } while (0)

void problems_add(Problems *problems, Place place, const char *format, ...) {
    FILE_FORMATTED(problems, format, .place = place);
}

void problems_warn(Problems *problems, Place place, const char *format, ...) {
    FILE_FORMATTED(problems, format, .place = place, .warning = true);
}

void problems_object(Problems *problems, Place place, const char *format, ...) {
    FILE_FORMATTED(problems, format, .place = place, .warning = true, .objection = true);
}

void problems_uphold(Problems *problems) {
    EACH(problem, problems->list) {
        if (problem->objection && problem->warning) {
            problem->warning = false;
            problems->errors++;
        }
    }
}

static size_t count_characters(const char *from, const char *to) {
    size_t count = 0;
    for (; from < to; from++) {
        count += !continues_character(*from);
    }
    return count;
}

static void add_caret(Text *text, const char *line, const char *at, size_t length) {
    const size_t offset = (size_t)(at - line), size = offset + strcspn(at, "\r\n");
    line = secret_hidden(text->arena, arena_copy(text->arena, line, size));
    if (strlen(line) < size) {
        return;
    }
    at = line + offset;
    const char *line_end = line + size;
    const char *from = at - line > CONTEXT ? at - CONTEXT : line;
    const char *to = line_end - at > CONTEXT ? at + CONTEXT : line_end;
    while (from < at && continues_character(*from)) {
        from++;
    }
    while (to < line_end && to > at && continues_character(*to)) {
        to--;
    }
    const char *cut = from > line ? "..." : "";
    text_addf(text, "\n    %s", cut);
    add_printable(text, from, (size_t)(to - from));
    text_addf(text, "%s\n    %*s^", to < line_end ? "..." : "",
              (int)(strlen(cut) + count_characters(from, at)), "");
    const size_t width = count_characters(at, length < (size_t)(to - at) ? at + length : to);
    for (size_t i = 1; i < width; i++) {
        text_add(text, "~");
    }
}

const char *problem_render(Arena *arena, const Problem *problem) {
    Text text = {.arena = arena};
    const ScriptFile *file = problem->place.file;
    const char *line = NULL, *at = NULL;
    if (file) {
        line = file->text;
        at = line + problem->place.offset;
        size_t number = 1;
        for (const char *c = line; c < at; c++) {
            if (*c == '\n' || (*c == '\r' && c[1] != '\n')) {
                line = c + 1;
                number++;
            }
        }
        add_printable(&text, file->path, strlen(file->path));
        text_addf(&text, ":%zu:%zu: ", number, count_characters(line, at) + 1);
    }
    text_add(&text, problem->warning ? "warning: " : "");
    add_printable(&text, secret_hidden(arena, problem->message), strlen(problem->message));
    if (file) {
        add_caret(&text, line, at, problem->place.length);
    }
    return text_string(&text);
}

EbbStatus problems_check(const Problems *problems, EbbError *error) {
    TRY(arena_check(problems->arena, error));
    if (problems->errors == 0) {
        return EBB_OK;
    }
    const size_t room = sizeof error->message - PROBLEMS_NOTE_ROOM;
    Text text = {.arena = problems->arena};
    int64_t left_out = 0;
    EACH(problem, problems->list) {
        if (problem->warning) {
            continue;
        }
        const char *shown = left_out ? "" : problem_render(problems->arena, problem);
        if (left_out || (text.length && text.length + strlen(shown) > room)) {
            left_out++;
        } else {
            text_addf(&text, "%s%s", text.length ? "\n" : "", shown);
        }
    }
    if (left_out) {
        text_addf(&text, "\n... and %s; `ebb check` lists them",
                  text_count(problems->arena, left_out, "more error"));
    }
    return FAIL(error, "%s", text_string(&text));
}

const Column *problems_find_column(Problems *problems, Name name, const char *table,
                                   Columns columns) {
    enum { MOST_LISTED = 12 };
    const Column *column = columns_find(columns, name.text);
    if (column) {
        return column;
    }
    Arena *arena = problems->arena;
    const Names known = columns_names(arena, columns);
    const char *hint = names_suggest(arena, known, name.text);
    if (!*hint && known.count && known.count <= MOST_LISTED) {
        hint = arena_format(arena, " Its columns are %s.", names_join(arena, known, ", "));
    }
    problems_add(problems, name.place, "%s has no column %s.%s", table, name.text, hint);
    return NULL;
}
