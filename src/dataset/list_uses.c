#include "dataset/list_uses.h"

#include "dataset/upkeep.h"

static void add(Arena *arena, ListUses *uses, ListUse use) {
    EACH(known, *uses) {
        if (known->list == use.list && known->table == use.table &&
            names_equal(known->theirs, use.theirs) && names_equal(known->ours, use.ours)) {
            return;
        }
    }
    LIST_ADD(arena, uses, use);
}

/* The part of `use` whose columns come unchanged from one table behind the dataset. */
static ListUse in_member(const Shape *shape, const Feed *feed, const Member *member, ListUse use) {
    Arena *arena = shape->problems->arena;
    const PlanTable *table = member->face->plan;
    ListUse part = {.list = use.list, .table = table->tracked ? table->tracked : table};
    for (size_t i = 0; i < use.ours.count; i++) {
        const Output *output = shape_output(shape, use.ours.items[i]);
        const Column *column = output && output->exact && output->feed == feed
                                   ? columns_find(feed->columns, output->origin)
                                   : NULL;
        const char *name = column ? member->columns.items[column - feed->columns.items].name : NULL;
        if (name) {
            LIST_ADD(arena, &part.theirs, use.theirs.items[i]);
            LIST_ADD(arena, &part.ours, name);
        }
    }
    return part;
}

static void follow(const Shape *shape, ListUse use, ListUses *uses) {
    EACH(feed, shape->feeds) {
        EACH(member, feed->members) {
            const ListUse part = in_member(shape, feed, member, use);
            if (part.ours.count) {
                add(shape->problems->arena, uses, part);
            }
        }
    }
}

void list_uses_find(const Datasets *datasets) {
    Batch *batch = datasets->batch;
    Arena *arena = batch->sql.arena;
    ListUses uses = {0};
    /* A dataset reads only earlier tables, so one pass from the last reaches the sources. */
    for (size_t i = datasets->list.count; i-- > 0;) {
        const Upkeep *upkeep = datasets->list.items[i];
        const PlanTable *plan = upkeep->entry->plan;
        EACH(list, plan->lists) {
            add(arena, &uses, list_use_of(arena, plan, list));
        }
        for (size_t k = 0; k < uses.count; k++) {
            const ListUse use = uses.items[k];
            if (use.table == plan) {
                follow(&upkeep->full, use, &uses);
                follow(&upkeep->incremental, use, &uses);
            }
        }
    }
    EACH(use, uses) {
        if (use->list->kind == TABLE_SOURCE && use->table->kind == TABLE_SOURCE) {
            LIST_ADD(arena, &batch->list_uses, *use);
        }
    }
}
