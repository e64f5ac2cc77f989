/* The second half of sources.h: from each source's {changes} to its written rows. */
#include "deletion/sources.h"

#include "change/mirror.h"
#include "deletion/absent.h"
#include "deletion/cascade.h"
#include "deletion/directive.h"
#include "deletion/effect.h"
#include "deletion/former.h"
#include "deletion/gates.h"
#include "deletion/keyless.h"
#include "deletion/listed.h"
#include "deletion/losses.h"
#include "deletion/moves.h"
#include "deletion/passed_over.h"
#include "deletion/returns.h"
#include "deletion/rights.h"
#include "deletion/scope.h"
#include "deletion/track_set.h"

static bool has_key(const Load *load) {
    return load->table->key.count > 0;
}

/* The order decides which reason a row gets when several hold. */
static EbbStatus find_own_evidence(Loads loads, Load *load) {
    const bool delivery = load->voices.count > 0;
    TRY(directive_find(load));
    if (delivery) {
        TRY(listed_find(loads, load));
    }
    TRY(absent_find(load));
    if (delivery) {
        TRY(scope_find(loads, load));
    }
    return load->import->track_set ? track_set_decide(load) : EBB_OK;
}

/* Sources go in the script's order, each with its cascades, so that a list is settled before it is
 * used. Links that point down the script, or at their own table, need further rounds. */
static EbbStatus find_evidence(Loads loads, Links links) {
    bool more = false;
    EACH(load, loads) {
        if (!has_key(load)) {
            TRY(load->voices.count ? keyless_decide(loads, load) : EBB_OK);
            continue;
        }
        TRY(moves_judge(load, links));
        TRY(find_own_evidence(loads, load));
        EACH(link, links) {
            if (link->child == load) {
                TRY(cascade_from_earlier(link));
                TRY(cascade_follow(link, &more));
            }
        }
    }
    do {
        more = false;
        EACH(link, links) {
            TRY(cascade_follow(link, &more));
        }
    } while (more);
    return EBB_OK;
}

static EbbStatus decide(Loads loads, Links links, Writes *writes) {
    EACH(load, loads) {
        TRY(passed_over_recall(load));
    }
    TRY(returns_follow(links));
    TRY(find_evidence(loads, links));
    EACH(load, loads) {
        if (has_key(load)) {
            TRY(gates_report(load));
            TRY(rights_report(load));
            TRY(outcome_decide(load, &writes[load - loads.items]));
            TRY(losses_weigh(load));
            TRY(passed_over_remember(load));
        }
    }
    EACH(link, links) {
        TRY(cascade_count_orphans(link));
    }
    return EBB_OK;
}

static EbbStatus apply(Load *load, Writes writes) {
    Arena *arena = load->sql.arena;
    engine_set_activity(load->sql.engine, arena_format(arena, "Writing %s", load->plan->name));
    if (has_key(load)) {
        TRY(former_remember(load, writes));
        TRY(effect_apply(load, writes));
    } else if (load->voices.count) {
        TRY(keyless_apply(load));
    }
    if (load->import->track_set) {
        TRY(track_set_apply(load));
    }
    mirror_remember(load, writes.entries || writes.written || writes.removed);
    load->table->state = memory_write(arena, &load->memory);
    return batch_save(load->batch, load->entry);
}

EbbStatus sources_settle(Loads loads) {
    if (loads.count == 0) {
        return EBB_OK;
    }
    const Sql *sql = &loads.items[0].batch->sql;
    const Links links = links_of(sql->arena, loads);
    Writes *writes = arena_alloc(sql->arena, loads.count, sizeof *writes);
    if (!writes) {
        return FAIL_MEMORY(sql->error);
    }
    engine_set_activity(sql->engine, "Weighing the evidence");
    TRY(decide(loads, links, writes));
    EACH(link, links) {
        TRY(cascade_dig_graves(link));
    }
    EACH(load, loads) {
        TRY(apply(load, writes[load - loads.items]));
    }
    return EBB_OK;
}
