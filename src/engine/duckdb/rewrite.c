/* rewrite.h for DuckDB. The drafts lie beside the warehouse under fixed names, which only the
 * holder of its lock uses, so whoever gets the lock next can clear away what a killed process left.
 *
 * The new file is locked from before it gets the warehouse's name until the old one is closed.
 * Closing removes the log of that name, which must not be another process's by then. */
#include "engine/rewrite.h"

#include "base/path.h"
#include "engine/duckdb/engine.h"
#include "engine/duckdb/rewrite.sql.h"
#include "engine/sql.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/limits.h>
#include <math.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

static const char COPY[] = ".ebb-copy", FRESH[] = ".ebb-new", ACL[] = "system.posix_acl_access";
enum { COPY_STEP = 64 << 20 };

static const char *beside(Engine *engine, const char *ending) {
    return arena_format(&engine->arena, "%s%s", engine->path, ending);
}

static EbbStatus cannot(const Engine *engine, const char *deed, EbbError *error) {
    return FAIL(error, "cannot %s %s: %s", deed, engine->options->db, strerror(errno));
}

static void remove_draft(Engine *engine, const char *ending) {
    unlink(beside(engine, ending));
    unlink(arena_format(&engine->arena, "%s%s.wal", engine->path, ending));
}

static void remove_by_prefix(const char *folder, const char *prefix) {
    DIR *files = opendir(folder);
    if (!files) {
        return;
    }
    for (const struct dirent *file; (file = readdir(files));) {
        if (strncmp(file->d_name, prefix, strlen(prefix)) == 0) {
            unlinkat(dirfd(files), file->d_name, 0);
        }
    }
    closedir(files);
}

void engine_duckdb_remove_drafts(Engine *engine) {
    const char *first = beside(engine, ENGINE_DUCKDB_FIRST_DRAFT);
    const char *folder = path_folder(&engine->arena, engine->path);
    if (!engine->arena.failed) { /* an empty prefix would match every file */
        remove_by_prefix(folder, path_base(first));
    }
    remove_draft(engine, COPY);
    remove_draft(engine, FRESH);
}

void engine_duckdb_remove_spill(const char *folder) {
    remove_by_prefix(folder, "duckdb_temp_");
    rmdir(folder);
}

static EbbStatus attach_draft(Engine *engine, const char *ending, const char *name,
                              EbbError *error) {
    Sql sql = {.engine = engine, .arena = &engine->arena, .error = error};
    sql_bind_text(&sql, "path", beside(engine, ending));
    sql_bind(&sql, "name", name);
    int64_t block_size;
    TRY(sql_number(&sql, SQL_BLOCK_SIZE, &block_size));
    sql_bind_number(&sql, "block_size", block_size);
    return sql_run(&sql, "ATTACH {path} AS {name} (TYPE duckdb, BLOCK_SIZE {block_size})");
}

static EbbStatus copy_bytes(Engine *engine, int to, EbbError *error) {
    for (ssize_t copied = 1; copied > 0;) {
        TRY(options_progress(engine->options, "Copying the warehouse", -1, error));
        copied = sendfile(to, engine->original, NULL, COPY_STEP);
        if (copied < 0) {
            return cannot(engine, "copy", error);
        }
    }
    return EBB_OK;
}

EbbStatus engine_work_on_copy(Engine *engine, EbbError *error) {
    TRY(engine_execute(engine, "CHECKPOINT warehouse", NULL, error));
    engine->drafting = true;
    engine->original = open(engine->path, O_RDONLY | O_CLOEXEC);
    if (engine->original < 0) {
        return cannot(engine, "read", error);
    }
    const int copy = open(beside(engine, COPY), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (copy < 0) {
        return cannot(engine, "make a copy beside", error);
    }
    EbbStatus status = copy_bytes(engine, copy, error);
    if (close(copy) != 0 && status == EBB_OK) {
        status = cannot(engine, "copy", error);
    }
    TRY(status);
    TRY(attach_draft(engine, COPY, "_ebb_copy", error));
    return engine_execute(engine, "USE _ebb_copy", NULL, error);
}

/* A list that the draft inherited from its folder must go if the warehouse has none. */
static bool copy_access_list(Engine *engine, const char *draft) {
    void *list = arena_alloc(&engine->arena, XATTR_SIZE_MAX, 1);
    const ssize_t size = getxattr(engine->path, ACL, list, XATTR_SIZE_MAX);
    if (size >= 0) {
        return setxattr(draft, ACL, list, (size_t)size, 0) == 0;
    }
    return errno == ENOTSUP ||
           (errno == ENODATA && (removexattr(draft, ACL) == 0 || errno == ENODATA));
}

static EbbStatus copy_permissions(Engine *engine, const char *draft, EbbError *error) {
    struct stat file;
    if (stat(engine->path, &file) != 0 || chown(draft, file.st_uid, file.st_gid) != 0 ||
        !copy_access_list(engine, draft) || chmod(draft, file.st_mode & ALLPERMS) != 0) {
        return FAIL(error,
                    "cannot give a new file the owner and permissions of %s: %s. Run this as the "
                    "file's owner",
                    engine->options->db, strerror(errno));
    }
    return EBB_OK;
}

/* The rename has happened whether or not this works, so there is no failure to report. */
static void sync_folder(Engine *engine) {
    const int folder = open(path_folder(&engine->arena, engine->path), O_RDONLY | O_CLOEXEC);
    if (folder >= 0) {
        fsync(folder);
        close(folder);
    }
}

/* One transaction, since each commit is a checkpoint. */
static EbbStatus copy_objects(const Sql *sql) {
    Rows copies;
    TRY(engine_begin(sql->engine, sql->error));
    TRY(sql_run(sql, SQL_COPY_DEFINITIONS));
    TRY(sql_rows(sql, SQL_ROW_COPIES, &copies));
    for (size_t i = 0; i < copies.count; i++) {
        TRY(engine_execute(sql->engine, rows_text(copies, i, 0), NULL, sql->error));
    }
    return engine_commit(sql->engine, sql->error);
}

EbbStatus engine_rewrite(Engine *engine, EbbError *error) {
    Sql sql = {.engine = engine, .arena = &engine->arena, .error = error};
    sql_bind(&sql, "current", engine->original >= 0 ? "_ebb_copy" : "warehouse");
    engine_set_activity(engine, "Rewriting the warehouse");
    engine->drafting = true;
    TRY(attach_draft(engine, FRESH, "_ebb_new", error));
    TRY(copy_objects(&sql));
    TRY(sql_run(&sql, SQL_FINISH));
    TRY(engine->original >= 0 ? sql_run(&sql, "DETACH _ebb_copy") : EBB_OK);
    const char *draft = beside(engine, FRESH);
    TRY(copy_permissions(engine, draft, error));
    TRY(options_progress(engine->options, "Committing", -1, error));
    remove_draft(engine, COPY);
    if (rename(draft, engine->path) != 0) {
        return cannot(engine, "replace", error);
    }
    engine->drafting = false;
    engine->last_report = INFINITY;
    sync_folder(engine);
    EbbError unimportant; /* closing the engine lets go of the old file too */
    (void)!engine_execute(engine, "DETACH warehouse", NULL, &unimportant);
    return EBB_OK;
}
