/* A change `t` is set beside its stored row `h`. It is a move if it takes the row out of its agency
 * or under a deleted parent, and an adoption if it is new and stored orphans would be its children.
 */
#include "deletion/moves.h"

#include "change/agency.h"
#include "deletion/cascade.h"
#include "deletion/moves.sql.h"
#include "deletion/rights.h"

static EbbStatus deny(Load *load, const char *query, const char *note) {
    Sql *sql = &load->sql;
    int64_t denied;
    TRY(problems_check(load->batch->problems, sql->error));
    TRY(sql_keep(sql, "denied", query, &denied));
    if (denied == 0) {
        return EBB_OK;
    }
    sql_bind(sql, "note", note);
    TRY(load_add(load, &load->ignored, SQL_DENIED, NULL));
    TRY(sql_run(sql, SQL_WITHDRAW));
    return load->directives ? sql_run(sql, SQL_WITHDRAW_RULINGS) : EBB_OK;
}

static const char *leaves_agency(const Load *load, const char *from, const char *to) {
    Sql sql = load->sql;
    sql_bind(&sql, "from", from);
    sql_bind(&sql, "to", to);
    sql_bind_bool(&sql, "may_elsewhere", user_may(load->batch->user, load->import->other_right));
    return sql_fill(&sql, SQL_LEAVES_AGENCY);
}

static const char *moves_along(const Link *link) {
    Load *load = link->child;
    const char *buried = cascade_has_deleted_parent(link);
    const char *leaves = link->parent->import->has_agency
                             ? leaves_agency(load, agency_through(load, link->match, "h", false),
                                             agency_through(load, link->match, "t", true))
                             : "FALSE";
    return arena_format(load->sql.arena, "(NOT %s AND (%s OR %s))",
                        sql_fill(&load->sql, "{ours~t,h}"), buried, leaves);
}

static EbbStatus judge_moves(Load *load, Links links) {
    Sql *sql = &load->sql;
    int64_t any = 0;
    if (load_is_restricted(load)) {
        TRY(sql_number(sql, SQL_ANY_RELINKED, &any));
    }
    if (!any) {
        return EBB_OK;
    }
    Names moves = names_of(sql->arena, "FALSE");
    if (load->import->agency.text) {
        LIST_ADD(sql->arena, &moves,
                 leaves_agency(load, agency_before(load, "h"), agency_after(load, "t")));
    }
    EACH(link, links) {
        if (link->child == load) {
            const char *move = moves_along(link);
            LIST_ADD(sql->arena, &moves, move);
        }
    }
    sql_bind(sql, "moves", names_join(sql->arena, moves, " OR "));
    sql_bind(sql, "allowed", rights_allow(load, "h"));
    return deny(load, SQL_MOVES,
                arena_format(sql->arena, "'it would be moved, and ' || %s", rights_note(load)));
}

static const char *is_buried(const Load *load, Links links) {
    Names tests = names_of(load->sql.arena, "FALSE");
    EACH(link, links) {
        if (link->child == load) {
            const char *test = cascade_has_deleted_parent(link);
            LIST_ADD(load->sql.arena, &tests, test);
        }
    }
    return names_join(load->sql.arena, tests, " OR ");
}

/* Orphans have no agency, which counts as another's. Adopting them matters if it gives the user a
 * way to delete them: by a right at the own agency, or by a parent that is deleted on arrival. */
static void add_adoption(const Link *link, Names *adoptions) {
    Load *child = link->child;
    const User *user = child->batch->user;
    const Import *parent = link->parent->import;
    if (!child->memory.loaded || child->fresh || user_may(user, child->import->other_right)) {
        return;
    }
    const bool by_right =
        user_may(user, child->import->own_right) || user_may(user, parent->own_right);
    link_bind(link);
    sql_bind_text(&child->sql, "user_name", user->name);
    sql_bind_bool(&child->sql, "by_right", by_right);
    sql_bind_bool(&child->sql, "by_burial", !user_may(user, parent->other_right));
    LIST_ADD(child->sql.arena, adoptions, sql_fill(&child->sql, SQL_ADOPTS));
}

static EbbStatus judge_adoptions(Load *load, Links links) {
    Sql *sql = &load->sql;
    Names adoptions = {0};
    EACH(link, links) {
        if (link->parent == load && load->import->has_agency) {
            add_adoption(link, &adoptions);
        }
    }
    int64_t any = 0;
    TRY(adoptions.count ? sql_number(sql, SQL_ANY_NEW, &any) : EBB_OK);
    if (!any) {
        return EBB_OK;
    }
    sql_bind(sql, "adopts", names_join(sql->arena, adoptions, " OR "));
    sql_bind(sql, "buried", is_buried(load, links));
    sql_bind(sql, "agency", agency_after(load, "t"));
    return deny(load, SQL_ADOPTIONS,
                "'it would let the user delete records that others loaded below it'");
}

EbbStatus moves_judge(Load *load, Links links) {
    if (!load->batch->user || load->staged.rows == 0 || load->changes.rows == 0 || load->fresh) {
        return EBB_OK;
    }
    sql_bind_text(&load->sql, "users_agency", load->batch->user->agency);
    TRY(judge_moves(load, links));
    return judge_adoptions(load, links);
}
