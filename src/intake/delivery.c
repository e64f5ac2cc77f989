/* Finds a source's files. Folders are listed and their entries matched, in any letter case, so a
 * name is never taken for a pattern and nothing outside the delivery is reached by one. */
#include "intake/find.h"

#include "base/path.h"
#include "intake/format/format.h"

#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { DEEPEST_FOLDER = 16, RUN_UP_BYTES = 4096 };

/* One search for files. */
typedef struct Search {
    Tree *tree;
    Arena *arena;
    bool spare_archives; /* those that are still packed stay so */
    Names parts;
    EbbError *error;
} Search;

static EbbStatus open_path(const EbbOptions *options, const char *path, bool single,
                           Delivery **delivery, EbbError *error) {
    Delivery *made = calloc(1, sizeof *made);
    if (!made) {
        return FAIL_MEMORY(error);
    }
    *made = (Delivery){.options = options,
                       .single = single,
                       .tree = {.options = options},
                       .segment_bytes = INPUT_BLOCK,
                       .run_up_bytes = RUN_UP_BYTES,
                       .find = masks_finder(0)};
    size_t length = strlen(path);
    while (length > 1 && path[length - 1] == '/') {
        length--;
    }
    made->path = arena_copy(&made->arena, path, length);
    if (made->arena.failed) {
        delivery_close(made);
        return FAIL_MEMORY(error);
    }
    *delivery = made;
    return EBB_OK;
}

EbbStatus delivery_open(const EbbOptions *options, const char *folder, Delivery **delivery,
                        EbbError *error) {
    struct stat status;
    *delivery = NULL;
    if (stat(folder, &status) != 0) {
        return FAIL(error, "cannot read the delivery %s: %s. Name its folder or zip with --data.",
                    folder, strerror(errno));
    }
    if (!S_ISDIR(status.st_mode) && format_stem_length(folder) &&
        !path_has_ending(folder, ".zip")) {
        return FAIL(error, "the delivery %s is one file. Name its folder with --data.", folder);
    }
    TRY(open_path(options, folder, false, delivery, error));
    if (!S_ISDIR(status.st_mode) &&
        tree_unpack(&(*delivery)->tree, (*delivery)->path, error) != EBB_OK) {
        delivery_close(*delivery);
        *delivery = NULL;
        return EBB_FAILED;
    }
    return EBB_OK;
}

EbbStatus delivery_open_file(const EbbOptions *options, const char *path, Delivery **delivery,
                             EbbError *error) {
    struct stat status;
    *delivery = NULL;
    if (strcmp(path, "-") != 0 && stat(path, &status) != 0) {
        return FAIL(error, "cannot read %s: %s", path, strerror(errno));
    }
    return open_path(options, path, true, delivery, error);
}

EbbStatus delivery_open_bare(const EbbOptions *options, Delivery **delivery, EbbError *error) {
    return open_path(options, "", true, delivery, error);
}

void delivery_close(Delivery *delivery) {
    if (delivery) {
        tree_close(&delivery->tree);
        arena_free(&delivery->arena);
        free(delivery);
    }
}

const char *delivery_table_name(Arena *arena, const char *path) {
    size_t length = strlen(path);
    while (length > 1 && path[length - 1] == '/') {
        length--;
    }
    const char *name = path_base(arena_copy(arena, path, length));
    const char *dot = strrchr(name, '.');
    if (format_stem_length(name)) {
        return arena_copy(arena, name, format_stem_length(name));
    }
    return dot && dot > name && !tree_is_folder(&(Tree){0}, path)
               ? arena_copy(arena, name, (size_t)(dot - name))
               : name;
}

const char *delivery_relative(const Delivery *delivery, const char *path) {
    const size_t length = strlen(delivery->path);
    return strncmp(path, delivery->path, length) == 0 && path[length] == '/' ? path + length + 1
                                                                             : path_base(path);
}

/* What exporters and desktops leave beside the parts. */
static bool is_marker(const char *name) {
    return (name[0] == '_' && !format_stem_length(name)) || path_has_ending(name, ".crc") ||
           path_has_ending(name, ".sha256") || name_equal(name, "Thumbs.db") ||
           name_equal(name, "desktop.ini");
}

static EbbStatus list(const Search *search, const char *folder, Names *entries) {
    return tree_list(search->tree, search->arena, folder, entries, search->error);
}

/* A checksum whose file is not there shows that a snapshot has lost a part. */
static EbbStatus check_summed(const Search *search, Names entries, const char *path) {
    static const char ending[] = ".sha256";
    if (search->spare_archives || !path_has_ending(path, ending)) {
        return EBB_OK;
    }
    const char *part = arena_copy(search->arena, path, strlen(path) - strlen(ending));
    if (format_stem_length(part) && !tree_sorted_have(entries, part)) {
        return FAIL(search->error,
                    "%s is missing, though its checksum is there, so the snapshot may be "
                    "incomplete. Deliver it, or remove %s.",
                    part, path);
    }
    return EBB_OK;
}

/* Adds a file, or every part in a folder and the folders below it. */
static EbbStatus add_parts(Search *search, const char *path, int depth) {
    if (!tree_is_folder(search->tree, path) ||
        (search->spare_archives && path_has_ending(path, ".zip") &&
         !tree_is_unpacked(search->tree, path))) {
        LIST_ADD(search->arena, &search->parts, path);
        return EBB_OK;
    }
    if (depth > DEEPEST_FOLDER) {
        return FAIL(search->error, "%s is more than %d folders deep. A link may lead in a circle.",
                    path, DEEPEST_FOLDER);
    }
    Names entries;
    TRY(list(search, path, &entries));
    EACH(entry, entries) {
        TRY(check_summed(search, entries, *entry));
        if (!is_marker(path_base(*entry))) {
            TRY(add_parts(search, *entry, depth + 1));
        }
    }
    return EBB_OK;
}

static EbbStatus add_matches(Search *search, const char *folder, const char *pattern) {
    const size_t length = strcspn(pattern, "/");
    const char *first = arena_copy(search->arena, pattern, length);
    const char *rest = pattern + length + strspn(pattern + length, "/");
    if (strcmp(first, ".") == 0) {
        return add_matches(search, folder, *rest ? rest : "*");
    }
    const char *sums = arena_format(search->arena, "%s.sha256", first);
    Names entries;
    TRY(list(search, folder, &entries));
    EACH(entry, entries) {
        const char *name = path_base(*entry);
        if (!*rest && fnmatch(sums, name, FNM_CASEFOLD) == 0) {
            TRY(check_summed(search, entries, *entry));
        }
        const bool named = name_equal(name, first);
        if (!named && fnmatch(first, name, FNM_CASEFOLD) != 0) {
            continue;
        }
        if (*rest && tree_is_folder(search->tree, *entry)) {
            TRY(add_matches(search, *entry, rest));
        } else if (!*rest && (named || !is_marker(name))) {
            TRY(add_parts(search, *entry, 0));
        }
    }
    return EBB_OK;
}

/* The one folder called `name` or, if `files` count, the one such file; NULL if there is none. */
static EbbStatus find_named(const Search *search, const char *folder, const char *name, bool files,
                            const char **path) {
    Names entries;
    TRY(list(search, folder, &entries));
    *path = NULL;
    EACH(entry, entries) {
        const char *base = path_base(*entry);
        const bool is_file = files && format_stem_length(base) == strlen(name) &&
                             strncasecmp(base, name, strlen(name)) == 0;
        if (!is_file && !(name_equal(base, name) && tree_is_folder(search->tree, *entry))) {
            continue;
        }
        if (*path) {
            return FAIL(search->error, "both %s and %s could be %s. Remove one%s.", *path, *entry,
                        name, files ? ", or choose with FILE['...'] in DEFINE SOURCE" : "");
        }
        *path = *entry;
    }
    return EBB_OK;
}

static EbbStatus find_in(Search *search, const char *folder, const Source *source,
                         const char *system) {
    if (system) {
        TRY(find_named(search, folder, system, false, &folder));
    }
    if (folder && source->pattern) {
        return add_matches(search, folder, source->pattern);
    }
    const char *path = NULL;
    if (folder) {
        TRY(find_named(search, folder, source->name, true, &path));
    }
    return path ? add_parts(search, path, 0) : EBB_OK;
}

static bool is_data(const char *path) {
    return format_stem_length(path) && !path_has_ending(path, ".txt");
}

/* The only folder in `folder`, if no data lies beside it. Otherwise NULL. */
static EbbStatus find_lone_folder(const Search *search, const char *folder, const char **lone) {
    Names entries;
    size_t count = 0;
    TRY(list(search, folder, &entries));
    *lone = NULL;
    EACH(entry, entries) {
        const bool is_folder = tree_is_folder(search->tree, *entry);
        count += is_folder || is_data(*entry);
        *lone = is_folder ? *entry : *lone;
    }
    *lone = count == 1 ? *lone : NULL;
    return EBB_OK;
}

/* People often pack the folder instead of its files, so a lone folder is searched too. */
static EbbStatus find_source(Search *search, const Delivery *delivery, const Source *source,
                             const char *system) {
    const char *pattern = source->pattern;
    if (pattern &&
        (pattern[0] == '/' || strstr(arena_format(search->arena, "/%s/", pattern), "/../"))) {
        return FAIL(search->error,
                    "FILE['%s'] of source %s leads out of the delivery. Give a path inside it, and "
                    "name its folder with --data.",
                    pattern, source->name);
    }
    TRY(find_in(search, delivery->path, source, system));
    const bool packed = source->fixed || tree_is_unpacked(search->tree, delivery->path);
    const char *folder = packed ? delivery->path : NULL;
    for (int depth = 0; folder && search->parts.count == 0 && depth < DEEPEST_FOLDER; depth++) {
        TRY(find_lone_folder(search, folder, &folder));
        TRY(folder ? find_in(search, folder, source, system) : EBB_OK);
    }
    return EBB_OK;
}

EbbStatus delivery_find(Delivery *delivery, Arena *arena, const Source *source, const char *system,
                        Found *found, EbbError *error) {
    Search search = {.tree = &delivery->tree, .arena = arena, .error = error};
    const char *expected = arena_string(arena, delivery->path);
    if (delivery->single) {
        TRY(add_parts(&search, expected, 0));
    } else {
        TRY(find_source(&search, delivery, source, system));
        expected = arena_format(arena, "%s/%s%s%s%s", expected, system ? system : "",
                                system ? "/" : "", source->pattern ? source->pattern : source->name,
                                source->pattern ? "" : ".csv");
    }
    *found = (Found){.paths = search.parts, .expected = expected};
    EACH(path, found->paths) {
        LIST_ADD(&delivery->arena, &delivery->read, arena_string(&delivery->arena, *path));
    }
    tree_sort(delivery->read);
    TRY(arena_check(&delivery->arena, error));
    return arena_check(arena, error);
}

Names delivery_unread(const Delivery *delivery, Arena *arena) {
    EbbError ignored; /* this is only advice, so what could be listed will do */
    Tree unchanged = delivery->tree;
    Search search = {.tree = &unchanged, .arena = arena, .spare_archives = true, .error = &ignored};
    Names unread = {0};
    if (!delivery->single) {
        (void)add_parts(&search, delivery->path, 0);
    }
    EACH(path, search.parts) {
        if (is_data(*path) && !tree_sorted_have(delivery->read, *path)) {
            LIST_ADD(arena, &unread, delivery_relative(delivery, *path));
        }
    }
    return unread;
}

EbbStatus delivery_open_input(const Delivery *delivery, Arena *arena, const char *name,
                              Spool *spool, InputFile *input, EbbError *error) {
    const char *path = name ? arena_format(arena, "%s/%s", delivery->path, name) : delivery->path;
    TRY(arena_check(arena, error));
    return tree_open(&delivery->tree, arena, path, spool, input, error);
}
