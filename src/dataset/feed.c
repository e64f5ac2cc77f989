/* Turns a dataset's ROWSOURCE into feeds. A join has one feed for each table. A union is a single
 * feed with several members, lined up with the first; inline rows are a feed with none. Once the
 * mappings have shown which columns are used, each member learns which flags hide its rows. */
#include "dataset/shape.h"

Feed *feeds_find(const Shape *shape, const char *name) {
    const bool joined = shape->query->kind == QUERY_JOIN;
    EACH(input, shape->query->inputs) {
        const size_t at = joined ? (size_t)(input - shape->query->inputs.items) : 0;
        if (name_equal(input->name, name) && at < shape->feeds.count) {
            return &shape->feeds.items[at];
        }
    }
    return NULL;
}

const Column *feed_use(const Shape *shape, Feed *feed, Name name) {
    const char *table = feed->input ? feed->input->name : shape->plan->name;
    const Column *column = feed->face->open
                               ? columns_find(feed->columns, name.text)
                               : problems_find_column(shape->problems, name, table, feed->columns);
    if (column && !names_have(feed->used, column->name)) {
        LIST_ADD(shape->problems->arena, &feed->used, column->name);
    }
    return column;
}

static Member member_of(const Shape *shape, const Input *input) {
    const Dataset *dataset = shape->plan->dataset;
    Member member = {.face = &shape->faces[input->table->index], .upserts = true, .deletes = true};
    member.columns = member.face->columns;
    if (dataset->kind != DATASET_UPDATEABLE) {
        return member;
    }
    member.upserts = member.deletes = dataset->refresh.count == 0;
    EACH(refresh, dataset->refresh) {
        if (name_equal(refresh->input, input->name)) {
            member.upserts |= refresh->upserts;
            member.deletes |= refresh->deletes;
        }
    }
    member.deletes &= !dataset->no_propagation && shape->plan->lists.count == 0;
    return member;
}

static Feed feed_of(const Shape *shape, const Input *input) {
    Arena *arena = shape->problems->arena;
    const Face *face = &shape->faces[input->table->index];
    Feed feed = {.input = input,
                 .alias = arena_format(arena, "i%zu", shape->feeds.count),
                 .face = face,
                 .columns = columns_copy(arena, face->columns),
                 .join = input->join,
                 .optional = input->join == JOIN_LEFT || input->join == JOIN_FULL};
    LIST_ADD(arena, &feed.members, member_of(shape, input));
    return feed;
}

static void open_join(Shape *shape) {
    EACH(input, shape->query->inputs) {
        EACH(earlier, shape->feeds) {
            earlier->optional |= input->join == JOIN_RIGHT || input->join == JOIN_FULL;
        }
        const Feed feed = feed_of(shape, input);
        LIST_ADD(shape->problems->arena, &shape->feeds, feed);
    }
}

/* Flags and internal columns are no part of what a union lines up. */
static Names ordinary_names(Arena *arena, const Face *face) {
    return names_without(arena, columns_names(arena, face->columns),
                         names_union(arena, face->flags, face->internal));
}

/* By name, unless the member has as many columns as the first under other names. */
static Columns line_up(Arena *arena, const Face *first, const Face *face) {
    const Names ours = ordinary_names(arena, first), theirs = ordinary_names(arena, face);
    const bool by_position = ours.count == theirs.count && names_without(arena, ours, theirs).count;
    Columns columns = {0};
    EACH(column, first->columns) {
        const ptrdiff_t at = names_find(ours, column->name);
        const char *name = by_position && at >= 0 ? theirs.items[at] : column->name;
        if (face->flag && name_equal(column->name, first->flag)) {
            name = face->flag;
        }
        const Column *match = columns_find(face->columns, name);
        LIST_ADD(arena, &columns, match ? *match : (Column){0});
    }
    return columns;
}

static void open_union(Shape *shape) {
    Arena *arena = shape->problems->arena;
    const Input *first = shape->query->inputs.items;
    Feed feed = feed_of(shape, first);
    feed.distinct = shape->query->kind == QUERY_UNION;
    for (size_t i = 1; i < shape->query->inputs.count; i++) {
        Member member = member_of(shape, &first[i]);
        member.columns = line_up(arena, feed.face, member.face);
        for (size_t c = 0; c < member.columns.count && c < feed.columns.count; c++) {
            Type *type = &feed.columns.items[c].type;
            *type = expr_common_type(*type, member.columns.items[c].type);
        }
        LIST_ADD(arena, &feed.members, member);
    }
    LIST_ADD(arena, &shape->feeds, feed);
}

static Value inline_value(const Shape *shape, const Expr *expr, Type declared) {
    ExprTable none = {.name = shape->plan->name, .alias = "i0"};
    const ExprScope scope = {.problems = shape->problems,
                             .now = shape->now,
                             .resolve = expr_resolve_in_table,
                             .context = &none,
                             .clause = "INTABLE"};
    return expr_cast(&scope, expr->place, expr_value(&scope, expr), declared);
}

/* A column declared as NUMBER is as wide as its widest value. */
static Columns inline_columns(const Shape *shape) {
    Columns columns = columns_copy(shape->problems->arena, shape->query->inline_columns);
    for (size_t c = 0; c < columns.count; c++) {
        const Type declared = columns.items[c].type;
        if (declared.kind != TYPE_NUMBER) {
            continue;
        }
        Shape quiet = *shape;
        quiet.problems = &(Problems){.arena = shape->problems->arena};
        Type type = {.kind = TYPE_UNKNOWN};
        EACH(row, shape->query->inline_rows) {
            if (c < row->count) {
                type = expr_common_type(type, inline_value(&quiet, row->items[c], declared).type);
            }
        }
        columns.items[c].type = type.kind == TYPE_UNKNOWN ? (Type){.kind = TYPE_INTEGER} : type;
    }
    return columns;
}

static void open_inline(Shape *shape) {
    Arena *arena = shape->problems->arena;
    static const Face nothing = {0};
    Feed feed = {.alias = "i0", .face = &nothing, .columns = inline_columns(shape)};
    Names rows = {0};
    EACH(row, shape->query->inline_rows) {
        Names values = {0};
        for (size_t c = 0; c < row->count && c < feed.columns.count; c++) {
            const Value value =
                inline_value(shape, row->items[c], shape->query->inline_columns.items[c].type);
            LIST_ADD(arena, &values, expr_widen(arena, value, feed.columns.items[c].type).sql);
        }
        LIST_ADD(arena, &rows, arena_format(arena, "(%s)", names_join(arena, values, ", ")));
    }
    feed.inline_rows = names_join(arena, rows, ", ");
    LIST_ADD(arena, &shape->feeds, feed);
}

void feeds_open(Shape *shape) {
    if (shape->query->kind == QUERY_INLINE) {
        open_inline(shape);
    } else if (shape->query->kind == QUERY_JOIN) {
        open_join(shape);
    } else if (shape->query->inputs.count) {
        open_union(shape);
    }
}

static void close_member(const Shape *shape, const Feed *feed, Member *member) {
    Arena *arena = shape->problems->arena;
    const Input *input = feed->input + (member - feed->members.items);
    const Names ordinary = ordinary_names(arena, feed->face);
    Names seen = {0};
    for (size_t c = 0; c < feed->columns.count && c < member->columns.count; c++) {
        const char *ours = feed->columns.items[c].name, *theirs = member->columns.items[c].name;
        if (!names_have(feed->used, ours)) {
            continue;
        }
        if (theirs) {
            LIST_ADD(arena, &seen, theirs);
        } else if (names_have(ordinary, ours) && !member->face->open && !feed->face->open) {
            problems_add(shape->problems, input->place,
                         "%s has no column %s. The members of a union need the same column names "
                         "as the first, or the same number of columns.",
                         input->name, ours);
        }
    }
    member->hidden_by = names_without(arena, member->face->flags, seen);
}

void feeds_close(Shape *shape) {
    Arena *arena = shape->problems->arena;
    EACH(feed, shape->feeds) {
        if (feed->distinct) {
            feed->used = names_union(arena, feed->used, ordinary_names(arena, feed->face));
        }
        EACH(member, feed->members) {
            close_member(shape, feed, member);
        }
    }
}
