#include "deletion/tie.h"

static Columns pick(const Load *load, Names names) {
    return columns_pick(load->sql.arena, load->table->columns, names);
}

static void add(Arena *arena, Ties *ties, Load *child, NameList ours, Load *parent,
                NameList theirs) {
    Tie tie = {.child = child,
               .parent = parent,
               .ours = name_list_texts(arena, ours),
               .theirs = name_list_texts(arena, theirs)};
    tie.to_key = names_equal(tie.theirs, table_bare_key(parent->table));
    const Columns a = pick(child, tie.ours), b = pick(parent, tie.theirs);
    for (size_t i = 0; i < a.count && i < b.count; i++) {
        const Type x = a.items[i].type, y = b.items[i].type;
        tie.loose |= (x.kind == TYPE_TEXT && type_is_number(y)) ||
                     (y.kind == TYPE_TEXT && type_is_number(x));
    }
    LIST_ADD(arena, ties, tie);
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

Ties ties_of(Arena *arena, Loads loads) {
    Ties ties = {0};
    EACH(load, loads) {
        EACH(match, load->import->parents) {
            add(arena, &ties, load, match->ours, loads_find(loads, match->table), match->theirs);
        }
        EACH(match, load->import->erased_with) {
            add(arena, &ties, load, match->ours, loads_find(loads, match->table), match->theirs);
        }
        EACH(list, load->plan->lists) {
            if (names_by_key(load, list)) {
                add(arena, &ties, loads_find(loads, list->table), list->theirs, load, list->ours);
            }
        }
    }
    return ties;
}

const char *tie_our_text(const Tie *tie) {
    return clue_text(tie->child->sql.arena, pick(tie->child, tie->ours), tie->loose);
}

const char *tie_their_text(const Tie *tie) {
    return clue_text(tie->parent->sql.arena, pick(tie->parent, tie->theirs), tie->loose);
}
