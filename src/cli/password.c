/* A password comes from the terminal, twice and unseen, or else from standard input's first line.
 * It is never an argument, which other users of the machine could read. */
#include "cli.h"

#include <string.h>
#include <termios.h>
#include <unistd.h>

static bool read_line(char line[PASSWORD_SIZE]) {
    const bool got = fgets(line, PASSWORD_SIZE, stdin) != NULL;
    line[got ? strcspn(line, "\r\n") : 0] = '\0';
    return got;
}

/* With signals off, Ctrl-C cannot leave the terminal mute. It ends the line instead. */
static bool ask(const char *prompt, const struct termios *usual, char line[PASSWORD_SIZE]) {
    struct termios mute = *usual;
    mute.c_lflag &= ~(tcflag_t)(ECHO | ISIG);
    mute.c_cc[VEOL] = usual->c_cc[VINTR];
    tcsetattr(STDIN_FILENO, TCSAFLUSH, &mute);
    fputs(prompt, stderr);
    fflush(stderr);
    const ssize_t length = read(STDIN_FILENO, line, PASSWORD_SIZE - 1);
    tcsetattr(STDIN_FILENO, TCSAFLUSH, usual);
    fputs("\n", stderr);
    const bool whole = length > 0 && line[length - 1] == '\n';
    line[whole ? length - 1 : 0] = '\0';
    return whole;
}

EbbStatus password_read(char password[PASSWORD_SIZE], EbbError *error) {
    struct termios usual;
    char again[PASSWORD_SIZE];
    const char *problem = NULL;
    if (tcgetattr(STDIN_FILENO, &usual) != 0) {
        problem = read_line(password) ? NULL : "standard input has no password";
    } else if (!ask("New password: ", &usual, password) || !ask("Again: ", &usual, again)) {
        problem = "no password was given, and nothing changed";
    } else if (strcmp(password, again) != 0) {
        problem = "the two passwords differ, and nothing changed";
    }
    snprintf(error->message, sizeof error->message, "%s", problem ? problem : "");
    return problem ? EBB_FAILED : EBB_OK;
}
