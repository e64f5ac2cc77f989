/* Completions for bash, zsh and fish. What may follow a command or a flag is read from the way its
 * help spells it: a word in lower case stands for itself, and FILE, DIR and the like for a path. */
#include "manual.h"

#include <string.h>

typedef struct Offer {
    char words[256]; /* separated by spaces */
    bool paths;
} Offer;

static Offer offer_for(const char *spelling) {
    static const char *const PATHS[] = {"FILE", "DIR", "SCRIPT", "OLD", "EXPORT", "ZIP"};
    Offer offer = {0};
    for (size_t i = 0; i < sizeof PATHS / sizeof *PATHS; i++) {
        offer.paths = offer.paths || strstr(spelling, PATHS[i]);
    }
    for (const char *at = spelling; *at; at += strcspn(at, "|")) {
        at += strspn(at, "|[ ");
        const size_t length = strspn(at, "abcdefghijklmnopqrstuvwxyz-");
        if (length > 0 && *at != '-' && strchr("|] ", at[length])) {
            const size_t used = strlen(offer.words);
            snprintf(offer.words + used, sizeof offer.words - used, "%s%.*s", used ? " " : "",
                     (int)length, at);
        }
    }
    return offer;
}

/* Writes text that stands inside single quotes, with a backslash before each of `special`. */
static void write_quoted(const char *text, const char *special, FILE *out) {
    for (; *text; text++) {
        if (*text == '\'') {
            fputs("'\\''", out);
        } else {
            fprintf(out, "%s%c", strchr(special, *text) ? "\\" : "", *text);
        }
    }
}

static void write_bash_offer(Offer offer, FILE *out) {
    fprintf(out, "words='%s' paths=%s", offer.words, offer.paths ? "yes" : "");
}

void completion_write_bash(FILE *out) {
    fputs("# Completion of ebb for bash.\n"
          "_ebb() {\n"
          "    local typed=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD-1]}\n"
          "    local words='' paths='' flags=''\n"
          "    if [[ $typed == = ]]; then typed=''; fi\n"
          "    if [[ $before == = ]]; then before=${COMP_WORDS[COMP_CWORD-2]}; fi\n"
          "    case ${COMP_WORDS[*]:1:COMP_CWORD-1} in\n"
          "    '' | help) flags=--version words='",
          out);
    for (const Command *command = COMMANDS; command->name; command++) {
        fprintf(out, "%s ", command->name);
    }
    fputs("help' ;;\n", out);
    for (const Command *command = COMMANDS; command->name; command++) {
        fprintf(out, "    '%s' | '%s '*) ", command->name, command->name);
        write_bash_offer(offer_for(command->usage), out);
        fputs(" flags='", out);
        for (const Flag *flag = FLAGS; flag->name; flag++) {
            if (command_takes(command, flag)) {
                fprintf(out, "--%s ", flag->name);
            }
        }
        fputs("' ;;\n", out);
    }
    fputs("    esac\n"
          "    if [[ $typed == -* ]]; then\n"
          "        words=\"$flags --help\" paths=''\n"
          "    elif ((COMP_CWORD > 2)); then\n"
          "        words=''\n"
          "    fi\n"
          "    case $before in\n",
          out);
    for (const Flag *flag = FLAGS; flag->name; flag++) {
        if (flag->value) {
            fprintf(out, "    --%s) ", flag->name);
            write_bash_offer(offer_for(flag->value), out);
            fputs(" ;;\n", out);
        }
    }
    fputs("    esac\n"
          "    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$typed\")\n"
          "    if [[ $paths ]]; then compopt -o default 2>/dev/null; fi\n"
          "    return 0\n"
          "}\n"
          "complete -F _ebb ebb\n",
          out);
}

static void write_zsh_action(Offer offer, FILE *out) {
    if (offer.words[0]) {
        fprintf(out, "(%s)'", offer.words);
    } else {
        fputs(offer.paths ? "_files'" : " '", out);
    }
}

static void write_zsh_command(const Command *command, FILE *out) {
    fprintf(out, "%s)\n    _arguments -S '--help[Show the help.]'", command->name);
    for (const Flag *flag = FLAGS; flag->name; flag++) {
        if (!command_takes(command, flag)) {
            continue;
        }
        fprintf(out, " \\\n        '*--%s%s[", flag->name, flag->value ? "=" : "");
        write_quoted(flag->help, "[]\\", out);
        fputs(flag->value ? "]:" : "]'", out);
        if (flag->value) {
            write_quoted(flag->value, ":\\", out);
            fputs(":", out);
            write_zsh_action(offer_for(flag->value), out);
        }
    }
    const Offer offer = offer_for(command->usage);
    fputs(" \\\n        '1:argument:", out);
    write_zsh_action(offer, out);
    fputs(" '*:argument:", out);
    write_zsh_action((Offer){.paths = offer.paths}, out);
    fputs(" ;;\n", out);
}

void completion_write_zsh(FILE *out) {
    fputs("#compdef ebb\n"
          "if ((CURRENT == 2)); then\n"
          "    local -a ebb_commands=(\n",
          out);
    for (const Command *command = COMMANDS; command->name; command++) {
        fprintf(out, "        '%s:", command->name);
        write_quoted(command->purpose, "\\", out);
        fputs("'\n", out);
    }
    fputs("    )\n"
          "    _describe command ebb_commands\n"
          "    return\n"
          "fi\n"
          "shift words\n"
          "((CURRENT--))\n"
          "case $words[1] in\n",
          out);
    for (const Command *command = COMMANDS; command->name; command++) {
        write_zsh_command(command, out);
    }
    fputs("esac\n", out);
}

static void write_fish_line(const Command *command, FILE *out) {
    fprintf(out, "complete -c ebb -n '__fish_seen_subcommand_from %s'", command->name);
}

static void write_fish_description(const char *description, FILE *out) {
    fputs(" -d '", out);
    write_quoted(description, "\\", out);
    fputs("'\n", out);
}

static void write_fish_command(const Command *command, FILE *out) {
    fprintf(out, "\ncomplete -c ebb -n __fish_use_subcommand -a %s", command->name);
    write_fish_description(command->purpose, out);
    const Offer arguments = offer_for(command->usage);
    write_fish_line(command, out);
    fprintf(out, "%s -a '%s'\n", arguments.paths ? " -F" : "", arguments.words);
    for (const Flag *flag = FLAGS; flag->name; flag++) {
        if (!command_takes(command, flag)) {
            continue;
        }
        write_fish_line(command, out);
        fprintf(out, " -l %s", flag->name);
        if (flag->value) {
            const Offer value = offer_for(flag->value);
            fprintf(out, " %s -a '%s'", value.paths ? "-rF" : "-x", value.words);
        }
        write_fish_description(flag->help, out);
    }
}

void completion_write_fish(FILE *out) {
    fputs("# Completion of ebb for fish.\n"
          "complete -c ebb -f\n"
          "complete -c ebb -l help -d 'Show the help.'\n",
          out);
    for (const Command *command = COMMANDS; command->name; command++) {
        write_fish_command(command, out);
    }
}
