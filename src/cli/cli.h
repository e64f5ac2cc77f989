/* The ebb command: words in, one call of the library, an exit code out. */
#pragma once

#include "ebb.h"

typedef struct Flag {
    const char *name;  /* the library's option, but for --run and --revoke; COMMAND:FLAG if it has a
                          meaning of  its own there */
    const char *value; /* what help calls its value; NULL for a switch */
    const char *help;
} Flag;

typedef struct Command Command;

/* A command line, understood. */
typedef struct Call {
    const Command *command; /* NULL if none is named */
    const char *group;      /* or only the first word of several commands' names, such as "user" */
    const char **arguments;
    size_t count;
    EbbOptions *options;
    int64_t run; /* --run, or 0 */
    bool help, version, json, dry_run, yes, revoke;
} Call;

struct Command {
    const char *name, *usage;
    const char *purpose; /* one line */
    size_t least, most;  /* arguments */
    /* One of these is set. */
    EbbStatus (*change)(const Call *call, EbbSummary **summary, EbbError *error);
    EbbStatus (*look)(const Call *call, EbbError *error);
    const char *flags; /* their names, each followed by a space */
    const char *description, *examples;
};

/* Each ends with an entry that has no name. */
extern const Command COMMANDS[];
extern const Flag FLAGS[];

/* As it is typed, after the dashes. */
const char *flag_word(const Flag *flag);
bool command_takes(const Command *command, const Flag *flag);
/* The rest of a command's name after the word `first`: "" or a second word. NULL if it starts with
 * another word. */
const char *command_second_word(const Command *command, const char *first);

/* Fills in `call`, whose options and room for `count` arguments the caller provides. */
EBB_CHECKED EbbStatus call_parse(Call *call, char *const *words, size_t count, EbbError *error);
EBB_CHECKED EbbStatus call_parse_run(const char *text, int64_t *run, EbbError *error);
/* Returns EBB_USAGE. */
EBB_CHECKED __attribute__((format(printf, 2, 3))) EbbStatus usage_error(EbbError *error,
                                                                        const char *format, ...);

/* The help for the call's command or group, or else for all. */
void help_write(const Call *call, FILE *out);

enum { PASSWORD_SIZE = 4096 };
EBB_CHECKED EbbStatus password_read(char password[PASSWORD_SIZE], EbbError *error);

/* Erases the row that the call names. On a terminal, it first shows what would go and asks. */
EBB_CHECKED EbbStatus erase_after_asking(const Call *call, EbbSummary **summary, EbbError *error);

/* The line on standard error that shows what is under way. */
typedef struct Progress {
    bool wanted, shown;
    double next; /* when it may be drawn again */
} Progress;

/* From now on, a signal that would end the process makes the operation give up. A second one
 * does end it. */
void progress_start(Progress *progress, EbbOptions *options);
void progress_clear(Progress *progress);
/* Whether the output went to a pipe whose reader, such as `head`, has had enough. */
bool progress_reader_gone(void);
/* If a signal stopped the operation, ends the process with it, so that a calling shell stops too.
 */
void progress_pass_on_signal(void);

/* Writes a message, which may quote the user's files, so that a terminal only shows it. */
void message_write(const char *message, FILE *out);
/* Writes a failure as one JSON object. */
void message_write_json(const char *message, FILE *out);
