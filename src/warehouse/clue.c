#include "warehouse/clue.h"

#include "engine/dialect.h"
#include "engine/sql.h"

const char *clue_text(Arena *arena, Columns columns, bool loose) {
    const char *text = dialect_key_text(arena, "t", columns);
    return loose ? dialect_without_leading_zeros(arena, text) : text;
}

Columns clue_key_columns(Arena *arena, Names key) {
    Columns columns = {0};
    EACH(name, key) {
        LIST_ADD(arena, &columns, (Column){.name = *name, .type = {.kind = TYPE_TEXT}});
    }
    return columns;
}

/* The journal may hold keys from before the table had several key columns. */
const char *clue_key_parts(Arena *arena, Names key) {
    const Columns columns = clue_key_columns(arena, key);
    const char *text = key.count > 1 ? "CASE WHEN k.key LIKE '[\"%' THEN k.key END" : "k.key";
    Names parts = names_of(arena, "k.key AS _ebb_key");
    for (size_t i = 0; i < columns.count; i++) {
        LIST_ADD(arena, &parts,
                 arena_format(arena, "%s AS %s", dialect_key_part(arena, text, columns, i),
                              sql_name(arena, key.items[i])));
    }
    return names_join(arena, parts, ", ");
}
