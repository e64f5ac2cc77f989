/* Any bytes as the text of a DELETEEXPRESSION. */
#include "check_script.h"

#include "base/text.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Arena arena = {0};
    Text script = {.arena = &arena};
    text_add(&script,
             "IMPORT SOURCE g PRIMARYKEY[id]\n"
             "IMPORT SOURCE p PRIMARYKEY[id] PARENT[g[id] MATCHING [n]]\n"
             "IMPORT SOURCE c PRIMARYKEY[id] PARENT[p[id] MATCHING [n]] DELETEEXPRESSION[");
    text_add_quoted(&script, arena_copy(&arena, (const char *)data, size), '\'');
    text_add(&script, "]");
    check_script(&arena, text_string(&script));
    arena_free(&arena);
    return 0;
}
