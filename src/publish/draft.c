/* Files are written into a hidden folder beside the target and synced, and one rename then
 * publishes them all. The system refuses that rename if the target holds anything, so two
 * deliveries can never mix, even when two exports race. */
#include "publish/draft.h"

#include "base/path.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <iconv.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { OPEN_FOLDERS = 16 };

typedef struct DraftFile {
    FILE *bytes;
    iconv_t converter; /* or NULL */
} DraftFile;

/* Makes the folders above `path`, from its `start`th byte on. */
static bool make_parents(Arena *arena, const char *path, size_t start) {
    for (const char *slash = path + start; *slash && (slash = strchr(slash + 1, '/'));) {
        const bool last = !slash[strspn(slash, "/")];
        if (!last && mkdir(arena_copy(arena, path, (size_t)(slash - path)), 0700) != 0 &&
            errno != EEXIST) {
            return false;
        }
    }
    return true;
}

/* Sets errno as the rename would. */
static bool is_free(const char *path) {
    DIR *folder = opendir(path);
    if (!folder) {
        return errno == ENOENT;
    }
    bool empty = true;
    for (const struct dirent *entry; empty && (entry = readdir(folder));) {
        empty = strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0;
    }
    closedir(folder);
    errno = ENOTEMPTY;
    return empty;
}

static EbbStatus fail_target(const Draft *draft, EbbError *error) {
    if (draft->file) {
        return FAIL(error, "cannot write %s: %s", draft->target, strerror(errno));
    }
    if (errno == ENOTEMPTY || errno == EEXIST) {
        return FAIL(error,
                    "%s is not empty, and an export never mixes with other files; name a new "
                    "folder, or empty this one",
                    draft->target);
    }
    if (errno == EBUSY) {
        return FAIL(error, "%s is in use and cannot be replaced whole; name a new folder inside it",
                    draft->target);
    }
    return FAIL(error, "cannot make the folder %s: %s", draft->target, strerror(errno));
}

static EbbStatus make_folder(Draft *draft, EbbError *error) {
    Arena *arena = draft->arena;
    char *pattern =
        (char *)arena_format(arena, "%s/.ebb-export-XXXXXX", path_folder(arena, draft->path));
    TRY(arena_check(arena, error));
    draft->folder = mkdtemp(pattern);
    return draft->folder ? EBB_OK : fail_target(draft, error);
}

EbbStatus draft_begin(Draft *draft, Arena *arena, const char *target, EbbError *error) {
    size_t length = strlen(target);
    while (length > 1 && target[length - 1] == '/') {
        length--;
    }
    *draft = (Draft){.arena = arena, .target = arena_copy(arena, target, length)};
    if (is_free(draft->target) && make_parents(arena, draft->target, 0)) {
        draft->path = path_resolve(arena, draft->target);
    }
    if (!draft->path) {
        return fail_target(draft, error);
    }
    const char *here = path_resolve(arena, ".");
    if (here &&
        strcmp(here, draft->path) == 0) { /* the user's shell would be left in the old one */
        errno = EBUSY;
        return fail_target(draft, error);
    }
    return make_folder(draft, error);
}

EbbStatus draft_begin_file(Draft *draft, Arena *arena, const char *target, EbbError *error) {
    *draft = (Draft){.arena = arena, .target = target, .file = path_base(target)};
    draft->path = make_parents(arena, target, 0) ? path_resolve(arena, target) : NULL;
    struct stat status;
    if (draft->path && stat(draft->path, &status) == 0 && !S_ISREG(status.st_mode)) {
        return FAIL(error, "%s is there already, and is not a plain file; name another", target);
    }
    return draft->path ? make_folder(draft, error) : fail_target(draft, error);
}

/* With no bytes, ends the conversion. */
static bool convert(DraftFile *file, const char *bytes, size_t length) {
    char *in = (char *)bytes;
    for (bool more = true; more;) {
        char converted[1 << 14], *out = converted;
        size_t room = sizeof converted;
        more = iconv(file->converter, bytes ? &in : NULL, &length, &out, &room) == (size_t)-1;
        const size_t size = sizeof converted - room;
        if ((more && errno != E2BIG) || fwrite(converted, 1, size, file->bytes) != size) {
            return false;
        }
    }
    return true;
}

static ssize_t write_file(void *cookie, const char *bytes, size_t length) {
    DraftFile *file = cookie;
    const bool written = file->converter ? convert(file, bytes, length)
                                         : fwrite(bytes, 1, length, file->bytes) == length;
    return written ? (ssize_t)length : 0;
}

static int close_file(void *cookie) {
    DraftFile *file = cookie;
    bool saved = true;
    if (file->bytes) {
        saved = (!file->converter || convert(file, NULL, 0)) && fflush(file->bytes) == 0 &&
                fsync(fileno(file->bytes)) == 0;
        saved = fclose(file->bytes) == 0 && saved;
    }
    if (file->converter) {
        iconv_close(file->converter);
    }
    return saved ? 0 : EOF;
}

static FILE *create_private(const char *path) {
    const int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    FILE *file = descriptor < 0 ? NULL : fdopen(descriptor, "w");
    if (descriptor >= 0 && !file) {
        close(descriptor);
    }
    return file;
}

static bool stays_inside(Arena *arena, const char *name) {
    return name[0] != '/' && !strstr(arena_format(arena, "/%s/", name), "/../");
}

EbbStatus draft_create(const Draft *draft, const char *name, const char *encoding, FILE **file,
                       EbbError *error) {
    if (!stays_inside(draft->arena, name)) {
        return FAIL(error, "cannot export to %s, which lies outside the delivery's folder", name);
    }
    const char *path = arena_format(draft->arena, "%s/%s", draft->folder, name);
    DraftFile *cookie = ARENA_NEW(draft->arena, DraftFile);
    TRY(arena_check(draft->arena, error));
    if (encoding) {
        cookie->converter = iconv_open(encoding, "UTF-8");
        if ((intptr_t)cookie->converter == -1) {
            return FAIL(error, "cannot write the encoding %s", encoding);
        }
    }
    cookie->bytes =
        make_parents(draft->arena, path, strlen(draft->folder)) ? create_private(path) : NULL;
    const cookie_io_functions_t functions = {.write = write_file, .close = close_file};
    *file = cookie->bytes ? fopencookie(cookie, "w", functions) : NULL;
    if (!*file) {
        error_set(error, "cannot create %s/%s: %s", draft->target, name,
                  errno == EEXIST ? "two of the tables are read from that file" : strerror(errno));
        close_file(cookie);
        return EBB_FAILED;
    }
    setvbuf(*file, NULL, _IONBF, 0); /* a buffer could split a character */
    return EBB_OK;
}

EbbStatus draft_reserve(const Draft *draft, const char *name, const char **path, EbbError *error) {
    FILE *file = NULL;
    TRY(draft_create(draft, name, NULL, &file, error));
    *path = arena_format(draft->arena, "%s/%s", draft->folder, name);
    return fclose(file) == 0 ? EBB_OK : FAIL(error, "%s", strerror(errno));
}

EbbStatus draft_sync(const char *path, EbbError *error) {
    const int descriptor = open(path, O_WRONLY | O_CLOEXEC);
    const EbbStatus status =
        descriptor >= 0 && fsync(descriptor) == 0 ? EBB_OK : FAIL(error, "%s", strerror(errno));
    if (descriptor >= 0) {
        close(descriptor);
    }
    return status;
}

EbbStatus draft_publish(Draft *draft, EbbError *error) {
    const char *finished = draft->file
                               ? arena_format(draft->arena, "%s/%s", draft->folder, draft->file)
                               : draft->folder;
    if (rename(finished, draft->path) != 0) {
        return fail_target(draft, error);
    }
    draft->folder = draft->file ? draft->folder : NULL;
    return EBB_OK;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

void draft_discard(Draft *draft) {
    if (draft->folder) {
        nftw(draft->folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
        draft->folder = NULL;
    }
}
