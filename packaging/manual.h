/* ebb_manual is run by the build. It writes the man page and the shell completions from the tables
 * that the command itself parses with, so they cannot drift apart. */
#pragma once

#include "cli.h"

void man_page_write(FILE *out);
void completion_write_bash(FILE *out);
void completion_write_zsh(FILE *out);
void completion_write_fish(FILE *out);
