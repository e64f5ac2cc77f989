/* Any bytes as a script. */
#include "check_script.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Arena arena = {0};
    check_script(&arena, arena_copy(&arena, (const char *)data, size));
    arena_free(&arena);
    return 0;
}
