/* The library's progress callback does two jobs: it keeps one line on a terminal up to date, and it
 * is where a signal turns into a request to give up, so that the library can clean up after itself.
 */
#include "cli.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

static const double QUIET_SECONDS = 0.5, REDRAW_SECONDS = 0.1;

/* A signal handler has nowhere else to write. */
static volatile sig_atomic_t caught;

static void on_signal(int number) {
    caught = number;
}

static void catch_once(int number) {
    struct sigaction action;
    if (sigaction(number, NULL, &action) == 0 && action.sa_handler != SIG_IGN) {
        action = (struct sigaction){.sa_handler = on_signal,
                                    .sa_flags = (int)(SA_RESETHAND | SA_RESTART)};
        sigaction(number, &action, NULL);
    }
}

static double seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* A line that wrapped could not be drawn over. */
static void draw(const char *activity, double fraction) {
    struct winsize size = {0};
    const bool known = ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 20;
    char line[256];
    snprintf(line, sizeof line, "%.*s", (known ? size.ws_col : 80) - 10, activity);
    line[strcspn(line, "\n")] = '\0';
    fputs("\r", stderr);
    message_write(line, stderr);
    if (fraction >= 0) {
        fprintf(stderr, "... %.0f%%\033[K", fraction * 100);
    } else {
        fputs("...\033[K", stderr);
    }
    fflush(stderr);
}

static bool report(void *context, const char *activity, double fraction) {
    Progress *progress = context;
    if (!activity[0]) {
        progress_clear(progress);
    } else if (progress->wanted && seconds() >= progress->next) {
        draw(activity, fraction);
        progress->shown = true;
        progress->next = seconds() + REDRAW_SECONDS;
    }
    return !caught;
}

void progress_start(Progress *progress, EbbOptions *options) {
    const char *terminal = getenv("TERM");
    *progress = (Progress){
        .wanted = isatty(STDERR_FILENO) && !(terminal && strcmp(terminal, "dumb") == 0),
        .next = seconds() + QUIET_SECONDS,
    };
    ebb_options_on_progress(options, report, progress);
    catch_once(SIGINT);
    catch_once(SIGTERM);
    catch_once(SIGHUP);
    catch_once(SIGPIPE);
}

void progress_clear(Progress *progress) {
    if (progress->shown) {
        fputs("\r\033[K", stderr);
        fflush(stderr);
        progress->shown = false;
    }
}

bool progress_reader_gone(void) {
    return caught == SIGPIPE;
}

void progress_pass_on_signal(void) {
    if (caught) {
        raise(caught);
    }
}
