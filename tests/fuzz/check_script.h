/* Takes a script as far as `ebb check` would. It must pass, or have a problem that can be shown. */
#pragma once

#include "dataset/dataset.h"
#include "deletion/sources.h"
#include "script/script.h"
#include "target.h"

#include <string.h>

/* What a source declares, and a column of each type. */
static inline Columns columns_for(Arena *arena, const PlanTable *table) {
    static const Column usual[] = {{.name = "id", .type = {.kind = TYPE_INTEGER}},
                                   {.name = "t", .type = {.kind = TYPE_TEXT}},
                                   {.name = "n", .type = {TYPE_DECIMAL, 12, 2}},
                                   {.name = "f", .type = {.kind = TYPE_DOUBLE}},
                                   {.name = "b", .type = {.kind = TYPE_BOOLEAN}},
                                   {.name = "d", .type = {.kind = TYPE_DATE}},
                                   {.name = "ts", .type = {.kind = TYPE_TIMESTAMP}},
                                   {.name = "u", .type = {.kind = TYPE_UNKNOWN}}};
    if (!table->import) {
        return (Columns){0};
    }
    Columns columns = columns_copy(arena, table->import->source.declared);
    EACH(column, columns) {
        column->type.kind = column->type.kind == TYPE_NUMBER ? TYPE_INTEGER : column->type.kind;
    }
    for (size_t i = 0; i < COUNT_OF(usual); i++) {
        if (!columns_find(columns, usual[i].name)) {
            LIST_ADD(arena, &columns, usual[i]);
        }
    }
    return columns;
}

static inline void check_script(Arena *arena, const char *text) {
    const ScriptFile file = {"main.hrf", "main.hrf", text}, *files[] = {&file};
    Problems problems = {.arena = arena};
    Plan plan = {0};
    EbbError error;
    const EbbStatus status = script_parse((ScriptFiles){.items = files, .count = 1}, (Names){0},
                                          &problems, &plan, &error);
    REQUIRE((status == EBB_OK) == (problems.errors == 0));
    Columns *columns = arena_alloc(arena, plan.tables.count + 1, sizeof *columns);
    REQUIRE(columns);
    EACH(table, plan.tables) {
        columns[(*table)->index] = columns_for(arena, *table);
    }
    sources_check(&plan, columns, &problems);
    datasets_check(&plan, columns, &problems);
    EACH(problem, problems.list) {
        REQUIRE(!problem->place.file || problem->place.offset <= strlen(problem->place.file->text));
        REQUIRE(*problem_render(arena, problem));
    }
    REQUIRE(!arena->failed);
}
