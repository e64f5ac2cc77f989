/* Reads the command line, calls the library and reports. The exit code is the library's status, and
 * always tells the truth about the warehouse: 1 means that nothing changed. */
#include "cli.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

static void complain(const char *message, const char *ending) {
    fputs("ebb: ", stderr);
    message_write(message, stderr);
    const size_t length = strlen(message);
    fprintf(stderr, "%s%s", length > 0 && message[length - 1] == '\n' ? "" : "\n", ending);
    fflush(stderr);
}

static void report_failure(const Call *call, EbbStatus status, const EbbError *error) {
    complain(error->message, "");
    if (status == EBB_USAGE) {
        fprintf(stderr, "See `ebb %s%s--help`.\n", call->command ? call->command->name : "",
                call->command ? " " : "");
        fflush(stderr);
    }
    if (call->json && call->command && call->command->change) {
        message_write_json(error->message, stdout);
        fflush(stdout);
    }
}

/* A closed standard stream would hand its number to the warehouse, and messages would land in it.
 */
static void occupy_standard_streams(void) {
    for (int descriptor = 0; descriptor <= 2; descriptor++) {
        if (fcntl(descriptor, F_GETFD) < 0 && open("/dev/null", O_RDONLY) < 0) {
            exit(EBB_FAILED);
        }
    }
}

static EbbStatus flush_output(EbbError *error) {
    if (fflush(stdout) == 0 && !ferror(stdout)) {
        return EBB_OK;
    }
    snprintf(error->message, sizeof error->message, "cannot write the output: %s", strerror(errno));
    return EBB_FAILED;
}

static EbbStatus change(const Call *call, Progress *progress, EbbError *error) {
    signal(SIGPIPE, SIG_IGN); /* a reader that has gone must not hide that the run committed */
    EbbSummary *summary = NULL;
    EbbStatus status = call->command->change(call, &summary, error);
    progress_clear(progress);
    if (summary && ebb_summary_write(summary, call->options, stdout, error) != EBB_OK) {
        if (status == EBB_OK && call->dry_run) {
            status = EBB_FAILED;
        } else {
            complain(error->message, status == EBB_OK
                                         ? "The run was applied; `ebb results` shows what it did.\n"
                                         : "The run was held, and no row changed.\n");
        }
    }
    ebb_summary_free(summary);
    return status;
}

static EbbStatus perform(const Call *call, EbbError *error) {
    if (call->help) {
        help_write(call, stdout);
        return flush_output(error);
    }
    if (call->version) {
        printf("ebb %s\n", ebb_version());
        return flush_output(error);
    }
    Progress progress;
    progress_start(&progress, call->options);
    if (call->command->change) {
        return change(call, &progress, error);
    }
    const EbbStatus status = call->command->look(call, error);
    progress_clear(&progress);
    return status == EBB_OK ? flush_output(error) : status;
}

int main(int count, char **words) {
    occupy_standard_streams();
    setvbuf(stderr, NULL, _IOLBF, 0);
    signal(SIGXFSZ, SIG_IGN); /* a limit on file size is then a write error like a full disk */
    if (count < 2) {
        help_write(&(Call){0}, stderr);
        return EBB_USAGE;
    }
    EbbError error = {"out of memory"};
    Call call = {.options = ebb_options_new(), .arguments = calloc((size_t)count, sizeof(char *))};
    EbbStatus status = call.options && call.arguments
                           ? call_parse(&call, words + 1, (size_t)count - 1, &error)
                           : EBB_FAILED;
    if (status == EBB_OK) {
        status = perform(&call, &error);
    }
    if (status == EBB_FAILED || status == EBB_USAGE) {
        if (!progress_reader_gone()) {
            report_failure(&call, status, &error);
        }
        progress_pass_on_signal();
    }
    ebb_options_free(call.options);
    free((void *)call.arguments);
    return (int)status;
}
