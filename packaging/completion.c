/* Completions for bash, zsh and fish. What may follow a command or a flag is read from the way its
 * help spells it: a word in lower case stands for itself, and FILE, DIR and the like for a path.
 * Each shell chooses by the words typed so far, since a command's name may have two. */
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

static int first_word_length(const Command *command) {
    return (int)strcspn(command->name, " ");
}

/* NULL for a name of one word. */
static const char *second_word(const Command *command) {
    const char *space = strchr(command->name, ' ');
    return space ? space + 1 : NULL;
}

static void write_bash_command(const Command *command, FILE *out) {
    fprintf(out, "    '%s '*) paths=%s flags='", command->name,
            offer_for(command->usage).paths ? "yes" : "''");
    for (const Flag *flag = FLAGS; flag->name; flag++) {
        if (command_takes(command, flag)) {
            fprintf(out, "--%s ", flag_word(flag));
        }
    }
    fputs("'\n        case $before in\n", out);
    for (const Flag *flag = FLAGS; flag->name; flag++) {
        if (command_takes(command, flag) && flag->value) {
            const Offer offer = offer_for(flag->value);
            fprintf(out, "        --%s) words='%s' paths=%s ;;\n", flag_word(flag), offer.words,
                    offer.paths ? "yes" : "''");
        }
    }
    fputs("        esac ;;\n", out);
}

void completion_write_bash(FILE *out) {
    fputs("# Completion of ebb for bash.\n"
          "_ebb() {\n"
          "    local typed=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD-1]}\n"
          "    local line=${COMP_WORDS[*]:1:COMP_CWORD-1} words='' paths='' flags='' name\n"
          "    if [[ $typed == = ]]; then typed=''; fi\n"
          "    if [[ $before == = ]]; then before=${COMP_WORDS[COMP_CWORD-2]}; fi\n"
          "    line=${line:+$line }\n"
          "    for name in",
          out);
    for (const Command *command = COMMANDS; command->name; command++) {
        fprintf(out, " '%s'", command->name);
    }
    fputs("; do\n"
          "        if [[ $name == \"$line\"* ]]; then name=${name#\"$line\"} words+=\" ${name% "
          "*}\"; fi\n"
          "    done\n"
          "    case $line in\n",
          out);
    for (const Command *command = COMMANDS; command->name; command++) {
        write_bash_command(command, out);
    }
    fputs("    esac\n"
          "    if [[ $typed == -* ]]; then words=\"$flags --help\" paths=''; fi\n"
          "    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$typed\")\n"
          "    if [[ $paths ]]; then compopt -o default 2>/dev/null; fi\n"
          "    return 0\n"
          "}\n"
          "complete -F _ebb ebb\n",
          out);
}

static void write_zsh_action(Offer offer, FILE *out) {
    if (offer.words[0] && !offer.paths) {
        fprintf(out, "(%s)'", offer.words);
    } else {
        fputs(offer.paths ? "_files'" : " '", out);
    }
}

static void write_zsh_command(const Command *command, FILE *out) {
    const int words = second_word(command) ? 2 : 1;
    fprintf(out, "'%s '*)\n    shift %d words\n    ((CURRENT -= %d))\n", command->name, words,
            words);
    fputs("    _arguments -S '--help[Show the help.]'", out);
    for (const Flag *flag = FLAGS; flag->name; flag++) {
        if (!command_takes(command, flag)) {
            continue;
        }
        fprintf(out, " \\\n        '*--%s%s[", flag_word(flag), flag->value ? "=" : "");
        write_quoted(flag->help, "[]\\", out);
        fputs(flag->value ? "]:" : "]'", out);
        if (flag->value) {
            write_quoted(flag->value, ":\\", out);
            fputs(":", out);
            write_zsh_action(offer_for(flag->value), out);
        }
    }
    fputs(" \\\n        '*:argument:", out);
    write_zsh_action((Offer){.paths = offer_for(command->usage).paths}, out);
    fputs(" ;;\n", out);
}

void completion_write_zsh(FILE *out) {
    fputs("#compdef ebb\n"
          "local -a all=(\n",
          out);
    for (const Command *command = COMMANDS; command->name; command++) {
        fprintf(out, "    '%s:", command->name);
        write_quoted(command->purpose, "\\", out);
        fputs("'\n", out);
    }
    fputs(")\n"
          "local line=\"${words[2,CURRENT-1]} \"\n"
          "case $line in\n",
          out);
    for (const Command *command = COMMANDS; command->name; command++) {
        write_zsh_command(command, out);
    }
    fputs("*)\n"
          "    line=${line# }\n"
          "    local -aU next=(${${${(M)all:#$line*}#$line}/(#b)(#s)([a-z]##) *:*/$match[1]})\n"
          "    _describe command next ;;\n"
          "esac\n",
          out);
}

static void write_fish_description(const char *description, FILE *out) {
    fputs(" -d '", out);
    write_quoted(description, "\\", out);
    fputs("'\n", out);
}

static void write_fish_name(const Command *command, FILE *out) {
    const int length = first_word_length(command);
    fprintf(out, "\ncomplete -c ebb -n '__ebb_typed \"\"' -a %.*s", length, command->name);
    if (second_word(command)) {
        fprintf(out, "\ncomplete -c ebb -n '__ebb_typed \"%.*s \"' -a %s", length, command->name,
                second_word(command));
    }
    write_fish_description(command->purpose, out);
}

static void write_fish_opening(const Command *command, FILE *out) {
    fprintf(out, "complete -c ebb -n '__ebb_typed \"%s *\"'", command->name);
}

static void write_fish_command(const Command *command, FILE *out) {
    write_fish_name(command, out);
    if (offer_for(command->usage).paths) {
        write_fish_opening(command, out);
        fputs(" -F\n", out);
    }
    for (const Flag *flag = FLAGS; flag->name; flag++) {
        if (!command_takes(command, flag)) {
            continue;
        }
        write_fish_opening(command, out);
        fprintf(out, " -l %s", flag_word(flag));
        if (flag->value) {
            const Offer value = offer_for(flag->value);
            fprintf(out, " %s -a '%s'", value.paths ? "-rF" : "-x", value.words);
        }
        write_fish_description(flag->help, out);
    }
}

void completion_write_fish(FILE *out) {
    fputs("# Completion of ebb for fish.\n"
          "function __ebb_typed --argument-names pattern\n"
          "    set -l typed (string join '' -- (commandline -opc)[2..-1]' ')\n"
          "    string match -q -- $pattern \"$typed\"\n"
          "end\n"
          "complete -c ebb -f\n"
          "complete -c ebb -l help -d 'Show the help.'\n",
          out);
    for (const Command *command = COMMANDS; command->name; command++) {
        write_fish_command(command, out);
    }
}
