/* A path that starts with that of an unpacked archive is answered from its sorted members, and any
 * other by the file system. */
#include "intake/tree.h"

#include "base/path.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

void tree_close(Tree *tree) {
    spool_close(&tree->spool);
    arena_free(&tree->arena);
}

static int compare_paths(const void *a, const void *b) {
    return strverscmp(*(const char *const *)a, *(const char *const *)b);
}

void tree_sort(Names paths) {
    if (paths.count > 1) {
        qsort((void *)paths.items, paths.count, sizeof *paths.items, compare_paths);
    }
}

bool tree_sorted_have(Names paths, const char *path) {
    return paths.count && bsearch((const void *)&path, (const void *)paths.items, paths.count,
                                  sizeof path, compare_paths);
}

static int compare_members(const void *a, const void *b) {
    return strcmp(((const InputFile *)a)->path, ((const InputFile *)b)->path);
}

/* The position of the first member whose path is not less than `stem` followed by `last`. */
static size_t seek_member(const Tree *tree, const char *stem, char last) {
    const size_t length = strlen(stem);
    size_t low = 0;
    for (size_t high = tree->members.count; low < high;) {
        const size_t middle = (low + high) / 2;
        const char *path = tree->members.items[middle].path;
        const int order = strncmp(path, stem, length);
        if (order < 0 || (order == 0 && (unsigned char)path[length] < (unsigned char)last)) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

static bool is_below(const char *path, const char *folder) {
    return strncmp(path, folder, strlen(folder)) == 0 && path[strlen(folder)] == '/';
}

static bool has_member_below(const Tree *tree, size_t at, const char *folder) {
    return at < tree->members.count && is_below(tree->members.items[at].path, folder);
}

static const InputFile *find_member(const Tree *tree, const char *path) {
    const size_t at = seek_member(tree, path, '\0');
    const InputFile *member = at < tree->members.count ? &tree->members.items[at] : NULL;
    return member && strcmp(member->path, path) == 0 ? member : NULL;
}

static const char *archive_of(const Tree *tree, const char *path) {
    EACH(archive, tree->archives) {
        if (strcmp(path, *archive) == 0 || is_below(path, *archive)) {
            return *archive;
        }
    }
    return NULL;
}

bool tree_is_unpacked(const Tree *tree, const char *path) {
    return archive_of(tree, path) != NULL;
}

EbbStatus tree_unpack(Tree *tree, const char *path, EbbError *error) {
    InputFile archive;
    Spool piped = {0};
    path = arena_string(&tree->arena, path);
    EbbStatus status = input_open(&tree->arena, path, &piped, &archive, error);
    if (status == EBB_OK) {
        status =
            zip_unpack(tree->options, &tree->arena, &archive, &tree->spool, &tree->members, error);
    }
    spool_close(&piped);
    if (tree->members.count > 1) {
        qsort(tree->members.items, tree->members.count, sizeof(InputFile), compare_members);
    }
    TRY(status);
    for (size_t i = 0; i < tree->members.count; i++) {
        const char *member = tree->members.items[i].path;
        if ((i > 0 && strcmp(member, tree->members.items[i - 1].path) == 0) ||
            tree_is_folder(tree, member) ||
            has_member_below(tree, seek_member(tree, member, '/'), member)) {
            return FAIL(error, "%s is in its archive twice. Pack it anew.", member);
        }
    }
    LIST_ADD(&tree->arena, &tree->archives, path);
    return arena_check(&tree->arena, error);
}

static bool is_folder_on_disk(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool tree_is_folder(const Tree *tree, const char *path) {
    if (tree_is_unpacked(tree, path)) {
        return !find_member(tree, path);
    }
    return path_has_ending(path, ".zip") || is_folder_on_disk(path);
}

static bool is_hidden(const char *name) {
    return name[0] == '.' || strncmp(name, "~$", 2) == 0 || strncmp(name, "__MACOSX", 8) == 0;
}

static void list_members(const Tree *tree, Arena *arena, const char *folder, Names *paths) {
    const size_t skipped = strlen(folder) + 1;
    for (size_t at = seek_member(tree, folder, '/'); has_member_below(tree, at, folder); at++) {
        const char *path = tree->members.items[at].path;
        const bool listed = paths->count && is_below(path, paths->items[paths->count - 1]);
        if (!listed && !is_hidden(path + skipped)) {
            LIST_ADD(arena, paths, arena_copy(arena, path, skipped + strcspn(path + skipped, "/")));
        }
    }
}

static EbbStatus list_disk(Arena *arena, const char *folder, Names *paths, EbbError *error) {
    DIR *listing = opendir(folder);
    int cause = errno;
    if (listing) {
        for (const struct dirent *entry; errno = 0, entry = readdir(listing);) {
            if (!is_hidden(entry->d_name)) {
                LIST_ADD(arena, paths, arena_format(arena, "%s/%s", folder, entry->d_name));
            }
        }
        cause = errno;
        closedir(listing);
    }
    if (!listing || cause) {
        return FAIL(error, "cannot read the folder %s: %s", folder, strerror(cause));
    }
    return EBB_OK;
}

EbbStatus tree_list(Tree *tree, Arena *arena, const char *folder, Names *paths, EbbError *error) {
    *paths = (Names){0};
    if (!tree_is_unpacked(tree, folder) && path_has_ending(folder, ".zip") &&
        !is_folder_on_disk(folder)) {
        TRY(tree_unpack(tree, folder, error));
    }
    if (tree_is_unpacked(tree, folder)) {
        list_members(tree, arena, folder, paths);
    } else {
        TRY(list_disk(arena, folder, paths, error));
    }
    tree_sort(*paths);
    return arena_check(arena, error);
}

EbbStatus tree_open(const Tree *tree, Arena *arena, const char *path, Spool *spool,
                    InputFile *input, EbbError *error) {
    const InputFile *member = find_member(tree, path);
    if (!member) {
        TRY(input_open(arena, path, spool, input, error));
        spool_allow(spool, input->size);
        return EBB_OK;
    }
    /* A packed file in an archive may use what the archive has left. */
    spool->allowance = spool->size ? spool->allowance : tree->spool.allowance;
    *input = *member;
    input->path = path;
    const InputFile *sums = find_member(tree, arena_format(arena, "%s.sha256", path));
    return sums ? input_verify(input, sums, error) : EBB_OK;
}
