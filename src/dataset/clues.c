#include "dataset/clues.h"

#include "dataset/erasure.sql.h"

#include <string.h>

/* Their number doubles with each dataset that reads a table twice. */
enum { MOST_STRANDS = 64 };

static const char *output_from(const Shape *shape, const Feed *feed, const char *column) {
    EACH(output, shape->outputs) {
        if (output->exact && output->feed == feed && name_equal(output->origin, column)) {
            return output->name;
        }
    }
    return NULL;
}

static const Feed *feed_of(const Shape *shape, const Expr *expr) {
    return expr->kind == EXPR_COLUMN && expr->qualifier ? feeds_find(shape, expr->qualifier) : NULL;
}

/* An output from another column of the same kind, which `condition` makes equal to the feed's. */
static const char *output_equal_to(const Shape *shape, const Expr *condition, const Feed *feed,
                                   const Column *column) {
    if (!condition || condition->kind != EXPR_OPERATOR) {
        return NULL;
    }
    const Exprs sides = condition->arguments;
    for (size_t i = 0; i < sides.count; i++) {
        const char *name = NULL;
        if (strcmp(condition->text, "AND") == 0) {
            name = output_equal_to(shape, sides.items[i], feed, column);
        } else if (strcmp(condition->text, "=") == 0 && feed_of(shape, sides.items[i]) == feed &&
                   name_equal(sides.items[i]->text, column->name)) {
            const Expr *other = sides.items[1 - i];
            name = feed_of(shape, other) ? output_from(shape, feed_of(shape, other), other->text)
                                         : NULL;
            name = name && shape_output(shape, name)->value.type.kind == column->type.kind ? name
                                                                                           : NULL;
        }
        if (name) {
            return name;
        }
    }
    return NULL;
}

/* An output that has the value of a member's column in every row that the member is part of. */
static const char *output_for(const Shape *shape, const Feed *feed, const Member *member,
                              const char *name) {
    const Column *theirs = columns_find(member->columns, name);
    if (!theirs) {
        return NULL;
    }
    const Column *column = &feed->columns.items[theirs - member->columns.items];
    const char *output = output_from(shape, feed, column->name);
    EACH(joined, shape->feeds) {
        if (!output && joined->input &&
            (joined->join == JOIN_INNER || (joined->join == JOIN_LEFT && joined == feed))) {
            output = output_equal_to(shape, joined->input->on, feed, column);
        }
    }
    return output ? output : output_equal_to(shape, shape->query->where, feed, column);
}

static bool carry(const Shape *shape, const Feed *feed, const Member *member, Clue *clue) {
    Names outputs = {0};
    EACH(name, clue->columns) {
        const char *output = output_for(shape, feed, member, *name);
        if (!output) {
            return false;
        }
        LIST_ADD(shape->problems->arena, &outputs, output);
    }
    const char *sender = clue->sender ? output_for(shape, feed, member, clue->sender) : NULL;
    clue->ambiguous |= feed->members.count > 1 || (clue->sender && !sender);
    clue->columns = outputs;
    clue->sender = sender;
    return !shape->windows;
}

static void follow_member(const Shape *shape, const Feed *feed, const Member *member,
                          Strands theirs, Strands *ours) {
    Arena *arena = shape->problems->arena;
    EACH(strand, theirs) {
        Strand carried = {0};
        EACH(original, *strand) {
            Clue clue = *original;
            if (carry(shape, feed, member, &clue)) {
                LIST_ADD(arena, &carried, clue);
            }
        }
        LIST_ADD(arena, ours, carried);
    }
}

static void follow_shape(const Shape *shape, const Strands *strands, Strands *ours) {
    EACH(feed, shape->feeds) {
        EACH(member, feed->members) {
            follow_member(shape, feed, member, strands[member->face->plan->index], ours);
        }
    }
}

Strands clues_follow(const Upkeep *upkeep, const Strands *strands) {
    Strands ours = {0};
    follow_shape(&upkeep->full, strands, &ours);
    follow_shape(&upkeep->incremental, strands, &ours);
    if (ours.count > MOST_STRANDS) {
        ours.count = MOST_STRANDS;
        ours.items[MOST_STRANDS - 1] = (Strand){0};
    }
    return ours;
}

static Sql bind_clue(const Upkeep *upkeep, const Clue *clue) {
    Sql sql = upkeep->sql;
    const Columns columns = columns_pick(sql.arena, upkeep->full.face.columns, clue->columns);
    sql_bind(&sql, "text", clue_text(sql.arena, columns, clue->loose));
    sql_bind_names(&sql, "sender", names_of(sql.arena, clue->sender));
    sql_bind_text(&sql, "sender_name", upkeep->batch->sender);
    sql_bind(&sql, "erased", clue->erased);
    sql_bind(&sql, "known", clue->known ? clue->known : "");
    sql_bind_template(&sql, "matches", SQL_MATCHES);
    return sql;
}

/* Where the clue's columns hold the whole key, no row of another origin can share them. */
static bool is_ambiguous(const Upkeep *upkeep, const Clue *clue) {
    const Names key = upkeep->full.face.key;
    return clue->ambiguous &&
           (!key.count || names_without(upkeep->sql.arena, key, clue->columns).count);
}

const char *clues_condemn(const Upkeep *upkeep, Strands strands) {
    Arena *arena = upkeep->sql.arena;
    Names tests = names_of(arena, "FALSE");
    EACH(strand, strands) {
        EACH(clue, *strand) {
            const Sql sql = bind_clue(upkeep, clue);
            if (!is_ambiguous(upkeep, clue)) {
                tests = names_union(arena, tests, names_of(arena, sql_fill(&sql, "{matches}")));
            }
        }
    }
    return arena_format(arena, "(%s)", names_join(arena, tests, " OR "));
}

const char *clues_clear(const Upkeep *upkeep, Strands strands) {
    Arena *arena = upkeep->sql.arena;
    Names all = names_of(arena, "TRUE");
    EACH(strand, strands) {
        Names any = names_of(arena, "FALSE");
        EACH(clue, *strand) {
            const Sql sql = bind_clue(upkeep, clue);
            LIST_ADD(arena, &any, sql_fill(&sql, clue->known ? SQL_KNOWN_OTHER : "NOT {matches}"));
        }
        const char *test = arena_format(arena, "(%s)", names_join(arena, any, " OR "));
        all = names_union(arena, all, names_of(arena, test));
    }
    return arena_format(arena, "(%s)", names_join(arena, all, " AND "));
}

const char *clues_erased_keys(const Upkeep *upkeep, Strands strands) {
    Arena *arena = upkeep->sql.arena;
    const Names key = upkeep->full.face.key;
    EACH(strand, strands) {
        EACH(clue, *strand) {
            if (!clue->loose && names_equal(key, names_union(arena, clue->columns,
                                                             names_of(arena, clue->sender)))) {
                Sql sql = bind_clue(upkeep, clue);
                sql_bind(&sql, "key_parts", clue_key_parts(arena, clue->columns));
                sql_bind_columns(&sql, "key", clue_key_columns(arena, key));
                return sql_fill(&sql, SQL_ERASED_KEYS);
            }
        }
    }
    return NULL;
}
