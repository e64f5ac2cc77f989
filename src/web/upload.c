#include "web/upload.h"

#include "report/display.h"
#include "warehouse/json.h"
#include "web/changing.h"
#include "web/jobs_users.h"
#include "web/routes.h"
#include "web/vet.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

enum { MOST_FILES = 200, KILOBYTE = 1000, MEGABYTE = 1000000, GIGABYTE = 1000000000 };

/* The folder that the files go into, as messages call it. */
static const char DELIVERY[] = "upload";

const char *upload_size_text(Arena *arena, int64_t bytes) {
    const int unit = bytes >= GIGABYTE ? GIGABYTE : bytes >= MEGABYTE ? MEGABYTE : KILOBYTE;
    return arena_format(arena, "%.3g %s", (double)bytes / unit,
                        unit == GIGABYTE   ? "GB"
                        : unit == MEGABYTE ? "MB"
                                           : "kB");
}

static bool may_upload(const Request *request) {
    return !request->server->shared || user_sees(request->user, NULL);
}

static void refuse_write(Request *request) {
    if (errno == ENOSPC || errno == EDQUOT || errno == EFBIG) {
        reply_error(request, MHD_HTTP_INSUFFICIENT_STORAGE,
                    "The server has no room for this upload. Nothing changed.");
    } else {
        reply_fault(request, strerror(errno));
    }
}

bool upload_begin(Request *request) {
    if (!may_upload(request)) {
        reply_error(
            request, MHD_HTTP_FORBIDDEN,
            "All sources share this script's tables, so an upload needs the right `see-all`.");
        return false;
    }
    if (!changing_open_job(request, request->server->shared ? NULL : request->user->source)) {
        return false;
    }
    Job *job = request->job;
    job->task.script = request->server->script;
    job->task.data = arena_format(&job->arena, "%s/%s", job->task.folder, DELIVERY);
    if (mkdir(job->task.data, 0700) != 0) {
        refuse_write(request);
    }
    return !request->reply.status;
}

static bool close_file(Request *request) {
    const bool closed = request->file < 0 || close(request->file) == 0;
    request->file = -1;
    return closed;
}

static bool is_plain_name(Arena *arena, const char *name) {
    return name[0] != '.' && strlen(name) <= NAME_MAX && !strpbrk(name, "/\\") &&
           strcmp(display_string(arena, name), name) == 0;
}

static bool is_open_and_empty(const Request *request, const char *name) {
    const Names names = request->file_names;
    return request->file >= 0 && strcmp(names.items[names.count - 1], name) == 0 &&
           lseek(request->file, 0, SEEK_CUR) == 0;
}

bool upload_open_file(Request *request, const char *name) {
    Arena *arena = &request->arena;
    if (!name) {
        reply_error(request, MHD_HTTP_BAD_REQUEST, "Name the file, as in ?name=export.zip.");
    } else if (is_open_and_empty(request, name)) {
        return true;
    } else if (!is_plain_name(arena, name)) {
        reply_error(request, MHD_HTTP_BAD_REQUEST,
                    "'%s' is not a plain file name. Send folders in a zip.",
                    text_excerpt(arena, name, strlen(name)));
    } else if (names_have(request->file_names, name)) {
        reply_error(request, MHD_HTTP_BAD_REQUEST, "Two files are named %s.", name);
    } else if (request->file_names.count == MOST_FILES) {
        reply_error(request, MHD_HTTP_BAD_REQUEST, "Send more than %d files in a zip.", MOST_FILES);
    } else {
        const char *path = arena_format(arena, "%s/%s", request->job->task.data, name);
        LIST_ADD(arena, &request->file_names, arena_string(arena, name));
        if (arena->failed || !close_file(request) ||
            (request->file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600)) < 0) {
            refuse_write(request);
        }
    }
    return !request->reply.status;
}

void upload_write(Request *request, const char *bytes, size_t length) {
    while (length > 0 && !request->reply.status) {
        const ssize_t written = write(request->file, bytes, length);
        if (written < 0) {
            refuse_write(request);
            return;
        }
        bytes += written;
        length -= (size_t)written;
    }
}

void upload_abandon(Request *request) {
    close_file(request);
    if (request->job) {
        jobs_abandon(&request->server->jobs, request->job);
        request->job = NULL;
    }
}

/* A zip, or an HMIS export in XML, is a whole delivery by itself. */
static bool is_whole_delivery(const Task *task, const char *name) {
    const char *ending = strrchr(name, '.');
    return name_equal(ending, ".zip") || (!task->script && name_equal(ending, ".xml"));
}

/* An upload can take long, so its sender is checked once more. */
void upload_finish(Request *request) {
    const Names names = request->file_names;
    Job *job = request->job;
    if (!close_file(request)) {
        refuse_write(request);
    } else if (names.count == 0) {
        reply_error(request, MHD_HTTP_BAD_REQUEST, "The upload has no file.");
    } else if (vet_user(request) && request_switch(request, "replace", &job->task.replace)) {
        const char *first = names.items[0];
        if (names.count == 1 && is_whole_delivery(&job->task, first)) {
            job->task.data = arena_format(&job->arena, "%s/%s", job->task.data, first);
        }
        job->task.title =
            names.count == 1
                ? arena_string(&job->arena, first)
                : arena_format(&job->arena, "%s and %s", first,
                               text_count(&job->arena, (int64_t)names.count - 1, "more file"));
        changing_submit_job(request);
    }
}

void show_uploads(Request *request) {
    Arena *arena = &request->arena;
    Server *server = request->server;
    json_put(arena, request->view, "jobs", jobs_list(&server->jobs, request->user, arena));
    if (!request->api) {
        json_put_text(arena, request->view, "title", "Upload");
        json_put(arena, request->view, "form",
                 json_pack("{sb sb sb sI ss}", "allowed", may_upload(request), "hmis",
                           !server->script, "replaces", server->replaces, "limit",
                           (json_int_t)server->upload_limit, "limit_text",
                           upload_size_text(arena, server->upload_limit)));
    }
    reply_view(request, MHD_HTTP_OK, "uploads.html");
}
