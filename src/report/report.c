/* `ebb report`: the console's page about a run, with its style sheet inside it and no links out. */
#include "report/report.h"

#include "base/path.h"
#include "report/template.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

EbbStatus report_render(const Reading *reading, const LoggedRun *run, const char **html) {
    const Sql *sql = &reading->warehouse.sql;
    json_t *view = json_object();
    const EbbStatus status = view_run_page(reading, run, view);
    *html = template_render(sql->arena, "report.html", view);
    json_decref(view);
    return status == EBB_OK ? arena_check(sql->arena, sql->error) : status;
}

static EbbStatus check_target(const Reading *reading, const char *path) {
    EbbError *error = reading->warehouse.sql.error;
    struct stat target, warehouse;
    if (stat(path, &target) != 0) {
        return EBB_OK;
    }
    if (stat(reading->options->db, &warehouse) == 0 && warehouse.st_dev == target.st_dev &&
        warehouse.st_ino == target.st_ino) {
        return FAIL(error, "%s is the warehouse; name another file for the report", path);
    }
    return S_ISREG(target.st_mode)
               ? EBB_OK
               : FAIL(error, "%s is not a file; without --output, the report is printed", path);
}

/* The file is private, since it holds keys, and appears whole or not at all. */
static EbbStatus write_file(const Reading *reading, const char *name, const char *html) {
    const Sql *sql = &reading->warehouse.sql;
    TRY(check_target(reading, name));
    const char *path = path_resolve(sql->arena, name);
    char *draft = path ? (char *)arena_format(sql->arena, "%s.XXXXXX", path) : NULL;
    const int descriptor = draft ? mkstemp(draft) : -1;
    if (descriptor < 0) {
        return FAIL(sql->error, "cannot write %s: %s", name, strerror(errno));
    }
    const bool written = dprintf(descriptor, "%s", html) >= 0 && fsync(descriptor) == 0;
    if (close(descriptor) != 0 || !written || rename(draft, path) != 0) {
        error_set(sql->error, "cannot write %s: %s", name, strerror(errno));
        unlink(draft);
        return EBB_FAILED;
    }
    return EBB_OK;
}

static EbbStatus write_report(Reading *reading, const void *request) {
    const int64_t asked = *(const int64_t *)request;
    const EbbOptions *options = reading->options;
    const Sql *sql = &reading->warehouse.sql;
    const LoggedRun *run = NULL;
    TRY(view_find_run(reading, asked, &run));
    if (!run) {
        return FAIL(sql->error, "there is no run%s%s%s; `ebb runs` lists them",
                    asked ? arena_format(sql->arena, " %" PRId64, asked) : "",
                    options->source ? " of the source " : "",
                    options->source ? options->source : "");
    }
    const char *html = NULL;
    TRY(report_render(reading, run, &html));
    return options->output ? write_file(reading, options->output, html)
                           : output_text(reading->output, html, sql->error);
}

EbbStatus ebb_report(const EbbOptions *options, int64_t run, FILE *out, EbbError *error) {
    TRY(engine_require_file(options, "ebb report", error));
    return reading_do(options, out, write_report, &run, error);
}
