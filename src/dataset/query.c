/* Writes a shape's SQL from the inside out: a member's rows in some version, the feed that unites
 * its members, the join of the feeds, and the select list with its groups and default row.
 *
 * A limit to some keys is applied as early as it can be: to the anchor's rows, else to the joined
 * rows before they are grouped, else to the result. */
#include "dataset/query.h"

#include "base/text.h"
#include "dataset/query.sql.h"
#include "engine/dialect.h"

static bool member_drives(const Member *member) {
    const Delta *delta = &member->face->entry->delta;
    return (member->upserts || member->deletes) && !delta->whole && delta->rows;
}

bool feed_drives(const Feed *feed) {
    EACH(member, feed->members) {
        if (member_drives(member)) {
            return true;
        }
    }
    return false;
}

const Feed *query_sole_driver(const Shape *shape) {
    const Feed *driver = NULL;
    EACH(feed, shape->feeds) {
        if (feed_drives(feed)) {
            if (driver) {
                return NULL;
            }
            driver = feed;
        }
    }
    return driver;
}

const char *query_live(const Sql *sql, Names flags, const char *alias) {
    Sql local = *sql;
    sql_bind_names(&local, "flags", flags);
    sql_bind(&local, "alias", alias);
    return sql_fill(&local, "{flags|NOT {alias}.@| AND |TRUE}");
}

Names query_carried(Arena *arena, const Face *face) {
    const Names identity = names_union(arena, face->key, names_of(arena, face->flag));
    return names_union(arena, identity, face->entry->delta.wanted);
}

static const char *changed_rows(Sql sql, const char *changed, bool upserts, bool deletes) {
    sql_bind(&sql, "changed", changed);
    sql_bind_bool(&sql, "upserts", upserts);
    sql_bind_bool(&sql, "deletes", deletes);
    return sql_fill(&sql, SQL_CHANGED);
}

static const char *member_relation(Sql sql, const Member *member, Version version) {
    const Face *face = member->face;
    const Delta *delta = &face->entry->delta;
    sql_bind(&sql, "table", table_sql(sql.arena, face->entry->table));
    if (version == VERSION_NOW || version == VERSION_LIVE || !member_drives(member)) {
        return sql_fill(&sql, "{table}");
    }
    const bool upserts = member->upserts && version != VERSION_GONE;
    sql_bind_names(&sql, "carried", query_carried(sql.arena, face));
    sql_bind(&sql, "before", changed_rows(sql, delta->before, upserts, member->deletes));
    sql_bind(&sql, "after", changed_rows(sql, delta->after, upserts, member->deletes));
    sql_bind_names(&sql, "key", face->key);
    sql_bind_template(&sql, "same_row", face->null_key ? "{key^a,t}" : "{key=a,t}");
    switch (version) {
    case VERSION_OLD:
        return sql_fill(&sql, face->key.count ? SQL_OLD : SQL_OLD_KEYLESS);
    case VERSION_AFTER:
        return sql_fill(&sql, "{after}");
    case VERSION_EITHER:
        return sql_fill(&sql, SQL_EITHER);
    default:
        return sql_fill(&sql, "{before}");
    }
}

/* The member's value for a column of its feed. A column that no reader asked its delta for is NULL
 * there, which lets a view pass on just the columns that are wanted of it. */
static const char *member_value(Arena *arena, const Feed *feed, const Member *member,
                                const Column *ours, const Names *available) {
    const Column *theirs = &member->columns.items[ours - feed->columns.items];
    if (!theirs->name && names_have(feed->face->flags, ours->name)) {
        return "FALSE";
    }
    if (!theirs->name || (available && !names_have(*available, theirs->name))) {
        return arena_format(arena, "CAST(NULL AS %s)", dialect_type(arena, ours->type));
    }
    return expr_widen(arena, expr_column(arena, "m", theirs), ours->type).sql;
}

static const char *same_key(Arena *arena, const char *sql, const char *part, bool nullable) {
    const char *theirs = arena_format(arena, "k.%s", sql_name(arena, part));
    return nullable ? dialect_same(arena, sql, theirs)
                    : arena_format(arena, "%s = %s", sql, theirs);
}

static const char *member_limit(const Shape *shape, const Member *member, const char *keys) {
    Arena *arena = shape->problems->arena;
    const Feed *anchor = shape->anchor;
    Names tests = {0};
    EACH(part, shape->face.key) {
        const Column *ours = columns_find(anchor->columns, shape_output(shape, *part)->origin);
        const char *theirs = member->columns.items[ours - anchor->columns.items].name;
        const bool nullable = member->face->null_key || !names_have(member->face->key, theirs);
        const char *value = member_value(arena, anchor, member, ours, NULL);
        LIST_ADD(arena, &tests, same_key(arena, value, *part, nullable));
    }
    return arena_format(arena, "JOIN %s k ON %s", keys, names_join(arena, tests, " AND "));
}

static const char *member_rows(Sql sql, const Feed *feed, const Member *member, Version version,
                               const char *limit) {
    Arena *arena = sql.arena;
    const bool stored = version == VERSION_NOW || version == VERSION_LIVE;
    const bool unchanged = !stored && !member_drives(member);
    const Names available = query_carried(arena, member->face);
    Text values = {.arena = arena};
    EACH(column, feed->columns) {
        if (names_have(feed->used, column->name)) {
            text_addf(
                &values, "%s AS %s, ",
                member_value(arena, feed, member, column, stored || unchanged ? NULL : &available),
                sql_name(arena, column->name));
        }
    }
    text_add(&values, "TRUE AS _ebb_here");
    const Names hiding = version == VERSION_LIVE ? member->face->flags : member->hidden_by;
    sql_bind(&sql, "values", text_string(&values));
    sql_bind(&sql, "rows", member_relation(sql, member, version));
    sql_bind(&sql, "limit", limit);
    sql_bind(&sql, "live",
             unchanged && version != VERSION_OLD ? "FALSE" : query_live(&sql, hiding, "m"));
    return sql_fill(&sql, SQL_MEMBER);
}

static const char *feed_rows(Sql sql, const Shape *shape, const Feed *feed, Version version,
                             const char *keys) {
    if (feed->inline_rows) {
        sql_bind(&sql, "rows", feed->inline_rows);
        sql_bind_columns(&sql, "columns", feed->columns);
        return sql_fill(&sql, SQL_INLINE);
    }
    Names members = {0};
    EACH(member, feed->members) {
        const char *limit = keys ? member_limit(shape, member, keys) : "";
        LIST_ADD(sql.arena, &members, member_rows(sql, feed, member, version, limit));
    }
    return arena_format(sql.arena, "(SELECT %s* FROM (%s) u)", feed->distinct ? "DISTINCT " : "",
                        names_join(sql.arena, members, "UNION ALL "));
}

const char *query_feed(const Sql *sql, const Shape *shape, const Feed *feed, Version version) {
    return feed_rows(*sql, shape, feed, version, NULL);
}

/* The join's keyword. Once rows must have the feed `needed`, those that lack it are never made. */
static const char *join_word(const Feed *feed, const Feed *needed) {
    const bool keeps_left = (feed->join == JOIN_LEFT || feed->join == JOIN_FULL) && feed != needed;
    const bool keeps_right =
        (feed->join == JOIN_RIGHT || feed->join == JOIN_FULL) && (!needed || feed <= needed);
    if (keeps_left) {
        return keeps_right ? "FULL JOIN" : "LEFT JOIN";
    }
    return keeps_right ? "RIGHT JOIN" : "JOIN";
}

const char *query_from(const Sql *sql, const Shape *shape, size_t count, Reading reading) {
    Text from = {.arena = sql->arena};
    for (size_t i = 0; i < count; i++) {
        const Feed *feed = &shape->feeds.items[i];
        const Version version = feed == reading.feed ? reading.feed_version : reading.version;
        const char *keys = feed == shape->anchor ? reading.keys : NULL;
        const char *rows = feed_rows(*sql, shape, feed, version, keys);
        if (i == 0) {
            text_addf(&from, "%s %s", rows, feed->alias);
        } else {
            text_addf(&from, "\n%s %s %s ON %s", join_word(feed, reading.feed), rows, feed->alias,
                      feed->on);
        }
    }
    return text_string(&from);
}

const char *query_item(Arena *arena, const char *value, const char *name) {
    return arena_format(arena, " %s AS %s", value, sql_name(arena, name));
}

static const char *select_list(const Shape *shape) {
    Arena *arena = shape->problems->arena;
    Names list = {0};
    EACH(output, shape->outputs) {
        LIST_ADD(arena, &list, query_item(arena, output->value.sql, output->name));
    }
    return names_join(arena, list, ",");
}

const char *query_key_part(const Shape *shape, const char *part) {
    const Output *output = shape_output(shape, part);
    return output->unchecked ? output->unchecked : output->value.sql;
}

const char *query_key_list(const Shape *shape) {
    Arena *arena = shape->problems->arena;
    Names list = {0};
    EACH(part, shape->face.key) {
        LIST_ADD(arena, &list, query_item(arena, query_key_part(shape, *part), *part));
    }
    return names_join(arena, list, ",");
}

const char *query_is_default(const Shape *shape, const char *alias) {
    Arena *arena = shape->problems->arena;
    if (!shape->default_row.count || !shape->face.key.count) {
        return "FALSE";
    }
    Names tests = {0};
    EACH(part, shape->face.key) {
        const char *value =
            shape->default_row.items[shape_output(shape, *part) - shape->outputs.items];
        LIST_ADD(arena, &tests,
                 arena_format(arena, "%s.%s IS NOT DISTINCT FROM %s", alias, sql_name(arena, *part),
                              value));
    }
    return arena_format(arena, "(%s)", names_join(arena, tests, " AND "));
}

static const char *joined_limit(const Shape *shape, const char *keys) {
    Arena *arena = shape->problems->arena;
    Names tests = {0};
    EACH(part, shape->face.key) {
        LIST_ADD(arena, &tests, same_key(arena, query_key_part(shape, *part), *part, true));
    }
    return arena_format(arena, "\nJOIN %s k ON %s", keys, names_join(arena, tests, " AND "));
}

/* Rows of a UNION that differ only in columns that are not mapped are one row of a keyed dataset.
 */
static bool merges_rows(const Shape *shape) {
    return shape->query->kind == QUERY_UNION && shape->face.key.count && !shape->aggregates;
}

const char *query_rows(const Sql *sql, const Shape *shape, Reading reading) {
    Arena *arena = sql->arena;
    const char *keys = reading.keys;
    const bool early = !shape->windows && !shape->key_late && shape->query->kind != QUERY_INLINE;
    reading.keys = early ? keys : NULL;
    Text query = {.arena = arena};
    text_addf(&query, "SELECT%s%s\nFROM %s", merges_rows(shape) ? " DISTINCT" : "",
              select_list(shape), query_from(sql, shape, shape->feeds.count, reading));
    if (reading.keys && !shape->anchor) {
        text_add(&query, joined_limit(shape, keys));
    }
    text_addf(&query, "\nWHERE %s", shape->where);
    if (shape->groups.count) {
        text_addf(&query, "\nGROUP BY %s", names_join(arena, shape->groups, ", "));
    }
    if (shape->default_row.count) {
        text_addf(&query, "\nUNION ALL SELECT %s", names_join(arena, shape->default_row, ", "));
    }
    if (!keys || (early && !shape->default_row.count)) {
        return text_string(&query);
    }
    Sql local = *sql;
    sql_bind(&local, "query", text_string(&query));
    sql_bind(&local, "keys", keys);
    sql_bind_names(&local, "key", shape->face.key);
    return sql_fill(&local, SQL_LIMITED);
}
