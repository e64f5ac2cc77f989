/* ebb_manual KIND FILE */
#include "manual.h"

#include <stdlib.h>
#include <string.h>

static const struct {
    const char *kind;
    void (*write)(FILE *out);
} WRITERS[] = {
    {"man", man_page_write},
    {"bash", completion_write_bash},
    {"zsh", completion_write_zsh},
    {"fish", completion_write_fish},
};

static int write_file(const char *path, void (*write)(FILE *out)) {
    FILE *out = fopen(path, "w");
    if (out) {
        write(out);
        const bool failed = ferror(out);
        if (fclose(out) == 0 && !failed) {
            return EXIT_SUCCESS;
        }
    }
    perror(path);
    return EXIT_FAILURE;
}

int main(int count, char **words) {
    for (size_t i = 0; count == 3 && i < sizeof WRITERS / sizeof *WRITERS; i++) {
        if (strcmp(words[1], WRITERS[i].kind) == 0) {
            return write_file(words[2], WRITERS[i].write);
        }
    }
    fputs("usage: ebb_manual man|bash|zsh|fish FILE\n", stderr);
    return EXIT_FAILURE;
}
