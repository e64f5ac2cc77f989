/* The man page, in roff. */
#include "manual.h"

static const char OPENING[] =
    ".SH NAME\n"
    "ebb \\- keep a warehouse in step with its sources, deletions included\n"
    ".SH SYNOPSIS\n"
    ".B ebb\n"
    ".I COMMAND\n"
    "[\\fIARGUMENT\\fR...] [\\fB\\-\\-\\fIFLAG\\fR...]\n"
    ".SH DESCRIPTION\n"
    "ebb finds the rows that have left a source, holds back deletions that look like accidents,\n"
    "carries the rest through to derived tables, and can say afterwards why each row went or\n"
    "stayed. The warehouse is one DuckDB file. A run is all or nothing.\n";

static const char CLOSING[] =
    ".SH EXIT STATUS\n"
    ".TP\n0\nDone.\n"
    ".TP\n1\nFailed, and nothing changed.\n"
    ".TP\n2\nWrong usage.\n"
    ".TP\n3\nHeld by the guard, and no row changed.\n"
    ".SH ENVIRONMENT\n"
    ".TP\n.B EBB_DB\nThe warehouse, unless \\fB\\-\\-db\\fR names another.\n"
    ".TP\n.B EBB_TRACE\nIf set, each SQL statement and its time go to standard error.\n"
    ".TP\n.B TMPDIR\nThe folder for temporary copies of inputs. The default is \\fI/tmp\\fR.\n"
    ".TP\n.BR EBB_TRINO_PASSWORD \", \" EBB_TRINO_TOKEN \", \" EBB_TRINO_CA\n"
    "For a warehouse in Trino: a password or a token, and the authorities to trust.\n"
    ".SH SEE ALSO\n"
    "The manual, in \\fIshare/doc/ebb\\fR below the prefix that ebb is installed in.\n";

static void write_text(const char *text, FILE *out) {
    for (bool line_start = true; *text; line_start = *text++ == '\n') {
        if (line_start && *text == '.') {
            fputs("\\&", out);
        }
        const char *escape = *text == '\\'   ? "\\e"
                             : *text == '-'  ? "\\-"
                             : *text == '\'' ? "\\(aq"
                             : *text == '`'  ? "\\(ga"
                                             : NULL;
        if (escape) {
            fputs(escape, out);
        } else {
            fputc(*text, out);
        }
    }
}

static void write_flag_name(const Flag *flag, FILE *out) {
    fputs("\\fB\\-\\-", out);
    write_text(flag_word(flag), out);
    fputs("\\fR", out);
}

static void write_command(const Command *command, FILE *out) {
    fprintf(out, ".SS ebb %s ", command->name);
    write_text(command->usage, out);
    fputs("\n", out);
    write_text(command->purpose, out);
    fputs(".\n", out);
    write_text(command->description, out);
    fputs(".PP\n.EX\n", out);
    write_text(command->examples, out);
    fputs(".EE\n", out);
    const char *separator = ".PP\nFlags:\n";
    for (const Flag *flag = FLAGS; flag->name; flag++) {
        if (command_takes(command, flag)) {
            fputs(separator, out);
            write_flag_name(flag, out);
            separator = ",\n";
        }
    }
    fputs("\n", out);
}

static void write_flag(const Flag *flag, FILE *out) {
    fputs(".TP\n", out);
    write_flag_name(flag, out);
    if (flag->value) {
        fputs(" \\fI", out);
        write_text(flag->value, out);
        fputs("\\fR", out);
    }
    fputs("\n", out);
    if (flag_word(flag) != flag->name) {
        fprintf(out, "For %.*s: ", (int)(flag_word(flag) - flag->name) - 1, flag->name);
    }
    write_text(flag->help, out);
    fputs("\n", out);
}

void man_page_write(FILE *out) {
    /* No hyphenation, which would split flags. The end of an example goes back to the mode in HY.
     */
    fprintf(out,
            ".TH EBB 1 \"\" \"ebb %s\" \"User Commands\"\n.nr HY 0\n.nh\n.ad l\n%s.SH COMMANDS\n",
            ebb_version(), OPENING);
    for (const Command *command = COMMANDS; command->name; command++) {
        write_command(command, out);
    }
    fputs(".SH FLAGS\n", out);
    for (const Flag *flag = FLAGS; flag->name; flag++) {
        write_flag(flag, out);
    }
    fputs(CLOSING, out);
}
