/* Finds what identifies a dataset's rows: its groups, and its key, which is declared, or is the
 * groups, or is inherited from the one input whose whole key is mapped. */
#include "dataset/shape.h"

#include <string.h>

static bool is_group(const Shape *shape, const char *sql) {
    EACH(group, shape->groups) {
        if (strcmp(*group, sql) == 0) {
            return true;
        }
    }
    return false;
}

static bool same_expr(const Expr *a, const Expr *b) {
    bool same = a->kind == b->kind && name_equal(a->text, b->text) &&
                name_equal(a->qualifier, b->qualifier) && type_equal(a->type, b->type) &&
                a->arguments.count == b->arguments.count;
    for (size_t i = 0; same && i < a->arguments.count; i++) {
        same = same_expr(a->arguments.items[i], b->arguments.items[i]);
    }
    return same;
}

static bool is_grouped_expr(const Shape *shape, const Expr *expr) {
    const Feed *feed = expr->qualifier ? feeds_find(shape, expr->qualifier) : NULL;
    EACH(output, shape->outputs) {
        const bool same_column = expr->kind == EXPR_COLUMN && output->exact &&
                                 (!feed || feed == output->feed) &&
                                 name_equal(expr->text, output->origin);
        const bool same_value = output->expr && !output->converted && same_expr(output->expr, expr);
        if (output->grouped && (same_column || same_value)) {
            return true;
        }
    }
    return false;
}

static bool varies_in_group(const Shape *shape, const Output *output);

static bool expr_varies(const Shape *shape, const Expr *expr) {
    if (expr_is_aggregate(expr) || is_grouped_expr(shape, expr)) {
        return false;
    }
    if (expr->kind == EXPR_THIS) {
        const Output *earlier = shape_output(shape, expr->text);
        return earlier && earlier->scratch && earlier->expr != expr &&
               varies_in_group(shape, earlier);
    }
    bool varies = expr->kind == EXPR_COLUMN;
    EACH(argument, expr->arguments) {
        varies = varies || expr_varies(shape, *argument);
    }
    if (expr->over) {
        EACH(value, expr->over->partition) {
            varies = varies || expr_varies(shape, *value);
        }
        EACH(sort, expr->over->order) {
            varies = varies || expr_varies(shape, sort->value);
        }
    }
    return varies;
}

static bool varies_in_group(const Shape *shape, const Output *output) {
    if (output->grouped || output->value.type.kind == TYPE_UNKNOWN ||
        is_group(shape, output->value.sql)) {
        return false;
    }
    return output->expr ? expr_varies(shape, output->expr) : !output->value.aggregate;
}

static void resolve_groups(Shape *shape) {
    Problems *problems = shape->problems;
    const Dataset *dataset = shape->plan->dataset;
    size_t found = 0;
    EACH(name, dataset->group_by) {
        Output *output = shape_find_output(shape, *name);
        if (output && (output->value.aggregate || output->value.window)) {
            problems_add(problems, name->place,
                         "%s is computed from several rows, so it cannot form the groups. Take it "
                         "out of GROUPBY.",
                         output->name);
        } else if (output) {
            output->grouped = true;
            found++;
            LIST_ADD(problems->arena, &shape->groups, output->value.sql);
            if (output->unchecked) {
                LIST_ADD(problems->arena, &shape->groups, output->unchecked);
            }
        }
    }
    shape->aggregates |= dataset->group_by.count > 0;
    if (!shape->aggregates || found < dataset->group_by.count ||
        problems->errors > shape->earlier_errors) {
        return;
    }
    EACH(output, shape->outputs) {
        if (!output->scratch && varies_in_group(shape, output)) {
            problems_add(problems, output->place,
                         "%s may differ between the rows of one group. List it in GROUPBY, or "
                         "use an aggregate such as MAX.",
                         output->name);
        }
    }
}

static void check_one_row(const Shape *shape) {
    bool many = false;
    EACH(input, shape->query->inputs) {
        const Dataset *read = input->table->dataset;
        many |= !read || read->kind != DATASET_AGGREGATIONONLY;
    }
    if (shape->plan->dataset->kind == DATASET_AGGREGATIONONLY && many && !shape->aggregates &&
        shape->problems->errors == shape->earlier_errors && !shape->face.open) {
        problems_add(shape->problems, shape->plan->place,
                     "%s is AGGREGATIONONLY, but no column is an aggregate. Use SUM, COUNT or the "
                     "like, or make it an ordinary dataset.",
                     shape->plan->name);
    }
}

/* The outputs that hold the feed's whole key, or none. */
static Names mapped_key(const Shape *shape, const Feed *feed) {
    Names key = {0};
    EACH(part, feed->face->key) {
        const Output *best = NULL;
        EACH(output, shape->outputs) {
            if (output->feed == feed && name_equal(output->origin, *part) && !output->scratch &&
                (!best || (output->exact && !best->exact))) {
                best = output;
            }
        }
        if (!best) {
            return (Names){0};
        }
        LIST_ADD(shape->problems->arena, &key, best->name);
    }
    return key;
}

static bool needs_no_key(const Dataset *dataset) {
    return dataset->kind == DATASET_VIEW || dataset->kind == DATASET_AGGREGATIONONLY ||
           (dataset->kind == DATASET_VERSIONED && dataset->visibility == DATASET_PRIVATE);
}

static Names inherited_key(Shape *shape) {
    const bool several = shape->query->inputs.count > 1;
    if (shape->aggregates || (several && needs_no_key(shape->plan->dataset))) {
        return (Names){0};
    }
    Names key = {0};
    size_t found = 0;
    bool unknown = shape->face.open;
    EACH(feed, shape->feeds) {
        const Names mapped = mapped_key(shape, feed);
        unknown |= feed->face->open;
        if (mapped.count) {
            key = mapped;
            found++;
            shape->face.null_key = feed->face->null_key;
        }
    }
    if (several && found != 1 && !unknown) {
        problems_add(shape->problems, shape->plan->place,
                     "%s reads several tables and maps the whole key of %s, so its own key is not "
                     "clear. Add PRIMARYKEY[...].",
                     shape->plan->name, found ? "more than one" : "none");
    }
    shape->face.open |= unknown && !found;
    return key;
}

static Names named_key(const Shape *shape, NameList names) {
    Names key = {0};
    EACH(name, names) {
        Output *output = shape_find_output(shape, *name);
        if (output && !names_have(key, output->name)) {
            /* Rows are found by their key, so even a scratch part of it is stored. */
            output->internal |= output->scratch;
            output->scratch = false;
            LIST_ADD(shape->problems->arena, &key, output->name);
        }
    }
    return key;
}

static const Feed *find_anchor(const Shape *shape) {
    const Feed *anchor = NULL;
    EACH(part, shape->face.key) {
        const Output *output = shape_output(shape, *part);
        if (!output->exact || output->feed->optional || (anchor && anchor != output->feed)) {
            return NULL;
        }
        anchor = output->feed;
    }
    return anchor;
}

bool shape_follows_anchor(const Shape *shape) {
    const Feed *anchor = shape->anchor;
    if (!anchor || anchor->members.count != 1 || shape->aggregates || shape->windows) {
        return false;
    }
    Arena *arena = shape->problems->arena;
    Names origins = {0};
    EACH(part, shape->face.key) {
        LIST_ADD(arena, &origins, shape_output(shape, *part)->origin);
    }
    return anchor->face->key.count && !names_without(arena, anchor->face->key, origins).count;
}

/* The column that `expr` is, if it is one of `feed`. */
static const Column *column_of(const Shape *shape, const Expr *expr, const Feed *feed) {
    const bool ours =
        expr->kind == EXPR_COLUMN && expr->qualifier && feeds_find(shape, expr->qualifier) == feed;
    return ours ? columns_find(feed->columns, expr->text) : NULL;
}

/* Whether a join's condition lets the column `name` of `feed` have just one value. */
static bool pins(const Shape *shape, const Expr *on, const Feed *feed, const char *name) {
    if (!on || on->kind != EXPR_OPERATOR) {
        return false;
    }
    bool pinned = false;
    for (size_t i = 0; i < on->arguments.count; i++) {
        const Expr *side = on->arguments.items[i];
        pinned = pinned || (name_equal(on->text, "AND") && pins(shape, side, feed, name));
        const Column *ours = name_equal(on->text, "=") ? column_of(shape, side, feed) : NULL;
        if (!ours || !name_equal(ours->name, name)) {
            continue;
        }
        EACH(other, shape->feeds) {
            const Column *theirs = column_of(shape, on->arguments.items[1 - i], other);
            pinned = pinned || (other != feed && theirs && type_equal(ours->type, theirs->type));
        }
    }
    return pinned;
}

/* Whether the join that brings in `joined` is on the whole key of `feed`. */
static bool joins_on_key(const Shape *shape, const Feed *joined, const Feed *feed) {
    bool pinned = feed->face->key.count > 0;
    EACH(part, feed->face->key) {
        pinned = pinned && pins(shape, joined->input->on, feed, *part);
    }
    return pinned;
}

/* Every join is on the whole key of the joined table, so none repeats a row of the first. */
static bool only_looks_up(const Shape *shape) {
    for (size_t i = 1; i < shape->feeds.count; i++) {
        const Feed *feed = &shape->feeds.items[i];
        if (!joins_on_key(shape, feed, feed)) {
            return false;
        }
    }
    return true;
}

const Feed *shape_subject(const Shape *shape) {
    if (shape->anchor) {
        return shape->anchor;
    }
    const Feed *subject = shape->feeds.items;
    EACH(feed, shape->feeds) {
        const bool takes_over =
            feed != subject &&
            (feed->join == JOIN_RIGHT || (!feed->optional && joins_on_key(shape, feed, subject) &&
                                          !joins_on_key(shape, feed, feed)));
        subject = takes_over ? feed : subject;
    }
    return subject && !subject->optional ? subject : NULL;
}

static bool key_is_proven(const Shape *shape) {
    if (shape->plan->dataset->default_row.count) {
        return false;
    }
    if (shape->aggregates) {
        return shape->plan->key.count == 0;
    }
    return shape_follows_anchor(shape) && shape->anchor == shape->feeds.items &&
           only_looks_up(shape) && shape->face.key.count == shape->anchor->face->key.count &&
           shape->face.null_key == shape->anchor->face->null_key;
}

void keys_resolve(Shape *shape) {
    const PlanTable *plan = shape->plan;
    resolve_groups(shape);
    check_one_row(shape);
    if (plan->key.count) {
        shape->face.key = named_key(shape, plan->key);
    } else if (plan->dataset->group_by.count) {
        shape->face.key = named_key(shape, plan->dataset->group_by);
        shape->face.null_key = true;
    } else {
        shape->face.key = inherited_key(shape);
    }
    EACH(part, shape->face.key) {
        const Value *value = &shape_output(shape, *part)->value;
        shape->key_late |= value->aggregate || value->window;
    }
    shape->anchor = find_anchor(shape);
    shape->key_proven = key_is_proven(shape);
}
