/* Takes a script's datasets through a run. Before the sources change, each gets its shape, in
 * order, and then, from the last to the first, tells its inputs what it will need to know of their
 * changes. Afterwards each in turn is fitted to its shape and brought in step, and leaves its own
 * changes for those below it. */
#include "dataset/dataset.h"

#include "dataset/list_uses.h"
#include "dataset/upkeep.h"
#include "engine/alone.h"

#include <string.h>

static Face source_face(Arena *arena, const PlanTable *plan, Columns columns, Names key) {
    Face face = {.plan = plan,
                 .open = columns.count == 0,
                 .columns = columns_copy(arena, columns),
                 .key = key,
                 .flag = plan->flag,
                 .flags = names_of(arena, plan->flag)};
    if (face.flag && !columns_find(columns, face.flag)) {
        LIST_ADD(arena, &face.columns, (Column){.name = face.flag, .type = {.kind = TYPE_BOOLEAN}});
    }
    return face;
}

static void classify(Upkeep *upkeep) {
    const Shape *shape = upkeep->shape;
    const PlanTable *plan = shape->plan;
    const Dataset *dataset = plan->dataset;
    upkeep->frozen = dataset->phased && !dataset->incremental;
    upkeep->narrowed = upkeep->frozen || (dataset->phased && dataset->kind == DATASET_UPDATEABLE);
    EACH(feed, shape->feeds) {
        EACH(member, feed->members) {
            upkeep->narrowed |= !member->upserts || !member->deletes;
        }
    }
    upkeep->retains = upkeep->narrowed || plan->flag;
    upkeep->view = !upkeep->retains && !dataset->phased &&
                   (dataset->kind == DATASET_VIEW || dataset->visibility == DATASET_PRIVATE ||
                    shape_is_selection(shape));
    const bool needs_key = (upkeep->narrowed && !upkeep->frozen) || plan->flag;
    if (needs_key && !shape->face.key.count && !shape->face.open) {
        problems_add(shape->problems, plan->place,
                     "%s has no key, so it cannot tell which rows to keep, flag or delete. Add "
                     "PRIMARYKEY[...], or make it a plain VERSIONED dataset.",
                     plan->name);
    }
}

/* `seed` has the fields that shape_build takes as given, other than the query. */
static Upkeep *upkeep_new(Shape seed, Face *face) {
    const Dataset *dataset = seed.plan->dataset;
    const size_t errors = seed.problems->errors;
    *face = (Face){.plan = seed.plan, .open = true};
    Upkeep *upkeep = ARENA_NEW(seed.problems->arena, Upkeep);
    if (!upkeep || !dataset || !dataset->query) {
        return NULL;
    }
    upkeep->shape = &upkeep->full;
    upkeep->full = seed;
    upkeep->full.query = dataset->query;
    shape_build(&upkeep->full);
    if (dataset->incremental) {
        upkeep->shape = &upkeep->incremental;
        upkeep->incremental = seed;
        upkeep->incremental.query = dataset->incremental;
        shape_build(&upkeep->incremental);
        shape_align(&upkeep->full, &upkeep->incremental);
    }
    upkeep->full.face.open |= seed.problems->errors > errors;
    upkeep->incremental.face.open |= upkeep->full.face.open;
    classify(upkeep);
    *face = upkeep->full.face;
    return upkeep;
}

void datasets_check(const Plan *plan, const Columns *columns, Problems *problems) {
    Arena *arena = problems->arena;
    Face *faces = arena_alloc(arena, plan->tables.count + 1, sizeof *faces);
    for (size_t i = 0; faces && i < plan->tables.count; i++) {
        const PlanTable *table = plan->tables.items[i];
        if (table->kind == TABLE_DATASET) {
            const char *any_time = "2000-01-01 00:00:00.000000";
            upkeep_new(
                (Shape){.problems = problems, .now = any_time, .plan = table, .faces = faces},
                &faces[i]);
        } else {
            const NameList key = table->tracked ? table->tracked->key : table->key;
            faces[i] = source_face(arena, table, columns[i], name_list_texts(arena, key));
        }
    }
}

static void want(Arena *arena, const Face *face, Names columns) {
    Delta *delta = &face->entry->delta;
    delta->needed = true;
    delta->wanted = names_union(arena, delta->wanted, names_union(arena, columns, face->flags));
}

/* A view that only selects need not read the columns that nobody wants of it. */
static Names read_columns(const Upkeep *upkeep, const Feed *feed) {
    Arena *arena = upkeep->sql.arena;
    if (!upkeep->view || !shape_is_selection(upkeep->shape)) {
        return feed->used;
    }
    Names read = feed->tested;
    EACH(name, upkeep->entry->delta.wanted) {
        read =
            names_union(arena, read, names_of(arena, shape_output(upkeep->shape, *name)->origin));
    }
    return read;
}

static void want_inputs(const Upkeep *upkeep, const Shape *shape) {
    Arena *arena = upkeep->sql.arena;
    EACH(feed, shape->feeds) {
        const Names read = read_columns(upkeep, feed);
        EACH(member, feed->members) {
            Names theirs = {0};
            for (size_t c = 0; c < feed->columns.count; c++) {
                const char *name = member->columns.items[c].name;
                if (name && names_have(read, feed->columns.items[c].name)) {
                    LIST_ADD(arena, &theirs, name);
                }
            }
            /* Any change to a row drives a narrowed dataset, so a view must notice every one. */
            const bool all = upkeep->narrowed && member->face->plan->kind == TABLE_DATASET;
            want(arena, member->face, all ? columns_names(arena, member->face->columns) : theirs);
        }
    }
}

static void ask_inputs(const Upkeep *upkeep) {
    const Shape *shape = upkeep->shape;
    const bool checked = shape_needs_check(shape);
    if (upkeep->table->storage == STORAGE_NONE ||
        (upkeep->view && !upkeep->entry->delta.needed && !checked && !upkeep->entry->edited)) {
        return;
    }
    want_inputs(upkeep, shape);
    if (shape != &upkeep->full && upkeep->entry->edited) {
        want_inputs(upkeep, &upkeep->full);
    }
    EACH(list, shape->plan->lists) {
        want(upkeep->sql.arena, &shape->faces[list->table->index],
             name_list_texts(upkeep->sql.arena, list->theirs));
    }
}

/* Whether the view, as the last run left it, can still be read and has the columns it had. */
static bool view_is_intact(const Upkeep *upkeep) {
    Sql sql = upkeep->sql;
    EbbError ignored;
    sql.error = &ignored;
    Columns columns;
    return sql_describe(&sql, "SELECT * FROM {table}", &columns) == EBB_OK;
}

/* What a view shows now is gone once its inputs or its clock move on. */
static EbbStatus save_view_rows(Upkeep *upkeep) {
    if (upkeep->table->storage != STORAGE_VIEW || upkeep->entry->rebuild) {
        return EBB_OK;
    }
    if (!upkeep->view) {
        return view_is_intact(upkeep) ? storage_materialise(upkeep) : EBB_OK;
    }
    if (!upkeep->shape->reads_clock || !upkeep->entry->delta.needed || upkeep->entry->edited) {
        return EBB_OK;
    }
    const Columns columns = upkeep->full.face.columns;
    EACH(column, columns) {
        const Column *old = columns_find(upkeep->table->columns, column->name);
        if (!old || !type_equal(old->type, column->type)) {
            return EBB_OK;
        }
    }
    if (view_is_intact(upkeep)) {
        Sql sql = upkeep->sql;
        TRY(sql_keep(&sql, "snapshot", "SELECT {columns} FROM {table}", NULL));
        upkeep->snapshot = sql_fill(&sql, "{snapshot}");
    }
    return EBB_OK;
}

static const Input *same_key_input(const Shape *shape) {
    if (!shape_follows_anchor(shape)) {
        return NULL;
    }
    Names origins = {0};
    EACH(part, shape->face.key) {
        LIST_ADD(shape->problems->arena, &origins, shape_output(shape, *part)->origin);
    }
    return names_equal(origins, shape->anchor->face->key) ? shape->anchor->input : NULL;
}

static void join_batch(Upkeep *upkeep, Batch *batch, BatchTable *entry) {
    const Face *face = &upkeep->full.face;
    upkeep->batch = batch;
    upkeep->entry = upkeep->full.face.entry = entry;
    upkeep->table = entry->table;
    upkeep->sql = batch->sql;
    sql_bind_columns(&upkeep->sql, "columns", face->columns);
    sql_bind_columns(&upkeep->sql, "key", columns_pick(batch->sql.arena, face->columns, face->key));
    if (entry->table->storage != STORAGE_NONE) {
        sql_bind(&upkeep->sql, "table", table_sql(batch->sql.arena, entry->table));
    }
    entry->summary->dataset = true;
    entry->summary->view = upkeep->view;
    entry->anchor = same_key_input(&upkeep->full);
    entry->reads_clock = upkeep->full.reads_clock;
}

EbbStatus datasets_prepare(Batch *batch, Datasets **datasets) {
    Arena *arena = batch->sql.arena;
    Datasets *all = *datasets = ARENA_NEW(arena, Datasets);
    Face *faces = arena_alloc(arena, batch->tables.count + 1, sizeof *faces);
    if (!all || !faces) {
        return FAIL_MEMORY(batch->sql.error);
    }
    all->batch = batch;
    EACH(entry, batch->tables) {
        Face *face = &faces[entry->plan->index];
        if (entry->plan->kind == TABLE_DATASET) {
            const Shape seed = {.problems = batch->problems,
                                .now = batch->now,
                                .plan = entry->plan,
                                .faces = faces};
            Upkeep *upkeep = upkeep_new(seed, face);
            if (!upkeep) {
                return FAIL_MEMORY(batch->sql.error);
            }
            join_batch(upkeep, batch, entry);
            LIST_ADD(arena, &all->list, upkeep);
        } else {
            *face = source_face(arena, entry->plan, entry->table->columns, entry->table->key);
        }
        face->entry = entry;
    }
    TRY(arena_check(arena, batch->sql.error));
    TRY(problems_check(batch->problems, batch->sql.error));
    list_uses_find(all);
    for (size_t i = all->list.count; i-- > 0;) {
        ask_inputs(all->list.items[i]);
        TRY(save_view_rows(all->list.items[i]));
    }
    return EBB_OK;
}

static EbbStatus refresh_view(Upkeep *upkeep, bool redefined) {
    const Shape *shape = upkeep->shape;
    const BatchTable *entry = upkeep->entry;
    const bool selection = shape_is_selection(shape);
    const bool whole = upkeep->table->storage != STORAGE_VIEW || entry->edited || entry->rebuild ||
                       inputs_replaced(shape) || (redefined && !selection && !upkeep->snapshot);
    const bool checked = shape_needs_check(shape);
    if (redefined) {
        TRY(storage_define_view(upkeep));
        TRY(storage_publish(upkeep));
    }
    if (whole) {
        upkeep->entry->delta.whole = true;
        return check_rows(upkeep, sql_fill(&upkeep->sql, "{table}"));
    }
    if (upkeep->snapshot) {
        return maintain_whole(upkeep);
    }
    return entry->delta.needed || checked ? maintain_changes(upkeep) : EBB_OK;
}

static EbbStatus build_table(Upkeep *upkeep) {
    upkeep->shape = &upkeep->full;
    upkeep->entry->delta.whole = true;
    TRY(storage_create(upkeep));
    TRY(storage_publish(upkeep));
    /* The first load leaves out listed rows. This counts them, and stores them if they are soft. */
    return upkeep->full.plan->lists.count ? maintain_whole(upkeep) : EBB_OK;
}

/* Whether computing its rows again would let in deletions that it has been spared. */
static bool shows_deletions(const Shape *shape) {
    bool shows = shape->aggregates || shape->windows;
    EACH(feed, shape->feeds) {
        shows |= feed->optional;
        EACH(member, feed->members) {
            shows |= member->hidden_by.count < member->face->flags.count;
        }
    }
    return shows;
}

/* Whether a narrowed dataset must take every row of its query again, and from which query. */
static void plan_refill(Upkeep *upkeep, State was) {
    const Dataset *dataset = upkeep->full.plan->dataset;
    const char *full = arena_format(upkeep->sql.arena, "\n%s;",
                                    query_rows(&upkeep->sql, &upkeep->full, (Reading){0}));
    if (upkeep->entry->edited && (!strstr(was.text, full) || (was.narrowed && !dataset->phased))) {
        upkeep->shape = &upkeep->full;
        upkeep->refill = true;
    }
    upkeep->refill |= upkeep->shape->reads_clock && !dataset->refresh.count && !dataset->phased &&
                      !shows_deletions(upkeep->shape);
    EACH(feed, upkeep->shape->feeds) {
        EACH(member, feed->members) {
            upkeep->refill |=
                !upkeep->frozen && member->upserts && member->face->entry->delta.whole;
        }
    }
}

static EbbStatus refresh_table(Upkeep *upkeep, State was, bool redefined) {
    if (redefined) {
        upkeep->table->journal_implied = upkeep->full.face.key.count > 0;
        TRY(storage_publish(upkeep));
    }
    if (upkeep->entry->rebuild) {
        upkeep->shape = &upkeep->full;
        return maintain_whole(upkeep);
    }
    if (!upkeep->narrowed) {
        return redefined ? maintain_whole(upkeep) : maintain_changes(upkeep);
    }
    plan_refill(upkeep, was);
    if (!upkeep->shape->face.key.count) {
        return upkeep->refill ? maintain_whole(upkeep) : EBB_OK;
    }
    return maintain_changes(upkeep);
}

static void note_edit(const Upkeep *upkeep, bool kept) {
    const char *outcome = "its rows were brought in line";
    if (upkeep->view) {
        outcome = "it is a view of its inputs";
    } else if (!kept) {
        outcome = "it was built again";
    } else if (upkeep->retains) {
        outcome = "its rows were brought in line, and those that only it holds were kept";
    }
    Arena *arena = upkeep->sql.arena;
    if (upkeep->entry->rebuild) {
        summary_note(arena, upkeep->entry->summary, "It was rebuilt from its inputs.");
    } else if (upkeep->entry->edited) {
        summary_note(arena, upkeep->entry->summary, "Its definition changed: %s.", outcome);
    }
}

static EbbStatus refresh(Upkeep *upkeep) {
    const Table *table = upkeep->table;
    const State was = state_stored(table), wanted = state_wanted(upkeep);
    const bool redefined = upkeep->entry->edited || upkeep->entry->rebuild ||
                           strcmp(was.text, wanted.text) != 0 || was.narrowed != wanted.narrowed;
    engine_set_activity(upkeep->sql.engine,
                        arena_format(upkeep->sql.arena, "Updating %s", table->name));
    if (redefined && table->storage == STORAGE_TABLE) {
        TRY(reshape_table(upkeep));
    }
    note_edit(upkeep, table->storage == STORAGE_TABLE);
    if (upkeep->view) {
        return refresh_view(upkeep, redefined);
    }
    return table->storage == STORAGE_TABLE ? refresh_table(upkeep, was, redefined)
                                           : build_table(upkeep);
}

EbbStatus datasets_refresh(Datasets *datasets) {
    EACH(upkeep, datasets->list) {
        /* A query may be dear however small the delivery is. */
        TRY(alone_end((*upkeep)->sql.engine, (*upkeep)->sql.error));
        TRY(refresh(*upkeep));
    }
    return EBB_OK;
}

bool dataset_is_public(const Table *table) {
    return table->kind == TABLE_DATASET && state_stored(table).published;
}

EbbStatus dataset_retire(Batch *batch, Table *table, bool force, bool *dropped) {
    const State was = state_stored(table);
    int64_t precious = 0;
    if (!force && table->storage == STORAGE_TABLE && (was.narrowed || was.soft)) {
        Sql sql = batch->sql;
        table_bind(&sql, table);
        sql_bind_template(&sql, "precious", was.narrowed ? "TRUE" : "{flag}");
        TRY(sql_number(&sql, "SELECT count(*) FROM {table} WHERE {precious}", &precious));
    }
    *dropped = precious == 0;
    if (precious) {
        table->definition = ""; /* it falls behind, so if it comes back, that counts as an edit */
    } else {
        TRY(storage_unpublish(&batch->sql, table));
        TRY(storage_drop(&batch->sql, table));
    }
    return warehouse_save(batch->warehouse, table);
}
