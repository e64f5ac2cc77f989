/* Help, written from the tables in commands.c. */
#include "cli.h"

static void write_overview(FILE *out) {
    fputs("ebb keeps a warehouse in step with its sources, deletions included.\n\n"
          "Usage: ebb COMMAND [ARGUMENT...] [--FLAG...]\n\nCommands:\n",
          out);
    for (const Command *command = COMMANDS; command->name; command++) {
        fprintf(out, "  %-15s%s\n", command->name, command->purpose);
    }
    fputs("\nExamples:\n"
          "  ebb sync orders.csv --key order_no\n"
          "  ebb why orders 1002\n"
          "  ebb run --help\n\n"
          "Exit codes: 0 done, 1 failed and nothing changed, 2 wrong usage,\n"
          "3 held by the guard and nothing changed.\n",
          out);
}

static void write_command(const Command *command, FILE *out) {
    fprintf(out, "%s.\n\nUsage: ebb %s%s%s [--FLAG...]\n\n%s\nExamples:\n%s%s", command->purpose,
            command->name, command->usage[0] ? " " : "", command->usage, command->description,
            command->examples, command->flags[0] ? "\nFlags:\n" : "");
    for (const Flag *flag = FLAGS; flag->name; flag++) {
        if (command_takes(command, flag)) {
            char spelling[64];
            snprintf(spelling, sizeof spelling, "--%s %s", flag_word(flag),
                     flag->value ? flag->value : "");
            fprintf(out, "  %-25s %s\n", spelling, flag->help);
        }
    }
}

static void write_group(const char *group, FILE *out) {
    const char *separator = "";
    for (const Command *command = COMMANDS; command->name; command++) {
        if (command_second_word(command, group)) {
            fputs(separator, out);
            write_command(command, out);
            separator = "\n";
        }
    }
}

void help_write(const Call *call, FILE *out) {
    if (call->command) {
        write_command(call->command, out);
    } else if (call->group) {
        write_group(call->group, out);
    } else {
        write_overview(out);
    }
}
