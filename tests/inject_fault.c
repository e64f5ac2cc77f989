/* Preloaded into ebb by test_faults.py, to make one chosen call go wrong. $FAULT is "KIND N":
 *
 *   disk      the Nth write to a file, and every later one, finds the disk full
 *   memory    the Nth allocation by libebb fails
 *   truncate  before the Nth read of the file $FAULT_FILE, it loses its second half
 *   rewrite   or gets another last digit
 *   a number  that signal comes before the Nth call that changes a file
 *
 * If there is no Nth call, the number of calls is written to the file `calls` on exit. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name,bugprone-macro-parentheses) */
#define NEXT(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))

static const char *kind = "";
static long chosen;
static atomic_long calls;

static bool is(const char *name) {
    return strncmp(kind, name, strlen(name)) == 0;
}

__attribute__((constructor)) static void start(void) {
    const char *fault = getenv("FAULT");
    if (fault && strchr(fault, ' ')) {
        chosen = strtol(strchr(fault, ' '), NULL, 10);
        kind = fault;
    }
}

__attribute__((destructor)) static void finish(void) {
    const long count = calls;
    kind = "";
    FILE *out = count < chosen ? fopen("calls", "w") : NULL;
    if (out) {
        fprintf(out, "%ld", count);
        fclose(out);
    }
}

static void before_change(void) {
    const int number = (int)strtol(kind, NULL, 10);
    if (number && ++calls == chosen) {
        kill(getpid(), number);
    }
}

static bool is_full(int file) {
    if (file <= STDERR_FILENO) {
        return false;
    }
    before_change();
    if (is("disk") && ++calls >= chosen) {
        errno = ENOSPC;
        return true;
    }
    return false;
}

ssize_t write(int file, const void *bytes, size_t size) {
    return is_full(file) ? -1 : NEXT(write)(file, bytes, size);
}

ssize_t pwrite(int file, const void *bytes, size_t size, off_t at) {
    return is_full(file) ? -1 : NEXT(pwrite)(file, bytes, size, at);
}

ssize_t sendfile(int to, int from, off_t *at, size_t size) {
    return is_full(to) ? -1 : NEXT(sendfile)(to, from, at, size);
}

int fsync(int file) {
    before_change();
    return NEXT(fsync)(file);
}

int rename(const char *from, const char *to) {
    before_change();
    return NEXT(rename)(from, to);
}

ssize_t pread(int file, void *bytes, size_t size, off_t at) {
    const char *path = getenv("FAULT_FILE");
    struct stat named, opened;
    if (path && stat(path, &named) == 0 && fstat(file, &opened) == 0 &&
        named.st_ino == opened.st_ino && ++calls == chosen) {
        const int input = open(path, O_WRONLY);
        if (is("truncate") ? ftruncate(input, named.st_size / 2) != 0
                           : NEXT(pwrite)(input, "7", 1, named.st_size - 2) != 1) {
            abort();
        }
        close(input);
    }
    return NEXT(pread)(file, bytes, size, at);
}

#ifndef SANITIZED /* the sanitizers bring an allocator of their own */
/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *old, size_t size);
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

static bool is_refused(void *caller) {
    struct dl_find_object theirs, ours;
    static void *_Atomic version;
    if (!is("memory")) {
        return false;
    }
    version = version ? version : dlsym(RTLD_DEFAULT, "ebb_version");
    return _dl_find_object(caller, &theirs) == 0 && _dl_find_object(version, &ours) == 0 &&
           theirs.dlfo_map_start == ours.dlfo_map_start && ++calls == chosen;
}

void *malloc(size_t size) {
    return is_refused(__builtin_return_address(0)) ? NULL : __libc_malloc(size);
}

void *calloc(size_t count, size_t size) {
    return is_refused(__builtin_return_address(0)) ? NULL : __libc_calloc(count, size);
}

void *realloc(void *old, size_t size) {
    return is_refused(__builtin_return_address(0)) ? NULL : __libc_realloc(old, size);
}
#endif
/* NOLINTEND(readability-inconsistent-declaration-parameter-name,bugprone-macro-parentheses) */
