#include "base/path.h"

#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

const char *path_resolve(Arena *arena, const char *path) {
    char resolved[PATH_MAX];
    if (realpath(path, resolved)) {
        return arena_string(arena, resolved);
    }
    if (errno != ENOENT || !realpath(path_folder(arena, path), resolved)) {
        return NULL;
    }
    return arena_format(arena, "%s/%s", resolved[1] ? resolved : "", path_base(path));
}

const char *path_folder(Arena *arena, const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? arena_copy(arena, path, slash == path ? 1 : (size_t)(slash - path)) : ".";
}

const char *path_base(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *path_relative(Arena *arena, const char *folder, const char *path) {
    const char *from = arena_format(arena, "%s/", strcmp(folder, "/") == 0 ? "" : folder);
    size_t shared = 0;
    for (size_t i = 0; from[i] && from[i] == path[i]; i++) {
        shared = from[i] == '/' ? i + 1 : shared;
    }
    Text relative = {.arena = arena};
    for (const char *at = from + shared; *at; at++) {
        text_add(&relative, *at == '/' ? "../" : "");
    }
    text_add(&relative, path + shared);
    return text_string(&relative);
}

/* Some file systems offer only one of the two calls. */
bool path_publish(const char *draft, const char *path) {
    return renameat2(AT_FDCWD, draft, AT_FDCWD, path, RENAME_NOREPLACE) == 0 ||
           (errno != EEXIST && link(draft, path) == 0);
}

bool path_has_ending(const char *path, const char *ending) {
    const size_t length = strlen(path);
    return length > strlen(ending) && strcasecmp(path + length - strlen(ending), ending) == 0;
}
