#include "deletion/tie.h"

static Columns pick(const Load *load, Names names) {
    return columns_pick(load->sql.arena, load->table->columns, names);
}

static Tie tie_of(Load *child, Names ours, Load *parent, Names theirs) {
    Tie tie = {.child = child, .parent = parent, .ours = ours, .theirs = theirs};
    tie.to_key = names_equal(tie.theirs, table_bare_key(parent->table));
    const Columns a = pick(child, tie.ours), b = pick(parent, tie.theirs);
    for (size_t i = 0; i < a.count && i < b.count; i++) {
        const Type x = a.items[i].type, y = b.items[i].type;
        tie.loose |= (x.kind == TYPE_TEXT && type_is_number(y)) ||
                     (y.kind == TYPE_TEXT && type_is_number(x));
    }
    return tie;
}

static bool has_tie(Ties ties, const Tie *wanted) {
    EACH(tie, ties) {
        if (tie->child == wanted->child && tie->parent == wanted->parent &&
            names_equal(tie->ours, wanted->ours) && names_equal(tie->theirs, wanted->theirs)) {
            return true;
        }
    }
    return false;
}

static void add_links(Ties *ties, Load *load, Matches links) {
    Arena *arena = load->sql.arena;
    EACH(link, links) {
        LIST_ADD(arena, ties,
                 tie_of(load, name_list_texts(arena, link->ours),
                        loads_find(load->all, link->table), name_list_texts(arena, link->theirs)));
    }
}

/* The load's ties to the rows that it belongs to. */
static void add_parents(Ties *ties, Load *load) {
    add_links(ties, load, load->import->parents);
    add_links(ties, load, load->import->erased_with);
}

/* A list that also serves an unrelated source may mean another thing there by the same value. */
static bool lists_only_family(const Load *load, const PlanTable *list) {
    EACH(other, load->all) {
        EACH(match, other->plan->lists) {
            if (match->table == list && other != load &&
                !plan_path_to_ancestor(load->sql.arena, other->plan, load->plan).count) {
                return false;
            }
        }
    }
    return true;
}

static bool names_by_key(const Load *load, const Match *list) {
    Arena *arena = load->sql.arena;
    const Names key = table_bare_key(load->table);
    return key.count && list->table->kind == TABLE_SOURCE &&
           !names_without(arena, key, name_list_texts(arena, list->ours)).count &&
           lists_only_family(load, list->table);
}

/* The ties that would hold between a list and what it names through one use: the table's own rows,
 * if it matches their key, and their parents, if it matches a link. */
static Ties ties_through(Loads loads, const ListUse *use) {
    Load *load = loads_find(loads, use->table), *list = loads_find(loads, use->list);
    Arena *arena = load->sql.arena;
    const Names key = table_bare_key(load->table);
    Ties named = {0}, ties = {0};
    LIST_ADD(arena, &named, tie_of(load, key, load, key));
    add_parents(&named, load);
    EACH(each, named) {
        Names listed = {0};
        EACH(column, each->ours) {
            const ptrdiff_t at = names_find(use->ours, *column);
            if (at >= 0) {
                LIST_ADD(arena, &listed, use->theirs.items[at]);
            }
        }
        if (listed.count && listed.count == each->ours.count &&
            !list->table->sender == !load->table->sender) {
            LIST_ADD(arena, &ties, tie_of(list, listed, each->parent, each->theirs));
        }
    }
    return ties;
}

static bool disagrees(Loads loads, const ListUse *use, const Tie *tie) {
    Arena *arena = tie->child->sql.arena;
    return use->list == tie->child->plan && !names_without(arena, tie->ours, use->theirs).count &&
           !has_tie(ties_through(loads, use), tie);
}

/* Whether the list's columns mean the same wherever they are matched. If they did not, removing a
 * row of the list would bring another's row back. */
static bool is_unanimous(Loads loads, const Tie *tie) {
    EACH(use, tie->child->batch->list_uses) {
        if (disagrees(loads, use, tie)) {
            return false;
        }
    }
    EACH(load, loads) {
        EACH(list, load->plan->lists) {
            const ListUse use = list_use_of(load->sql.arena, load->plan, list);
            if (disagrees(loads, &use, tie)) {
                return false;
            }
        }
    }
    return true;
}

static void add_datasets_lists(Ties *ties, Loads loads) {
    const Batch *batch = loads.items[0].batch;
    EACH(use, batch->list_uses) {
        const Ties found = ties_through(loads, use);
        EACH(tie, found) {
            if (!has_tie(*ties, tie) && is_unanimous(loads, tie)) {
                LIST_ADD(batch->sql.arena, ties, *tie);
            }
        }
    }
}

Ties ties_of(Arena *arena, Loads loads) {
    Ties ties = {0};
    EACH(load, loads) {
        add_parents(&ties, load);
        EACH(list, load->plan->lists) {
            if (names_by_key(load, list)) {
                LIST_ADD(arena, &ties,
                         tie_of(loads_find(loads, list->table),
                                name_list_texts(arena, list->theirs), load,
                                name_list_texts(arena, list->ours)));
            }
        }
    }
    add_datasets_lists(&ties, loads);
    return ties;
}

const char *tie_our_text(const Tie *tie) {
    return clue_text(tie->child->sql.arena, pick(tie->child, tie->ours), tie->loose);
}

const char *tie_their_text(const Tie *tie) {
    return clue_text(tie->parent->sql.arena, pick(tie->parent, tie->theirs), tie->loose);
}
