/* Builds a shape: feeds, then mappings, then the key, and last what only this file knows about: the
 * flag, the default row and the face that the dataset shows to those below it. */
#include "dataset/shape.h"

#include <string.h>

static const Type BOOLEAN = {.kind = TYPE_BOOLEAN};

static void drop_scratch(Shape *shape) {
    size_t kept = 0;
    EACH(output, shape->outputs) {
        if (!output->scratch) {
            shape->outputs.items[kept++] = *output;
        }
    }
    shape->outputs.count = kept;
}

/* A flag stays a flag if it is that of the table whose rows these are. One that is mapped from a
 * table that is merely looked up, or that forms groups, is an ordinary column. */
static void inherit_flags(Shape *shape) {
    const Feed *own = shape_subject(shape);
    if (!own || shape->aggregates) {
        return;
    }
    EACH(output, shape->outputs) {
        if (output->feed != own || !output->exact || names_have(shape->face.key, output->name) ||
            !names_have(own->face->flags, output->origin)) {
            continue;
        }
        const bool primary = name_equal(output->origin, own->face->flag);
        if (primary && shape->face.flag) {
            continue; /* a second copy */
        }
        shape->face.flag = primary ? output->name : shape->face.flag;
        LIST_ADD(shape->problems->arena, &shape->face.flags, output->name);
    }
}

static void add_own_flag(Shape *shape) {
    Arena *arena = shape->problems->arena;
    const char *flag = shape->plan->flag;
    const Output *mapped = shape_output(shape, flag);
    if (mapped && !names_have(shape->face.flags, flag)) {
        problems_add(shape->problems, mapped->place,
                     "%s is the name of the flag of %s too. Rename the column, or name the flag "
                     "with DELETETYPE[SOFT[name]].",
                     mapped->name, shape->plan->name);
    } else if (!mapped) {
        const Value live = {.sql = "FALSE", .type = BOOLEAN};
        LIST_ADD(arena, &shape->outputs, (Output){.name = flag, .value = live, .typed = true});
        LIST_ADD(arena, &shape->face.flags, flag);
    }
    shape->face.flag = mapped ? mapped->name : flag;
}

static void widen_output(Shape *shape, Output *output, Type type) {
    if (type_equal(output->value.type, type)) {
        return;
    }
    output->value = expr_widen(shape->problems->arena, output->value, type);
    output->exact = false;
    output->converted = true;
    output->unchecked = NULL;
    if (names_have(shape->face.key, output->name)) {
        shape->anchor = NULL;
    }
}

static bool converts(ExprScope scope, const Expr *expr, Value value, Type type) {
    scope.problems = &(Problems){.arena = scope.problems->arena};
    expr_cast(&scope, expr->place, value, type);
    return scope.problems->errors == 0;
}

static const char *default_value(Shape *shape, Output *output) {
    ExprTable none = {.name = shape->plan->name, .alias = "d"};
    const ExprScope scope = {.problems = shape->problems,
                             .now = shape->now,
                             .resolve = expr_resolve_in_table,
                             .context = &none,
                             .clause = "DEFAULTROW"};
    const Expr *expr = NULL;
    EACH(set, shape->plan->dataset->default_row) {
        expr = name_equal(set->column.text, output->name) ? set->value : expr;
    }
    const Type type = output->value.type;
    if (!expr) {
        const Value null = {.sql = "CAST(NULL AS VARCHAR)"};
        return names_have(shape->face.flags, output->name)
                   ? "FALSE"
                   : expr_widen(shape->problems->arena, null, type).sql;
    }
    const Value value = expr_value(&scope, expr);
    /* Codes that happen to be digits are inferred as numbers, and may still default to a word. */
    const bool widens = !output->typed && type_is_number(type) &&
                        (type_is_number(value.type) ||
                         (value.type.kind == TYPE_TEXT && !converts(scope, expr, value, type)));
    if (type.kind == TYPE_UNKNOWN || widens) {
        widen_output(shape, output, expr_common_type(type, value.type));
        return expr_widen(shape->problems->arena, value, output->value.type).sql;
    }
    return expr_cast(&scope, expr->place, value, type).sql;
}

static void resolve_default_row(Shape *shape) {
    shape->default_row = (Names){0};
    if (!shape->plan->dataset->default_row.count) {
        return;
    }
    EACH(output, shape->outputs) {
        const char *sql = default_value(shape, output);
        LIST_ADD(shape->problems->arena, &shape->default_row, sql);
    }
}

static void describe(Shape *shape) {
    Arena *arena = shape->problems->arena;
    shape->face.columns = (Columns){0};
    shape->face.internal = (Names){0};
    EACH(output, shape->outputs) {
        LIST_ADD(arena, &shape->face.columns, (Column){output->name, output->value.type, NULL});
        if (output->internal) {
            LIST_ADD(arena, &shape->face.internal, output->name);
        }
    }
}

static void find_not_null(Shape *shape) {
    EACH(name, shape->plan->dataset->not_null) {
        const Output *output = shape_output(shape, name->text);
        if (output && (shape->face.null_key || !names_have(shape->face.key, output->name))) {
            LIST_ADD(shape->problems->arena, &shape->not_null, output->name);
        }
    }
}

bool shape_needs_check(const Shape *shape) {
    return (shape->face.key.count && !shape->key_proven) || shape->not_null.count;
}

static void check_lists(const Shape *shape) {
    const ExprTable ours = {shape->plan->name, "d", shape->face.columns};
    EACH(list, shape->plan->lists) {
        const Face *face = &shape->faces[list->table->index];
        const ExprTable theirs = {list->table->name, "l", face->columns};
        if (!face->open && !shape->face.open) {
            expr_match(shape->problems, list, &theirs, &ours);
        }
    }
}

void shape_build(Shape *shape) {
    shape->earlier_errors = shape->problems->errors;
    shape->face.plan = shape->plan;
    feeds_open(shape);
    mappings_resolve(shape);
    feeds_close(shape);
    keys_resolve(shape);
    drop_scratch(shape);
    inherit_flags(shape);
    if (shape->plan->flag) {
        add_own_flag(shape);
    }
    EACH(set, shape->plan->dataset->default_row) {
        shape_find_output(shape, set->column);
    }
    resolve_default_row(shape);
    describe(shape);
    find_not_null(shape);
    check_lists(shape);
    if (shape->problems->errors == shape->earlier_errors && !shape->face.open &&
        shape->face.internal.count == shape->outputs.count) {
        problems_add(shape->problems, shape->plan->place,
                     "%s has no column to show. Map one without -INTERNAL or -VARIABLE.",
                     shape->plan->name);
    }
}

static bool has_outputs_of(const Shape *shape, const Shape *other, const char *phase) {
    bool complete = true;
    EACH(output, other->outputs) {
        if (!shape_output(shape, output->name)) {
            problems_add(
                shape->problems, output->place,
                "The %s LOAD of %s does not map %s. Both loads must give the same columns.", phase,
                shape->plan->name, output->name);
            complete = false;
        }
    }
    return complete;
}

void shape_align(Shape *full, Shape *incremental) {
    Arena *arena = full->problems->arena;
    if (full->face.open || incremental->face.open || !has_outputs_of(full, incremental, "FULL") ||
        !has_outputs_of(incremental, full, "INCREMENTAL")) {
        full->face.open = incremental->face.open = true;
        return;
    }
    if (!names_equal(full->face.key, incremental->face.key)) {
        problems_add(full->problems, full->plan->place,
                     "The two loads of %s inherit different keys. Add PRIMARYKEY[...].",
                     full->plan->name);
    }
    Shape *both[] = {full, incremental};
    Shape ordered = {0};
    EACH(output, full->outputs) {
        Output *twin = shape_output(incremental, output->name);
        const Type type = expr_common_type(output->value.type, twin->value.type);
        widen_output(full, output, type);
        widen_output(incremental, twin, type);
        LIST_ADD(arena, &ordered.outputs, *twin);
    }
    incremental->outputs = ordered.outputs;
    if (!names_equal(full->face.flags, incremental->face.flags)) {
        full->face.flag = incremental->face.flag = full->plan->flag;
        full->face.flags = incremental->face.flags = names_of(arena, full->plan->flag);
    }
    for (size_t i = 0; i < COUNT_OF(both); i++) {
        resolve_default_row(both[i]);
        describe(both[i]);
    }
}

/* A comparison holds for any values, but a conversion, a function or a sum may not. */
static bool may_fail(const Expr *expr, void *context) {
    (void)context;
    return expr->kind == EXPR_CAST || expr->kind == EXPR_CALL || expr->kind == EXPR_THIS ||
           (expr->kind == EXPR_OPERATOR && strchr("+-*/", *expr->text));
}

bool shape_is_selection(const Shape *shape) {
    const Feed *feed = shape->feeds.items;
    if (shape->feeds.count != 1 || feed->members.count != 1 || shape->aggregates ||
        shape->default_row.count || shape->not_null.count ||
        expr_any(shape->query->where, may_fail, NULL)) {
        return false;
    }
    EACH(output, shape->outputs) {
        if (!output->exact || output->unchecked) {
            return false;
        }
    }
    return shape->key_proven || (!shape->face.key.count && !feed->face->key.count);
}
