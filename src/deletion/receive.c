/* The first half of sources.h: from a delivery to each source's {changes}. */
#include "deletion/sources.h"

#include "change/admit.h"
#include "change/compare.h"
#include "change/edit.h"
#include "change/faults.h"
#include "change/keys.h"
#include "change/recognise.h"
#include "change/shape.h"
#include "change/stage.h"
#include "change/systems.h"
#include "change/voices.h"
#include "deletion/bulk.h"
#include "deletion/candidates.h"
#include "deletion/directive.h"
#include "deletion/keep_out.h"
#include "deletion/keyless.h"
#include "deletion/returns.h"
#include "deletion/track_set.h"
#include "engine/alone.h"

static void carry(Load *load, Names names) {
    load->carried = names_union(load->sql.arena, load->carried, names);
}

static bool carry_own_column(const Expr *expr, void *context) {
    Load *load = context;
    if (expr->kind == EXPR_COLUMN && !expr->aliased &&
        (!expr->table || expr->table == load->plan)) {
        carry(load, names_of(load->sql.arena, expr->text));
    }
    return false;
}

static void choose_carried(Loads loads, Load *load) {
    Arena *arena = load->sql.arena;
    carry(load, names_without(arena, name_list_texts(arena, load->plan->key),
                              names_of(arena, load->import->sender.text)));
    carry(load, names_of(arena, load->import->agency.text));
    carry(load, names_of(arena, load->import->lud.text));
    carry(load, names_of(arena, load->import->stability_column.text));
    expr_any(load->import->scope, carry_own_column, load);
    expr_any(load->import->protected_if, carry_own_column, load);
    EACH(match, load->import->parents) {
        if (load->import->scope || load->import->as_of || load->import->has_agency ||
            load->import->own_right) {
            carry(load, name_list_texts(arena, match->ours));
        }
        carry(loads_find(loads, match->table), name_list_texts(arena, match->theirs));
    }
}

EbbStatus sources_open(Batch *batch, Loads *loads) {
    Arena *arena = batch->sql.arena;
    EACH(entry, batch->tables) {
        if (entry->plan->kind != TABLE_SOURCE) {
            continue;
        }
        if (entry->rebuild && entry->table->storage != STORAGE_NONE) {
            TRY(shape_drop(batch, entry->table));
            summary_note(arena, entry->summary, "It was started afresh from this delivery.");
        }
        Load load;
        load_init(&load, batch, entry);
        LIST_ADD(arena, loads, load);
    }
    TRY(arena_check(arena, batch->sql.error));
    EACH(load, *loads) {
        load->all = *loads;
        choose_carried(*loads, load);
    }
    return EBB_OK;
}

void sources_close(Loads loads) {
    EACH(load, loads) {
        snapshot_close(load->snapshot);
        load->snapshot = NULL;
    }
}

static EbbStatus check_empty_names(Loads loads, const Batch *batch) {
    EACH(item, batch->options->empty) {
        bool known = false;
        EACH(load, loads) {
            known = known || voices_named(load, *item);
        }
        if (!known) {
            return FAIL_USAGE(batch->sql.error,
                              "--empty %s names no source of the script, nor one of its systems",
                              *item);
        }
    }
    return EBB_OK;
}

static EbbStatus hear_all(Loads loads, Delivery *delivery, Remotes remotes) {
    const Batch *batch = loads.items[0].batch;
    Arena *arena = batch->sql.arena;
    Names expected = {0};
    bool any = false;
    TRY(check_empty_names(loads, batch));
    EACH(load, loads) {
        TRY(voices_hear(load, delivery, remotes));
        any = any || load_speaks(load) || load_voices(load, VOICE_NO_ROWS);
        LIST_ADD(arena, &expected, snapshot_feeds(load->snapshot).items[0].expected);
        if (load->entry->rebuild && (!load_speaks(load) || load_has_silent_system(load))) {
            return FAIL(batch->sql.error, "--rebuild %s needs a delivery with all of its rows",
                        load->plan->name);
        }
    }
    if (!any) {
        return FAIL(batch->sql.error,
                    "no source was delivered: each of these is missing or has no bytes: %.2000s",
                    names_join(arena, expected, ", "));
    }
    return EBB_OK;
}

/* The servers are let go before any row is loaded. */
static EbbStatus connect_and_hear(Loads loads, Delivery *delivery) {
    const Batch *batch = loads.items[0].batch;
    Remotes remotes;
    EbbStatus status =
        remotes_open(batch->options, batch->plan, batch->sql.arena, &remotes, batch->sql.error);
    if (status == EBB_OK) {
        status = hear_all(loads, delivery, remotes);
    }
    remotes_close(remotes);
    return status;
}

static void announce(const Load *load, const char *activity) {
    engine_set_activity(load->sql.engine,
                        arena_format(load->sql.arena, "%s %s", activity, load->plan->name));
}

EbbStatus sources_receive(Loads loads, Delivery *delivery) {
    if (loads.count == 0) {
        return EBB_OK;
    }
    const Batch *batch = loads.items[0].batch;
    int64_t records = 0;
    TRY(connect_and_hear(loads, delivery));
    EACH(load, loads) {
        records += load->records;
    }
    TRY(alone_end_for(batch->sql.engine, records, batch->sql.error));
    EACH(load, loads) {
        announce(load, "Recognising the rows of");
        if (load->table->storage != STORAGE_NONE) {
            load_bind(load);
            TRY(batch_shared_step(load->batch, edit_follow(load)));
        }
        load->memory.in_place = load->import->source.table != NULL;
        TRY(recognise_records(load));
        if (load->import->track_set) {
            TRY(track_set_shape(load));
        }
    }
    const Columns *columns = batch_columns(batch);
    if (!columns) {
        return FAIL_MEMORY(batch->sql.error);
    }
    sources_check(batch->plan, columns, batch->problems);
    return problems_check(batch->problems, batch->sql.error);
}

static EbbStatus find_changes(Load *load) {
    if (load->table->key.count == 0) {
        keyless_bind(load);
        return EBB_OK;
    }
    admit_bind(load);
    candidates_bind(load);
    TRY(faults_report(load));
    TRY(keys_settle(load));
    TRY(admit_offers(load));
    if (load_has_systems(load) && (load->fresh ? load->staged.rows > 0 : load_speaks(load))) {
        TRY(systems_merge(load));
    }
    TRY(compare_offers(load));
    TRY(returns_outdated(load));
    TRY(directive_rule(load));
    return compare_doubtful(load);
}

static void note_reading(const Load *load) {
    const Names notes = snapshot_notes(load->snapshot, load->sql.arena);
    EACH(note, notes) {
        summary_note(load->sql.arena, load->summary, "%s", *note);
    }
}

EbbStatus sources_stage(Loads loads) {
    TRY(keep_out_find(loads));
    EACH(load, loads) {
        announce(load, "Loading");
        TRY(stage_prepare(load));
        TRY(bulk_apply(load));
        TRY(stage_records(load));
        voices_remember(load);
        note_reading(load);
        sources_close((Loads){.items = load, .count = 1});
        TRY(find_changes(load));
    }
    return EBB_OK;
}

EbbStatus sources_stand_by(Loads loads) {
    EACH(load, loads) {
        load_bind(load);
        voices_bind(load);
        TRY(find_changes(load));
    }
    return EBB_OK;
}
