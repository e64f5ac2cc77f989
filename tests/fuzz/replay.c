/* Stands in for libFuzzer in an ordinary build: runs a target once on each file that is named. */
#include "target.h"

enum { LARGEST_INPUT = 1 << 20 };

int main(int count, char **paths) {
    static uint8_t data[LARGEST_INPUT];
    REQUIRE(count > 1);
    for (int i = 1; i < count; i++) {
        FILE *file = fopen(paths[i], "rb");
        REQUIRE(file);
        const size_t size = fread(data, 1, sizeof data, file);
        fclose(file);
        fprintf(stderr, "%s\n", paths[i]);
        LLVMFuzzerTestOneInput(data, size);
    }
    return EXIT_SUCCESS;
}
