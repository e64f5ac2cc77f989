#include "deletion/rights.h"

#include "change/agency.h"
#include "change/lookup.h"
#include "deletion/rights.sql.h"

const char *rights_allow(const Load *load, const char *alias) {
    Arena *arena = load->sql.arena;
    const User *user = load->batch->user;
    const bool own = user_may(user, load->import->own_right);
    if (own == user_may(user, load->import->other_right)) {
        return own ? "TRUE" : "FALSE";
    }
    return arena_format(arena, "(%s IS %sDISTINCT FROM %s)", agency_before(load, alias),
                        own ? "NOT " : "", sql_literal(arena, user->agency));
}

const char *rights_bar(const Load *load) {
    if (!load->import->protected_if && !load_is_restricted(load)) {
        return NULL;
    }
    return arena_format(
        load->sql.arena, "CASE WHEN %s THEN 'protected' WHEN NOT %s THEN 'denied' END",
        lookup_condition(load, load->import->protected_if), rights_allow(load, "t"));
}

const char *rights_note(const Load *load) {
    Arena *arena = load->sql.arena;
    const Import *import = load->import;
    Names lacking = {0};
    const char *const rights[] = {import->own_right, import->other_right};
    for (size_t i = 0; i < COUNT_OF(rights); i++) {
        if (!user_may(load->batch->user, rights[i]) && !names_have(lacking, rights[i])) {
            LIST_ADD(arena, &lacking, rights[i]);
        }
    }
    return sql_literal(
        arena, arena_format(arena, "the user lacks %s", names_join(arena, lacking, " and ")));
}

EbbStatus rights_report(Load *load) {
    if (!load->barred) {
        return EBB_OK;
    }
    sql_bind(&load->sql, "needed_right", rights_note(load));
    return load_add(load, &load->ignored, SQL_BARRED, NULL);
}
