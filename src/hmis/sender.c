#include "hmis/sender.h"

#include "base/text.h"
#include "hmis/sender.sql.h"

#include <string.h>

static bool differ(const char *a, const char *b) {
    return a && b && strcmp(a, b) != 0;
}

static const char *either(const char *first, const char *second) {
    return first ? first : second;
}

static const char *identity(const Cover *cover) {
    return either(cover->implementation_id, cover->source_id);
}

/* FY2022 has no ImplementationID, so a system that moves on to FY2024 is known by its SourceID. */
static bool other_sender(const Cover *bound, const Cover *cover) {
    const bool by_implementation = bound->implementation_id && cover->implementation_id;
    return !by_implementation && bound->source_id && cover->source_id
               ? differ(bound->source_id, cover->source_id)
               : differ(identity(bound), identity(cover));
}

static const char *describe(Arena *arena, const Cover *cover) {
    const char *id = identity(cover);
    return arena_format(arena, "%s '%s'",
                        cover->implementation_id ? "ImplementationID" : "SourceID",
                        text_excerpt(arena, id, strlen(id)));
}

static EbbStatus check_same(const Batch *batch, const Cover *bound, const Cover *cover) {
    Arena *arena = batch->sql.arena;
    if (other_sender(bound, cover)) {
        return FAIL(batch->sql.error,
                    "this export comes from %s, but the source %s holds the records of %s, whose "
                    "IDs may be the same. Import it with another --source or, if it is the same "
                    "system under a new name, with --rebind",
                    describe(arena, cover), batch->sender, describe(arena, bound));
    }
    if (differ(bound->hash_status, cover->hash_status)) {
        return FAIL(batch->sql.error,
                    "this export has HashStatus %s, but the source %s has had %s, so hashed and "
                    "plain names would overwrite each other. Import it with another --source or, "
                    "if the change is meant, with --rebind",
                    cover->hash_status, batch->sender, bound->hash_status);
    }
    return EBB_OK;
}

EbbStatus sender_bind(const Batch *batch, const Cover *cover) {
    Sql sql = batch->sql;
    Rows rows;
    Cover bound = {0};
    sql_bind_text(&sql, "source", batch->sender);
    TRY(sql_rows(&sql, SQL_BOUND, &rows));
    if (rows.count && !batch->options->rebind) {
        bound.implementation_id = rows_text(rows, 0, 0);
        bound.source_id = rows_text(rows, 0, 1);
        bound.hash_status = rows_text(rows, 0, 2);
    }
    TRY(check_same(batch, &bound, cover));
    const char *const news[][3] = {
        {"implementation_id", cover->implementation_id, bound.implementation_id},
        {"source_id", cover->source_id, bound.source_id},
        {"hash_status", cover->hash_status, bound.hash_status}};
    bool changed = rows.count == 0 || batch->options->rebind;
    for (size_t i = 0; i < COUNT_OF(news); i++) {
        const char *sent = news[i][1], *known = news[i][2];
        sql_bind_text(&sql, news[i][0], either(sent, known));
        changed = changed || (sent && (!known || differ(sent, known)));
    }
    return changed ? sql_run(&sql, SQL_BIND) : EBB_OK;
}
