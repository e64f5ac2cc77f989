/* The command line is read twice: once to sort its words into flags and arguments and so find the
 * command, and once more to hand that command's flags to the library. */
#include "cli.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_NAME = 32 };

typedef struct Word {
    const char *text; /* an argument, or a flag's name */
    size_t length;    /* of a flag's name; 0 for an argument */
    const Flag *flag; /* NULL if there is none of that name */
    const char *value;
} Word;

typedef struct Reader {
    char *const *next, *const *end;
    bool only_arguments; /* after "--" */
} Reader;

/* The best candidate so far for a misspelt name. */
typedef struct Guess {
    const char *name;
    size_t distance;
} Guess;

EbbStatus usage_error(EbbError *error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    return EBB_USAGE;
}

static size_t least(size_t a, size_t b) {
    return a < b ? a : b;
}

/* The length of the longest sequence of letters that both have in the same order. */
static size_t in_common(const char *typed, size_t length, const char *name) {
    size_t best[LONGEST_NAME + 1] = {0};
    for (; *name; name++) {
        for (size_t i = 0, diagonal = 0; i < length; i++) {
            const size_t above = best[i + 1];
            const size_t without = above > best[i] ? above : best[i];
            best[i + 1] = (typed[i] | 0x20) == *name ? diagonal + 1 : without;
            diagonal = above;
        }
    }
    return best[length];
}

static void consider(Guess *guess, const char *typed, size_t length, const char *name) {
    length = least(length, LONGEST_NAME);
    const bool prefix = length >= 3 && strncmp(typed, name, length) == 0;
    const size_t distance = prefix ? 1 : length + strlen(name) - 2 * in_common(typed, length, name);
    if (distance <= (length + 1) / 2 && (!guess->name || distance < guess->distance)) {
        *guess = (Guess){name, distance};
    }
}

/* Keys such as -5 and SQL that opens with a comment are arguments. */
static size_t flag_length(const char *text) {
    if (strncmp(text, "--", 2) != 0) {
        return 0;
    }
    const size_t length = strcspn(text + 2, "= \t\n");
    return text[2 + length] == '=' || text[2 + length] == '\0' ? length : 0;
}

const char *flag_word(const Flag *flag) {
    const char *colon = strchr(flag->name, ':');
    return colon ? colon + 1 : flag->name;
}

static bool word_is(const Word *word, const char *name) {
    return word->length == strlen(name) && strncmp(word->text, name, word->length) == 0;
}

static bool read_word(Reader *reader, Word *word) {
    if (reader->next < reader->end && !reader->only_arguments && strcmp(*reader->next, "--") == 0) {
        reader->only_arguments = true;
        reader->next++;
    }
    if (reader->next == reader->end) {
        return false;
    }
    const char *text = *reader->next++;
    text = !reader->only_arguments && strcmp(text, "-h") == 0 ? "--help" : text;
    text = !reader->only_arguments && strcmp(text, "-o") == 0 ? "--output" : text;
    const size_t length = reader->only_arguments ? 0 : flag_length(text);
    *word = (Word){.text = length ? text + 2 : text, .length = length};
    for (const Flag *flag = FLAGS; flag->name; flag++) {
        word->flag = word_is(word, flag_word(flag)) ? flag : word->flag;
    }
    if (length && word->text[length] == '=') {
        word->value = word->text + length + 1;
    } else if (word->flag && word->flag->value && reader->next < reader->end &&
               !flag_length(*reader->next)) {
        word->value = *reader->next++;
    }
    return true;
}

const char *command_second_word(const Command *command, const char *first) {
    const size_t length = strcspn(command->name, " ");
    const bool starts = strlen(first) == length && strncmp(command->name, first, length) == 0;
    return starts ? command->name + length + (command->name[length] == ' ') : NULL;
}

static EbbStatus find_command(Call *call, const char *name, EbbError *error) {
    Guess guess = {0};
    char choices[128] = "";
    for (const Command *command = COMMANDS; command->name; command++) {
        const char *second = command_second_word(command, name);
        const bool named = second && call->count && strcmp(second, call->arguments[0]) == 0;
        if (second && *second && named) {
            memmove((void *)call->arguments, (const void *)(call->arguments + 1),
                    --call->count * sizeof(char *));
        }
        if (second && (named || !*second)) {
            call->command = command;
            return EBB_OK;
        }
        if (second) {
            const size_t used = strlen(choices);
            snprintf(choices + used, sizeof choices - used, "%s%s", used ? ", " : "", second);
        }
        consider(&guess, name, strlen(name), command->name);
    }
    if (*choices) {
        call->group = name;
        return call->help ? EBB_OK
                          : usage_error(error, "%s goes on with one of: %s", name, choices);
    }
    return guess.name
               ? usage_error(error, "there is no command '%s'. Did you mean %s?", name, guess.name)
               : usage_error(error, "there is no command '%s'", name);
}

static EbbStatus refuse_flag(const Command *command, const Word *word, EbbError *error) {
    Guess guess = {0};
    for (const Flag *flag = FLAGS; flag->name; flag++) {
        if (command_takes(command, flag)) {
            consider(&guess, word->text, word->length, flag_word(flag));
        }
    }
    if (word_is(word, "json") && strstr(command->flags, "format")) {
        guess.name = "format json";
    } else if (word_is(word, "format") && command->change) {
        guess.name = "json";
    }
    const int length = (int)least(word->length, LONGEST_NAME);
    return guess.name
               ? usage_error(error, "%s does not take --%.*s. Did you mean --%s?", command->name,
                             length, word->text, guess.name)
               : usage_error(error, "%s does not take --%.*s", command->name, length, word->text);
}

EbbStatus call_parse_run(const char *text, int64_t *run, EbbError *error) {
    char *end = NULL;
    errno = 0;
    *run = strtoll(text, &end, 10);
    if (*end || errno || *run < 1) {
        return usage_error(error, "'%s' is not a run's number; `ebb runs` lists them", text);
    }
    return EBB_OK;
}

static EbbStatus set_flag(Call *call, const Word *word, EbbError *error) {
    const Flag *flag = FLAGS;
    while (flag->name && !(word_is(word, flag_word(flag)) && command_takes(call->command, flag))) {
        flag++;
    }
    if (!flag->name) {
        return refuse_flag(call->command, word, error);
    }
    if (word_is(word, "revoke")) {
        call->revoke = true;
        return word->value ? usage_error(error, "--revoke takes no value") : EBB_OK;
    }
    if (word_is(word, "run")) {
        return call_parse_run(word->value ? word->value : "", &call->run, error);
    }
    return ebb_options_set(call->options, flag->name, word->value, error);
}

static EbbStatus check_count(const Call *call, EbbError *error) {
    const Command *command = call->command;
    if (call->count < command->least) {
        return usage_error(error, "an argument is missing: ebb %s %s", command->name,
                           command->usage);
    }
    if (call->count > command->most) {
        /* A connection's password must not be shown, and may follow a : or an =. */
        const char *extra = call->arguments[command->most];
        const size_t shown = strcspn(extra, ":=");
        return usage_error(error, "'%.*s%s' is one argument too many: ebb %s %s", (int)shown, extra,
                           extra[shown] ? "..." : "", command->name, command->usage);
    }
    return EBB_OK;
}

/* Returns the command's name, or NULL. */
static const char *sort_words(Call *call, Reader reader) {
    const char *name = NULL;
    for (Word word; read_word(&reader, &word);) {
        if (word.length) {
            call->help |= word_is(&word, "help");
            call->version |= word_is(&word, "version");
            call->json |= word_is(&word, "json");
            call->dry_run |= word_is(&word, "dry-run");
            call->yes |= word_is(&word, "yes");
        } else if (name) {
            call->arguments[call->count++] = word.text;
        } else if (strcmp(word.text, "help") == 0) {
            call->help = true;
        } else {
            name = word.text;
        }
    }
    return name;
}

EbbStatus call_parse(Call *call, char *const *words, size_t count, EbbError *error) {
    Reader reader = {.next = words, .end = words + count};
    const char *name = sort_words(call, reader);
    if (!name) {
        return call->help || call->version ? EBB_OK : usage_error(error, "a command is missing");
    }
    EbbStatus status = find_command(call, name, error);
    if (!call->command || call->help || call->version) {
        return status;
    }
    for (Word word; status == EBB_OK && read_word(&reader, &word);) {
        status = word.length ? set_flag(call, &word, error) : EBB_OK;
    }
    return status == EBB_OK ? check_count(call, error) : status;
}
