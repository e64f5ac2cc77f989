#include "web/depot.h"

#include "engine/engine.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum { OPEN_FOLDERS = 8 };

static int remove_inner(const char *path, const struct stat *file, int kind, struct FTW *place) {
    (void)file, (void)kind;
    if (place->level > 0) {
        remove(path);
    }
    return 0;
}

static void empty_folder(const char *folder) {
    nftw(folder, remove_inner, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

void depot_remove(const char *folder) {
    empty_folder(folder);
    rmdir(folder);
}

EbbStatus depot_open(Depot *depot, Arena *arena, const EbbOptions *options, EbbError *error) {
    const char *location = engine_location(arena, options);
    const char *path = arena_format(arena, "%s.uploads", location ? location : options->db);
    TRY(arena_check(arena, error));
    const int lock = mkdir(path, 0700) == 0 || errno == EEXIST
                         ? open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)
                         : -1;
    if (lock < 0) {
        return FAIL(error, "cannot make the folder %s for uploads: %s", path, strerror(errno));
    }
    if (flock(lock, LOCK_EX | LOCK_NB) != 0 || fchmod(lock, 0700) != 0) {
        error_set(error, "cannot use the folder %s for uploads: %s", path,
                  errno == EWOULDBLOCK ? "another `ebb serve` has this warehouse"
                                       : strerror(errno));
        close(lock);
        return EBB_FAILED;
    }
    empty_folder(path);
    *depot = (Depot){path, lock};
    return EBB_OK;
}

void depot_close(const Depot *depot) {
    if (depot->path) {
        depot_remove(depot->path);
        close(depot->lock);
    }
}

FILE *depot_scratch(const Depot *depot, Arena *arena) {
    char *name = (char *)arena_format(arena, "%s/download-XXXXXX", depot->path);
    const int descriptor = mkostemp(name, O_CLOEXEC);
    if (descriptor < 0) {
        return NULL;
    }
    unlink(name);
    FILE *file = fdopen(descriptor, "w+");
    if (!file) {
        close(descriptor);
    }
    return file;
}
