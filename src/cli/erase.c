/* `ebb erase` asks before it acts. The question is a dry run, so it shows exactly what would go,
 * and the warehouse is not locked while the answer is awaited. */
#include "cli.h"

#include <poll.h>
#include <string.h>
#include <unistd.h>

static EbbStatus erase(const Call *call, EbbSummary **summary, EbbError *error) {
    return ebb_erase(call->options, call->arguments[0], call->arguments + 1, call->count - 1,
                     summary, error);
}

/* Unlike a read, poll returns when a signal comes. */
static bool answers_yes(void) {
    char answer[16] = "";
    fputs("\nThis cannot be undone. Type yes to erase these rows: ", stderr);
    fflush(stderr);
    return poll(&(struct pollfd){.fd = STDIN_FILENO, .events = POLLIN}, 1, -1) > 0 &&
           fgets(answer, sizeof answer, stdin) && strcasecmp(answer, "yes\n") == 0;
}

EbbStatus erase_after_asking(const Call *call, EbbSummary **summary, EbbError *error) {
    if (call->yes || call->dry_run || !isatty(STDIN_FILENO)) {
        return erase(call, summary, error);
    }
    EbbSummary *preview = NULL;
    EbbStatus status = ebb_erase_preview(call->options, call->arguments[0], call->arguments + 1,
                                         call->count - 1, &preview, error);
    if (status == EBB_OK) {
        status = ebb_summary_write(preview, call->options, stderr, error);
    }
    ebb_summary_free(preview);
    if (status != EBB_OK) {
        return status;
    }
    if (!answers_yes()) {
        snprintf(error->message, sizeof error->message, "nothing was erased");
        return EBB_FAILED;
    }
    status = ebb_options_set(call->options, "yes", NULL, error);
    return status == EBB_OK ? erase(call, summary, error) : status;
}
