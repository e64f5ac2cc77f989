/* Finds a source's files. Folders are listed and their entries matched, in any letter case, so a
 * name is never taken for a pattern and nothing outside the delivery is reached by one. */
#include "intake/find.h"

#include "intake/input.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { DEEPEST_FOLDER = 16, RUN_UP_BYTES = 4096 };

static const char *const ENDINGS[] = {".csv", ".tsv", ".txt"};

static EbbStatus open_path(const EbbOptions *options, const char *path, bool single,
                           Delivery **delivery, EbbError *error) {
    Delivery *made = calloc(1, sizeof *made);
    if (!made) {
        return FAIL_MEMORY(error);
    }
    *made = (Delivery){.options = options,
                       .single = single,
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

static bool is_folder(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

EbbStatus delivery_open(const EbbOptions *options, const char *folder, Delivery **delivery,
                        EbbError *error) {
    struct stat status;
    *delivery = NULL;
    const int cause = stat(folder, &status) != 0 ? errno : S_ISDIR(status.st_mode) ? 0 : ENOTDIR;
    if (cause) {
        return FAIL(error, "cannot read the delivery %s: %s. Name its folder with --data.", folder,
                    strerror(cause));
    }
    return open_path(options, folder, false, delivery, error);
}

EbbStatus delivery_open_file(const EbbOptions *options, const char *path, Delivery **delivery,
                             EbbError *error) {
    struct stat status;
    *delivery = NULL;
    if (stat(path, &status) != 0) {
        return FAIL(error, "cannot read %s: %s", path, strerror(errno));
    }
    return open_path(options, path, true, delivery, error);
}

void delivery_close(Delivery *delivery) {
    if (delivery) {
        arena_free(&delivery->arena);
        free(delivery);
    }
}

static const char *base_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static bool ends_with(const char *name, const char *ending) {
    const size_t length = strlen(name);
    return length > strlen(ending) && strcasecmp(name + length - strlen(ending), ending) == 0;
}

static bool has_known_ending(const char *name) {
    for (size_t i = 0; i < COUNT_OF(ENDINGS); i++) {
        if (ends_with(name, ENDINGS[i])) {
            return true;
        }
    }
    return false;
}

const char *delivery_table_name(Arena *arena, const char *path) {
    size_t length = strlen(path);
    while (length > 1 && path[length - 1] == '/') {
        length--;
    }
    const char *name = base_name(arena_copy(arena, path, length));
    const char *dot = strrchr(name, '.');
    return dot && dot > name && !is_folder(path) ? arena_copy(arena, name, (size_t)(dot - name))
                                                 : name;
}

const char *delivery_relative(const Delivery *delivery, const char *path) {
    const char *rest = path + strlen(delivery->path);
    return *rest ? rest + 1 : base_name(path);
}

static int compare_paths(const void *a, const void *b) {
    return strverscmp(*(const char *const *)a, *(const char *const *)b);
}

static void sort_paths(Names paths) {
    if (paths.count > 1) {
        qsort((void *)paths.items, paths.count, sizeof *paths.items, compare_paths);
    }
}

/* The paths of a folder's entries, without hidden files and spreadsheets' lock files. */
static EbbStatus list_folder(Arena *arena, const char *folder, Names *paths, EbbError *error) {
    *paths = (Names){0};
    DIR *listing = opendir(folder);
    int cause = errno;
    if (listing) {
        for (const struct dirent *entry; errno = 0, entry = readdir(listing);) {
            if (entry->d_name[0] != '.' && strncmp(entry->d_name, "~$", 2) != 0) {
                LIST_ADD(arena, paths, arena_format(arena, "%s/%s", folder, entry->d_name));
            }
        }
        cause = errno;
        closedir(listing);
    }
    if (!listing || cause) {
        return FAIL(error, "cannot read the folder %s: %s", folder, strerror(cause));
    }
    sort_paths(*paths);
    return arena_check(arena, error);
}

/* What exporters and desktops leave beside the parts. */
static bool is_marker(const char *name) {
    return (name[0] == '_' && !has_known_ending(name)) || ends_with(name, ".crc") ||
           ends_with(name, ".sha256") || name_equal(name, "Thumbs.db") ||
           name_equal(name, "desktop.ini");
}

/* Adds a file, or every part in a folder and the folders below it. */
static EbbStatus add_parts(Arena *arena, const char *path, int depth, Names *parts,
                           EbbError *error) {
    if (!is_folder(path)) {
        LIST_ADD(arena, parts, path);
        return EBB_OK;
    }
    if (depth > DEEPEST_FOLDER) {
        return FAIL(error, "%s is more than %d folders deep. A link may lead in a circle.", path,
                    DEEPEST_FOLDER);
    }
    Names entries;
    TRY(list_folder(arena, path, &entries, error));
    EACH(entry, entries) {
        if (!is_marker(base_name(*entry))) {
            TRY(add_parts(arena, *entry, depth + 1, parts, error));
        }
    }
    return EBB_OK;
}

static EbbStatus add_matches(Arena *arena, const char *folder, const char *pattern, Names *parts,
                             EbbError *error) {
    const size_t length = strcspn(pattern, "/");
    const char *first = arena_copy(arena, pattern, length);
    const char *rest = pattern + length + strspn(pattern + length, "/");
    if (strcmp(first, ".") == 0) {
        return add_matches(arena, folder, *rest ? rest : "*", parts, error);
    }
    Names entries;
    TRY(list_folder(arena, folder, &entries, error));
    EACH(entry, entries) {
        const char *name = base_name(*entry);
        const bool named = name_equal(name, first);
        if (!named && fnmatch(first, name, FNM_CASEFOLD) != 0) {
            continue;
        }
        if (*rest && is_folder(*entry)) {
            TRY(add_matches(arena, *entry, rest, parts, error));
        } else if (!*rest && (named || !is_marker(name))) {
            TRY(add_parts(arena, *entry, 0, parts, error));
        }
    }
    return EBB_OK;
}

static bool is_file_of(const char *path, const char *name) {
    const char *base = base_name(path);
    return has_known_ending(base) && (size_t)(strrchr(base, '.') - base) == strlen(name) &&
           strncasecmp(base, name, strlen(name)) == 0;
}

/* The one folder called `name` or, if `files` count, the one such file; NULL if there is none. */
static EbbStatus find_named(Arena *arena, const char *folder, const char *name, bool files,
                            const char **path, EbbError *error) {
    Names entries;
    TRY(list_folder(arena, folder, &entries, error));
    *path = NULL;
    EACH(entry, entries) {
        if (!(name_equal(base_name(*entry), name) && is_folder(*entry)) &&
            !(files && is_file_of(*entry, name))) {
            continue;
        }
        if (*path) {
            return FAIL(error, "both %s and %s could be %s. Remove one%s.", *path, *entry, name,
                        files ? ", or choose with FILE['...'] in DEFINE SOURCE" : "");
        }
        *path = *entry;
    }
    return EBB_OK;
}

static EbbStatus find_in(Arena *arena, const char *folder, const Source *source, Names *parts,
                         EbbError *error) {
    const char *pattern = source->pattern;
    if (!pattern) {
        const char *path = NULL;
        TRY(find_named(arena, folder, source->name, true, &path, error));
        return path ? add_parts(arena, path, 0, parts, error) : EBB_OK;
    }
    if (pattern[0] == '/' || strstr(arena_format(arena, "/%s/", pattern), "/../")) {
        return FAIL(error,
                    "FILE['%s'] of source %s leads out of the delivery. Give a path inside it, and "
                    "name its folder with --data.",
                    pattern, source->name);
    }
    return add_matches(arena, folder, pattern, parts, error);
}

EbbStatus delivery_find(Delivery *delivery, Arena *arena, const Source *source, const char *system,
                        Found *found, EbbError *error) {
    const char *folder = arena_string(arena, delivery->path);
    *found = (Found){.expected = folder};
    if (delivery->single) {
        TRY(add_parts(arena, folder, 0, &found->paths, error));
        return arena_check(arena, error);
    }
    found->expected = arena_format(
        arena, "%s/%s%s%s%s", folder, system ? system : "", system ? "/" : "",
        source->pattern ? source->pattern : source->name, source->pattern ? "" : ".csv");
    if (system) {
        TRY(find_named(arena, folder, system, false, &folder, error));
    }
    if (folder) {
        TRY(find_in(arena, folder, source, &found->paths, error));
    }
    EACH(path, found->paths) {
        LIST_ADD(&delivery->arena, &delivery->read, arena_string(&delivery->arena, *path));
    }
    sort_paths(delivery->read);
    TRY(arena_check(&delivery->arena, error));
    return arena_check(arena, error);
}

static bool was_read(const Delivery *delivery, const char *path) {
    const Names read = delivery->read;
    return read.count && bsearch((const void *)&path, (const void *)read.items, read.count,
                                 sizeof path, compare_paths);
}

Names delivery_unread(const Delivery *delivery, Arena *arena) {
    Names paths = {0};
    Names unread = {0};
    EbbError ignored; /* this is only advice, so what could be listed will do */
    if (!delivery->single) {
        (void)add_parts(arena, delivery->path, 0, &paths, &ignored);
    }
    EACH(path, paths) {
        if (has_known_ending(*path) && !ends_with(*path, ".txt") && !was_read(delivery, *path)) {
            LIST_ADD(arena, &unread, delivery_relative(delivery, *path));
        }
    }
    return unread;
}
