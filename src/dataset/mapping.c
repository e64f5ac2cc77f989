/* Resolves a dataset's expressions: the joins' conditions, then each mapping in turn, then WHERE.
 * Every mapping adds outputs, and THIS.X stands for the SQL of an earlier one. */
#include "dataset/shape.h"

#include <string.h>

/* THIS.X repeats the SQL of X, so a chain of mappings can double it at each step. */
enum { OUTPUT_MAX_SQL = 1 << 20 };

typedef struct Mapper {
    Shape *shape;
    ExprScope scope;
    size_t visible; /* an ON condition sees only the feeds up to its own */
    bool testing;   /* in WHERE */

    const char *variable; /* in a FOR mapping, the name of `current` */
    Value current;

    Feed *feed; /* with `column`, what was resolved last */
    const Column *column;
} Mapper;

static const Value NOTHING = {.sql = "CAST(NULL AS VARCHAR)"};

Output *shape_output(const Shape *shape, const char *name) {
    EACH(output, shape->outputs) {
        if (name_equal(output->name, name)) {
            return output;
        }
    }
    return NULL;
}

Output *shape_find_output(const Shape *shape, Name name) {
    Output *found = shape_output(shape, name.text);
    if (!found && !shape->face.open) {
        Columns columns = {0};
        EACH(output, shape->outputs) {
            LIST_ADD(shape->problems->arena, &columns, (Column){.name = output->name});
        }
        problems_find_column(shape->problems, name, shape->plan->name, columns);
    }
    return found;
}

/* The one feed that has a bare column. With none, the one to blame. */
static Feed *feed_with(const Mapper *mapper, const Expr *expr) {
    const Shape *shape = mapper->shape;
    Feed *found = NULL, *blamed = shape->feeds.items;
    for (size_t i = 0; i < mapper->visible; i++) {
        Feed *feed = &shape->feeds.items[i];
        blamed = feed->face->open ? feed : blamed;
        if (!columns_find(feed->columns, expr->text)) {
            continue;
        }
        if (found) {
            problems_add(shape->problems, expr->place,
                         "Both %s and %s have a column %s. Write %s.%s or %s.%s.",
                         found->input->name, feed->input->name, expr->text, found->input->name,
                         expr->text, feed->input->name, expr->text);
            return NULL;
        }
        found = feed;
    }
    return found ? found : blamed;
}

static Feed *feed_named(const Mapper *mapper, const char *name, Place place) {
    const Shape *shape = mapper->shape;
    Feed *feed = feeds_find(shape, name);
    if (!feed || (size_t)(feed - shape->feeds.items) >= mapper->visible) {
        problems_add(shape->problems, place, "%s is not among the tables that %s has joined here.",
                     name, shape->plan->name);
        return NULL;
    }
    return feed;
}

static Value resolve(const ExprScope *scope, const Expr *expr) {
    Mapper *mapper = scope->context;
    Arena *arena = scope->problems->arena;
    const Name name = {expr->text, expr->place};
    if (expr->kind == EXPR_DELIVERED) {
        problems_add(scope->problems, expr->place, "DELIVERED belongs in an import's DELETEWHERE.");
        return NOTHING;
    }
    if (expr->kind == EXPR_THIS) {
        const Output *output = shape_find_output(mapper->shape, name);
        if (output && mapper->testing && (output->value.aggregate || output->value.window)) {
            problems_add(scope->problems, expr->place,
                         "%s is computed from the rows that WHERE lets through, so WHERE cannot "
                         "test it. Filter on it in a dataset that reads %s.",
                         output->name, mapper->shape->plan->name);
            return NOTHING;
        }
        return output ? output->value : NOTHING;
    }
    if (!expr->qualifier && name_equal(expr->text, mapper->variable)) {
        return mapper->current;
    }
    Feed *feed = expr->qualifier ? feed_named(mapper, expr->qualifier, expr->place)
                                 : feed_with(mapper, expr);
    mapper->feed = feed;
    mapper->column = feed ? feed_use(mapper->shape, feed, name) : NULL;
    if (!feed || !mapper->column) {
        return NOTHING;
    }
    if (mapper->testing) {
        feed->tested = names_union(arena, feed->tested, names_of(arena, mapper->column->name));
    }
    return expr_column(arena, feed->alias, mapper->column);
}

static bool name_is_free(const Shape *shape, const Output *output) {
    if (shape_output(shape, output->name)) {
        problems_add(shape->problems, output->place,
                     "%s gets a second column named %s. Rename one with THIS[...], or leave it out "
                     "with EXCLUDE.",
                     shape->plan->name, output->name);
        return false;
    }
    if (name_equal(arena_format(shape->problems->arena, "%.5s", output->name), "_ebb_")) {
        problems_add(shape->problems, output->place,
                     "Column names that begin with _ebb_ are reserved. Rename %s.", output->name);
        return false;
    }
    return true;
}

static void add_output(Mapper *mapper, const Mapping *mapping, Output output) {
    Shape *shape = mapper->shape;
    const Column *in_schema = columns_find(shape->plan->dataset->schema, output.name);
    const Type type =
        mapping->type.kind == TYPE_UNKNOWN && in_schema ? in_schema->type : mapping->type;
    if (type.kind != TYPE_UNKNOWN) {
        const Value cast = expr_cast(&mapper->scope, output.place, output.value, type);
        output.converted = !type_equal(cast.type, output.value.type);
        output.exact &= !output.converted;
        output.unchecked = output.converted ? NULL : output.unchecked;
        const bool checked = !output.converted && strcmp(cast.sql, output.value.sql) != 0;
        if (checked && !output.unchecked) {
            output.unchecked = output.value.sql;
        }
        output.value = cast;
        output.typed = true;
    }
    if (strlen(output.value.sql) > OUTPUT_MAX_SQL) {
        problems_add(shape->problems, output.place,
                     "The expression for %s is too large once each THIS column in it is written "
                     "out. Compute some of those columns in a dataset of their own.",
                     output.name);
        output.value = NOTHING;
    }
    output.internal |= mapping->internal;
    output.scratch = mapping->scratch;
    shape->aggregates |= output.value.aggregate;
    shape->windows |= output.value.window;
    if (name_is_free(shape, &output)) {
        LIST_ADD(shape->problems->arena, &shape->outputs, output);
    }
}

/* The columns of `feed` that a mapping stands for. */
static NameList chosen_columns(const Shape *shape, const Mapping *mapping, const Feed *feed) {
    if (mapping->columns.count && !mapping->exclude) {
        return mapping->columns;
    }
    Arena *arena = shape->problems->arena;
    Feed unused = *feed;
    unused.used = (Names){0};
    EACH(name, mapping->columns) {
        feed_use(shape, &unused, *name);
    }
    NameList chosen = {0};
    EACH(column, feed->columns) {
        if (!names_have(unused.used, column->name)) {
            LIST_ADD(arena, &chosen, (Name){column->name, mapping->place});
        }
    }
    return chosen;
}

static void map_column(Mapper *mapper, const Mapping *mapping, Feed *feed, Name from, Name to) {
    const Column *column = feed_use(mapper->shape, feed, from);
    Output output = {.name = to.text, .place = to.place, .value = NOTHING};
    if (column) {
        output.name = mapping->targets.count ? to.text : column->name;
        output.value = expr_column(mapper->scope.problems->arena, feed->alias, column);
        output.feed = feed;
        output.origin = column->name;
        output.exact = !mapping->variable;
        output.internal = !mapping->columns.count || mapping->exclude
                              ? names_have(feed->face->internal, column->name)
                              : false;
    }
    if (mapping->variable) {
        mapper->variable = mapping->variable;
        mapper->current = output.value;
        output.value = expr_value(&mapper->scope, mapping->value);
        mapper->variable = NULL;
    }
    add_output(mapper, mapping, output);
}

static void map_columns(Mapper *mapper, const Mapping *mapping, Feed *feed) {
    Shape *shape = mapper->shape;
    const NameList chosen = chosen_columns(shape, mapping, feed);
    const NameList targets = mapping->targets.count ? mapping->targets : chosen;
    const bool uncounted = feed->face->open && (mapping->exclude || !mapping->columns.count);
    shape->face.open |= uncounted;
    if (targets.count != chosen.count) {
        if (!uncounted) {
            problems_add(shape->problems, mapping->place,
                         "This mapping gives %zu names to %zu columns. List as many on each side.",
                         targets.count, chosen.count);
        }
        shape->face.open = true;
        return;
    }
    for (size_t i = 0; i < chosen.count; i++) {
        map_column(mapper, mapping, feed, chosen.items[i], targets.items[i]);
    }
}

static void map_value(Mapper *mapper, const Mapping *mapping) {
    const Expr *expr = mapping->value;
    mapper->column = NULL;
    Output output = {.expr = expr, .value = expr_value(&mapper->scope, expr)};
    const Output *earlier =
        expr->kind == EXPR_THIS ? shape_output(mapper->shape, expr->text) : NULL;
    if (earlier) {
        output.feed = earlier->feed;
        output.origin = earlier->origin;
        output.exact = earlier->exact;
        output.unchecked = earlier->unchecked;
    } else if (expr->kind == EXPR_COLUMN && mapper->column) {
        output.feed = mapper->feed;
        output.origin = mapper->column->name;
        output.exact = true;
    }
    NameList targets = mapping->targets;
    if (!targets.count && expr->kind == EXPR_COLUMN) {
        targets = (NameList){0};
        LIST_ADD(mapper->scope.problems->arena, &targets,
                 (Name){output.origin ? output.origin : expr->text, expr->place});
    } else if (!targets.count) {
        problems_add(mapper->scope.problems, mapping->place,
                     "A computed column needs a name: write THIS[name] = ...");
    }
    EACH(target, targets) {
        output.name = target->text;
        output.place = target->place;
        add_output(mapper, mapping, output);
    }
}

static void map_all(Mapper *mapper) {
    Shape *shape = mapper->shape;
    if (!shape->query->mappings.count && shape->feeds.count) {
        map_columns(mapper, &(Mapping){.place = shape->plan->place}, shape->feeds.items);
    }
    EACH(mapping, shape->query->mappings) {
        shape->reads_clock |= expr_reads_clock(mapping->value);
        if (!mapping->input) {
            map_value(mapper, mapping);
            continue;
        }
        Feed *feed = feed_named(mapper, mapping->input, mapping->place);
        if (feed) {
            map_columns(mapper, mapping, feed);
        }
        shape->face.open |= !feed;
    }
}

/* The columns that tell a feed's rows apart. Reading them does not count as mentioning a flag. */
static Columns identity(Arena *arena, const Feed *feed) {
    const bool keyed = feed->members.count == 1 && feed->face->key.count;
    const Names all = names_without(arena, columns_names(arena, feed->columns), feed->face->flags);
    return columns_pick(arena, feed->columns, keyed ? feed->face->key : all);
}

static const char *row_order(const Shape *shape) {
    Arena *arena = shape->problems->arena;
    Names order = {0};
    EACH(feed, shape->feeds) {
        const Columns columns = identity(arena, feed);
        EACH(column, columns) {
            LIST_ADD(arena, &order, expr_column(arena, feed->alias, column).sql);
        }
    }
    return order.count ? names_join(arena, order, ", ") : NULL;
}

/* The order is read only by the few functions whose result would otherwise be arbitrary. */
static void use_row_order(Shape *shape, const char *order) {
    Arena *arena = shape->problems->arena;
    bool read = false;
    EACH(output, shape->outputs) {
        const Value *value = &output->value;
        read |= order && (value->aggregate || value->window) && strstr(value->sql, order);
    }
    EACH(feed, shape->feeds) {
        if (read) {
            feed->used =
                names_union(arena, feed->used, columns_names(arena, identity(arena, feed)));
        }
    }
}

/* A window may be mapped before the groups that order it, so they are found in a trial. */
static const char *group_order(const Mapper *mapper) {
    Arena *arena = mapper->scope.problems->arena;
    Shape trial = *mapper->shape;
    trial.problems = &(Problems){.arena = arena};
    Mapper rehearsal = *mapper;
    rehearsal.shape = &trial;
    rehearsal.scope.problems = trial.problems;
    rehearsal.scope.context = &rehearsal;
    map_all(&rehearsal);
    Names order = {0};
    EACH(name, trial.plan->dataset->group_by) {
        const Output *output = shape_output(&trial, name->text);
        if (output && !output->value.constant) {
            LIST_ADD(arena, &order, output->value.sql);
        }
    }
    return order.count ? names_join(arena, order, ", ") : NULL;
}

static const char *condition(Mapper *mapper, const Expr *expr, const char *clause) {
    ExprScope scope = mapper->scope;
    scope.aggregates = scope.windows = false;
    scope.clause = clause;
    mapper->shape->reads_clock |= expr_reads_clock(expr);
    return expr ? expr_condition(&scope, expr) : "TRUE";
}

void mappings_resolve(Shape *shape) {
    Mapper mapper = {.shape = shape};
    mapper.scope = (ExprScope){.problems = shape->problems,
                               .now = shape->now,
                               .resolve = resolve,
                               .context = &mapper,
                               .aggregates = true,
                               .windows = true,
                               .row_order = row_order(shape)};
    EACH(feed, shape->feeds) {
        mapper.visible++;
        feed->on = condition(&mapper, feed->input ? feed->input->on : NULL, "ON");
    }
    if (shape->plan->dataset->group_by.count) {
        mapper.scope.group_order = group_order(&mapper);
    }
    map_all(&mapper);
    mapper.testing = true;
    shape->where = condition(&mapper, shape->query->where, "WHERE");
    use_row_order(shape, mapper.scope.row_order);
}
