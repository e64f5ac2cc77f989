/* Finds and reads a script's files, from a folder or from texts that the caller has kept. A file is
 * known by its text, so one that is reached twice, under whatever names, is parsed once. */
#include "script/parser.h"

#include "base/text.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

const ScriptFile *parser_admit_file(Parser *parser, Place place, const ScriptFile *file) {
    parser->bytes += strlen(file->text);
    if (parser->bytes > MAX_SCRIPT_BYTES || parser->plan->files.count >= MAX_SCRIPT_FILES) {
        problems_add(parser->problems, place,
                     "%s is too much: a script may have %d files and %d MiB in all", file->path,
                     MAX_SCRIPT_FILES, MAX_SCRIPT_BYTES >> 20);
        parser->halted = true;
        return NULL;
    }
    LIST_ADD(parser->arena, &parser->plan->files, file);
    return file;
}

/* Reads no more than it takes to tell that a file is too large. Gives errno, or 0. */
static int read_text(const char *path, Text *text) {
    FILE *stream = fopen(path, "rbe");
    if (!stream) {
        return errno;
    }
    char block[BUFSIZ];
    size_t length = sizeof block;
    while (length == sizeof block && text->length <= MAX_SCRIPT_BYTES && !text->arena->failed) {
        length = fread(block, 1, sizeof block, stream);
        text_add_bytes(text, block, length);
    }
    const int failure = ferror(stream) ? errno : 0;
    fclose(stream);
    return failure;
}

const ScriptFile *parser_read_file(Parser *parser, Place place, const char *name,
                                   const char *path) {
    static const char bom[] = "\xEF\xBB\xBF";
    Text text = {.arena = parser->arena};
    const int failure = read_text(path, &text);
    if (failure) {
        problems_add(parser->problems, place, "cannot read the script %s: %s", path,
                     strerror(failure));
        return NULL;
    }
    const char *bytes = text_string(&text);
    if (strlen(bytes) != text.length) {
        problems_add(parser->problems, place, "%s is not UTF-8 text; save the script as UTF-8",
                     path);
        return NULL;
    }
    ScriptFile *file = ARENA_NEW(parser->arena, ScriptFile);
    if (!file) {
        return NULL;
    }
    *file = (ScriptFile){name, arena_string(parser->arena, path),
                         strncmp(bytes, bom, strlen(bom)) == 0 ? bytes + strlen(bom) : bytes};
    return parser_admit_file(parser, place, file);
}

static const ScriptFile *file_named(ScriptFiles files, const char *name) {
    EACH(file, files) {
        if (strcmp((*file)->name, name) == 0) {
            return *file;
        }
    }
    return NULL;
}

static const ScriptFile *file_like(ScriptFiles files, const ScriptFile *file) {
    EACH(other, files) {
        if (strcmp((*other)->text, file->text) == 0) {
            return *other;
        }
    }
    return NULL;
}

/* Beside the main file, or in Oracle's folder for the kind, there or one level up. */
static const char *find_path(const Parser *parser, const char *name, const char *kind_folder) {
    Arena *arena = parser->arena;
    const char *const paths[] = {
        *name == '/' ? name : arena_format(arena, "%s%s", parser->folder, name),
        arena_format(arena, "%s%s/%s", parser->folder, kind_folder, name),
        arena_format(arena, "%s../%s/%s", parser->folder, kind_folder, name)};
    for (size_t i = 0; i < (*kind_folder ? COUNT_OF(paths) : 1); i++) {
        struct stat status;
        if (stat(paths[i], &status) == 0 ? S_ISREG(status.st_mode) : errno == EACCES) {
            return paths[i];
        }
    }
    return NULL;
}

/* Whether the file exists. */
static bool include(Parser *parser, Name name, const char *kind_folder) {
    const ScriptFiles before = parser->plan->files;
    const ScriptFile *file = file_named(before, name.text);
    if (!file) {
        const char *path = parser->folder ? find_path(parser, name.text, kind_folder) : NULL;
        const ScriptFile *given = file_named(parser->given, name.text);
        if (!path && !given) {
            return false;
        }
        file = given ? parser_admit_file(parser, name.place, given)
                     : parser_read_file(parser, name.place, name.text, path);
    }
    if (file && file_like(parser->open, file)) {
        problems_add(parser->problems, name.place,
                     "%s is already being read: these files include each other in a cycle",
                     name.text);
    } else if (file && !file_like(before, file) &&
               parser_has_room(parser, parser->open.count, MAX_INCLUDE_DEPTH,
                               "files that include one another")) {
        parse_file(parser, file);
    }
    return true;
}

void parser_include_metadata(Parser *parser) {
    include(parser, (Name){.text = "sources.hrf"}, "");
}

void parse_include(Parser *parser) {
    static const char *const kinds[] = {"HRF", "FUNCTION", "PARAMETER", NULL};
    static const char *const folders[] = {"", "Function", "Parameter"};
    static const char *const endings[] = {".hrf", ".func", ".param"};
    const int kind = parser_choose(parser, kinds);
    if (kind < 0) {
        parser_expected(parser, "HRF, FUNCTION or PARAMETER");
        return;
    }
    const Name name = parse_string(parser, "a file's name, between quotes");
    if (parser->lost || include(parser, name, folders[kind])) {
        return;
    }
    const Name ended = {arena_format(parser->arena, "%s%s", name.text, endings[kind]), name.place};
    if (!include(parser, ended, folders[kind])) {
        problems_add(parser->problems, name.place,
                     "there is no file %s; names count from the main script's folder", name.text);
    }
}
