#include "base/column.h"

bool type_equal(Type a, Type b) {
    return a.kind == b.kind && (a.kind != TYPE_DECIMAL || (a.size == b.size && a.scale == b.scale));
}

bool type_is_number(Type type) {
    return type.kind == TYPE_INTEGER || type.kind == TYPE_DECIMAL || type.kind == TYPE_DOUBLE ||
           type.kind == TYPE_NUMBER;
}

bool type_is_time(Type type) {
    return type.kind == TYPE_DATE || type.kind == TYPE_TIMESTAMP;
}

const char *type_name(Arena *arena, Type type) {
    static const char *const names[] = {
        [TYPE_UNKNOWN] = "VARCHAR2", [TYPE_TEXT] = "VARCHAR2",       [TYPE_BOOLEAN] = "BOOLEAN",
        [TYPE_INTEGER] = "LARGEINT", [TYPE_DECIMAL] = "NUMBER",      [TYPE_DOUBLE] = "DOUBLE",
        [TYPE_DATE] = "DATE",        [TYPE_TIMESTAMP] = "TIMESTAMP", [TYPE_NUMBER] = "NUMBER"};
    if (type.kind == TYPE_DECIMAL) {
        return arena_format(arena, "NUMBER(%d,%d)", type.size, type.scale);
    }
    if (type.kind == TYPE_TEXT && type.size) {
        return arena_format(arena, "VARCHAR2(%d)", type.size);
    }
    return names[type.kind];
}

Column *columns_find(Columns columns, const char *name) {
    EACH(column, columns) {
        if (name_equal(column->name, name)) {
            return column;
        }
    }
    return NULL;
}

Names columns_names(Arena *arena, Columns columns) {
    Names names = {0};
    EACH(column, columns) {
        LIST_ADD(arena, &names, column->name);
    }
    return names;
}

Columns columns_copy(Arena *arena, Columns columns) {
    Columns copy = {0};
    EACH(column, columns) {
        LIST_ADD(arena, &copy, *column);
    }
    return copy;
}

Columns columns_pick(Arena *arena, Columns columns, Names names) {
    Columns picked = {0};
    EACH(name, names) {
        const Column *column = columns_find(columns, *name);
        if (column) {
            LIST_ADD(arena, &picked, *column);
        }
    }
    return picked;
}

bool columns_are_one_integer(Columns columns) {
    return columns.count == 1 && columns.items[0].type.kind == TYPE_INTEGER;
}
