#include "deletion/returns.h"

#include "deletion/candidates.h"
#include "deletion/returns.sql.h"

EbbStatus returns_by_hand(Load *load, const char *keys, int64_t *found) {
    sql_bind_query(&load->sql, "chosen", keys);
    return load_bring(load, SQL_BY_HAND, found);
}

EbbStatus returns_outdated(Load *load) {
    int64_t found;
    return load->outdated && load->table->flag && load->memory.flagged
               ? load_bring(load, SQL_OUTDATED, &found)
               : EBB_OK;
}

static EbbStatus follow(const Link *link, int64_t *followers) {
    Load *child = link->child;
    link_bind(link);
    candidates_bind_returning(child);
    if (link->parent->fresh) {
        sql_bind(&child->sql, "arriving", candidates_survivors(link->parent));
    } else {
        link_bind_parent(link, "arriving", SQL_ARRIVING_PARENTS);
    }
    TRY(problems_check(child->batch->problems, child->sql.error));
    return load_bring(child, SQL_FOLLOWERS, followers);
}

EbbStatus returns_follow(Links links) {
    for (bool more = true; more;) {
        more = false;
        EACH(link, links) {
            const Load *parent = link->parent;
            const int64_t arrivals = parent->loaded + parent->changes.rows + parent->followers;
            if (!link->child->table->flag || !link->child->memory.flagged ||
                arrivals == link->followed) {
                continue;
            }
            int64_t followers;
            link->followed = arrivals;
            TRY(follow(link, &followers));
            link->child->followers += followers;
            more = more || followers > 0;
        }
    }
    EACH(link, links) {
        link->followed = 0;
    }
    return EBB_OK;
}
