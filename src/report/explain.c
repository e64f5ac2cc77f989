/* Reads a table of the plan in the order that a deletion travels, evidence, gates, effect, and
 * writes a labelled sentence for each rule that it has. */
#include "report/explain.h"

#include "report/display.h"

#include <string.h>

enum { LABEL_WIDTH = 12, LINE_WIDTH = 96 };

/* A table's rules: a label and a sentence for each. */
typedef struct Rules {
    Arena *arena;
    Names labels, sentences;
} Rules;

PRINTF(3, 4) static void say(Rules *rules, const char *label, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *sentence = arena_vformat(rules->arena, format, arguments);
    va_end(arguments);
    LIST_ADD(rules->arena, &rules->labels, label);
    LIST_ADD(rules->arena, &rules->sentences, sentence);
}

static const char *listed(Arena *arena, NameList names) {
    return names_join(arena, name_list_texts(arena, names), ", ");
}

static const char *pairs(Arena *arena, const Match *match) {
    Text text = {.arena = arena};
    for (size_t i = 0; i < match->ours.count; i++) {
        text_addf(&text, "%s%s = %s.%s", i ? " and " : "", match->ours.items[i].text,
                  match->table->name, match->theirs.items[i].text);
    }
    return text_string(&text);
}

static void say_lists(Rules *rules, const PlanTable *table) {
    EACH(list, table->lists) {
        say(rules, "listed", "A row is deleted while %s lists it (%s), even if it is still %s.",
            list->table->name, pairs(rules->arena, list),
            table->import ? "delivered" : "in the inputs");
    }
}

static void say_effect(Rules *rules, const PlanTable *table) {
    if (table->flag) {
        say(rules, "effect", "Soft: %s is set, and the row keeps its values.", table->flag);
    } else if (table->import && table->import->history) {
        say(rules, "effect", "Hard: the row is removed, but its versions stay in history.%s.",
            table->name);
    } else {
        say(rules, "effect", "Hard: the row is removed.");
    }
}

static void say_guard(Rules *rules, const PlanTable *table, const char *verb) {
    const DeleteLimit limit = table->max_deletes;
    const char *amount = "10 rows and 25% of the live rows";
    if (limit.kind == LIMIT_ROWS) {
        amount = text_count(rules->arena, (int64_t)limit.value, "row");
    } else if (limit.kind == LIMIT_PERCENT) {
        amount = arena_format(rules->arena, "%g%% of the live rows", limit.value);
    }
    say(rules, "guard", "A run is held if it would %s more than %s.", verb, amount);
}

static void say_absence(Rules *rules, const PlanTable *table) {
    const Import *import = table->import;
    const Names systems = import->source.systems;
    if (!table->key.count) {
        say(rules, "replaced", "Without a key, each delivery replaces all rows.");
    } else if (import->deletes_absent && systems.count) {
        say(rules, "absent", "A row is deleted when none of the systems %s has it any more.",
            names_join(rules->arena, systems, ", "));
    } else if (import->deletes_absent) {
        say(rules, "absent", "A row is deleted when a delivery lacks its key%s%s.",
            import->filter ? ", or it no longer meets " : "",
            import->filter ? expr_spell(rules->arena, import->filter) : "");
    }
    if (import->track_set) {
        say(rules, "tracked", "Keys that a delivery lacks are noted in %s%s.",
            import->track_set->name, import->deletes_absent ? "" : ", and their rows stay here");
    }
}

static bool always_protected(const Import *import) {
    const Expr *condition = import->protected_if;
    return condition && condition->kind == EXPR_CONSTANT && name_equal(condition->text, "true");
}

static void say_evidence(Rules *rules, const PlanTable *table) {
    Arena *arena = rules->arena;
    const Import *import = table->import;
    say_absence(rules, table);
    say_lists(rules, table);
    if (import->scope) {
        say(rules, "scope", "%s row is deleted when a delivery lacks it and %s.",
            import->replaces ? "With --replace, a" : "A", expr_spell(arena, import->scope));
    }
    if (import->deleted_at.text && !import->stamp_only && !always_protected(import)) {
        say(rules, "directive", "A row delivered with a value in %s is deleted as of that time.",
            import->deleted_at.text);
    }
    if (import->deleted_if) {
        say(rules, "directive", "A row delivered with %s is deleted.",
            expr_spell(arena, import->deleted_if));
    }
    EACH(link, import->parents) {
        if (!always_protected(link->table->import) || link->table->import->parents.count) {
            say(rules, "cascade", "A row is deleted with its parent in %s (%s).", link->table->name,
                pairs(arena, link));
        }
    }
}

static bool is_delivered_list(const Expr *expr, void *context) {
    (void)context;
    return expr->kind == EXPR_DELIVERED;
}

static void say_permissions(Rules *rules, const PlanTable *table) {
    const Import *import = table->import;
    if (import->protected_if) {
        say(rules, "spared", "A row is protected from directives and scopes if %s.",
            expr_spell(rules->arena, import->protected_if));
    }
    if (import->supersedable) {
        say(rules, "spared", "A directive that comes with a newer %s is superseded.",
            import->lud.text);
    }
    if (import->own_right && name_equal(import->own_right, import->other_right)) {
        say(rules, "spared", "A user needs the right %s.", import->own_right);
    } else if (import->own_right) {
        say(rules, "spared", "A user needs the right %s at the user's agency, and %s at another.",
            import->own_right, import->other_right);
    }
}

static void say_gates(Rules *rules, const PlanTable *table) {
    const Import *import = table->import;
    if (always_protected(import)) {
        say(rules, "spared", "Its rows are protected from directives.");
        return;
    }
    say_permissions(rules, table);
    if (import->snapshot && import->source.systems.count) {
        say(rules, "spared", "%s",
            import->all_systems
                ? "While any system's file is missing or has no rows, no row counts as absent."
                : "A system whose file is missing or has no rows keeps the rows that it had.");
    } else if (import->snapshot || !table->key.count) {
        say(rules, "spared", "%s",
            import->required ? "A file that is missing or has no rows fails the run."
                             : "A file that is missing or has no rows deletes nothing.");
    }
    if (import->scope) {
        say(rules, "spared", "The scope deletes nothing if %s is not delivered%s.", table->name,
            expr_any(import->scope, is_delivered_list, NULL)
                ? ", or a DELIVERED list is missing or empty"
                : "");
    }
    if (import->stability_column.text) {
        say(rules, "spared", "A row whose %s is more than %s before the run stays%s.",
            import->stability_column.text, text_count(rules->arena, import->stability_days, "day"),
            import->parents.count ? ", unless its parent goes" : "");
    }
    if (import->lud.text && (import->deleted_at.text || import->deleted_if)) {
        say(rules, "spared", "A directive older than the row's %s is ignored.", import->lud.text);
    }
}

static bool has_own_evidence(const Import *import) {
    return import->deletes_absent || import->scope || import->deleted_if ||
           (import->deleted_at.text && !import->stamp_only && !always_protected(import));
}

static void explain_source(Rules *rules, const PlanTable *table) {
    const bool loses = !table->key.count || table->lists.count || table->import->parents.count ||
                       has_own_evidence(table->import);
    if (!loses) {
        say(rules, "kept", "Nothing deletes its rows.%s",
            table->import->track_set ? "" : " One that the source drops stays here.");
    }
    say_evidence(rules, table);
    if (loses || table->import->track_set) {
        say_gates(rules, table);
    }
    if (loses) {
        say_effect(rules, table);
    }
}

bool explain_propagates(const PlanTable *table, const Input *input) {
    const Dataset *dataset = table->dataset;
    if (dataset->no_propagation || table->lists.count ||
        (dataset->phased && !dataset->incremental)) {
        return false;
    }
    EACH(refresh, dataset->refresh) {
        if (name_equal(refresh->input, input->name)) {
            return refresh->deletes;
        }
    }
    return dataset->refresh.count == 0;
}

static void say_propagation(Rules *rules, const PlanTable *table, const Query *query) {
    Arena *arena = rules->arena;
    Names driving = {0}, others = {0};
    EACH(input, query->inputs) {
        Names *names = explain_propagates(table, input) ? &driving : &others;
        LIST_ADD(arena, names, input->name);
    }
    const Dataset *dataset = table->dataset;
    if (driving.count) {
        say(rules, "follows", "A row is deleted when its query over %s no longer gives it.",
            names_join(arena, driving, ", "));
    }
    EACH(input, query->inputs) {
        if (input->table->flag && names_have(driving, input->name)) {
            say(rules, "follows", "It sees the flagged rows of %s only if it maps or mentions %s.",
                input->name, input->table->flag);
        }
    }
    if (others.count) {
        say(rules, "spared", "Deletions in %s do not reach it, because of %s.",
            names_join(arena, others, ", "),
            table->lists.count        ? "DELETESOURCE"
            : dataset->no_propagation ? "DISABLE DELETEPROPAGATION"
                                      : "REFRESH ON");
    }
    if (!driving.count && (query->where || query->inputs.count > 1 || dataset->group_by.count)) {
        say(rules, "follows", "A row is still deleted when an update takes it out of its query.");
    }
}

static void explain_dataset(Rules *rules, const PlanTable *table) {
    const Dataset *dataset = table->dataset;
    const Query *query = dataset->phased ? dataset->incremental : dataset->query;
    if (!query) {
        say(rules, "kept", "It is frozen after its full load.");
    } else if (query->kind == QUERY_INLINE) {
        say(rules, "kept", "Its rows are written in the script, and go only when that is edited.");
    } else {
        say_propagation(rules, table, query);
    }
    say_lists(rules, table);
    if (dataset->default_row.count) {
        say(rules, "spared", "Its default row always stays.");
    }
    if (table->lists.count || (query && query->kind != QUERY_INLINE)) {
        say_effect(rules, table);
    }
}

const char *explain_kind(Arena *arena, const PlanTable *table) {
    static const char *const visibilities[] = {"", "protected ", "private "};
    static const char *const kinds[] = {"dataset", "versioned dataset", "inline dataset", "view",
                                        "one-row dataset"};
    if (table->dataset) {
        return arena_format(arena, "%s%s", visibilities[table->dataset->visibility],
                            kinds[table->dataset->kind]);
    }
    return table->import ? "source" : "track set";
}

static bool has_weighed_list(const PlanTable *table) {
    EACH(list, table->lists) {
        if (plan_weighs_list(table, list)) {
            return true;
        }
    }
    return false;
}

/* The guard weighs neither propagated deletions nor soft cascades, which can be undone, nor a
 * delete list that gets shorter. */
static void explain_guard(Rules *rules, const Plan *plan, const PlanTable *table) {
    const Import *import = table->import;
    if (import && !table->key.count) {
        if (!plan_uses_as_list(plan, table)) {
            say_guard(rules, table, "shrink the table by");
        }
    } else if (has_weighed_list(table) ||
               (import && (has_own_evidence(import) || (import->parents.count && !table->flag)))) {
        say_guard(rules, table, "delete");
    } else if (import && import->track_set) {
        say_guard(rules, table, "note the absence of");
    }
}

static Rules rules_of(Arena *arena, const PlanTable *table) {
    Rules rules = {.arena = arena};
    if (table->import) {
        explain_source(&rules, table);
    } else if (table->dataset) {
        explain_dataset(&rules, table);
    } else {
        say(&rules, "holds", "It holds the keys that %s has stopped delivering, until they return.",
            table->tracked->name);
    }
    return rules;
}

Names explain_deletes(Arena *arena, const PlanTable *table) {
    const Rules rules = rules_of(arena, table);
    Names sentences = {0};
    for (size_t i = 0; i < rules.labels.count && i < rules.sentences.count; i++) {
        if (!name_equal(rules.labels.items[i], "effect")) {
            LIST_ADD(arena, &sentences, rules.sentences.items[i]);
        }
    }
    return sentences;
}

static void add_folded(Text *text, const char *label, const char *sentence) {
    const char *rest = display_string(text->arena, sentence);
    for (size_t left = strlen(rest); left > 0; label = "") {
        size_t length = left;
        if (left > LINE_WIDTH - LABEL_WIDTH) {
            const char *space = memrchr(rest, ' ', LINE_WIDTH - LABEL_WIDTH + 1);
            length = space ? (size_t)(space - rest) : strcspn(rest, " ");
        }
        text_addf(text, "  %-*s%.*s\n", LABEL_WIDTH - 2, label, (int)length, rest);
        length += length < left;
        rest += length;
        left -= length;
    }
}

void explain_table(Text *text, const Plan *plan, const PlanTable *table) {
    Arena *arena = text->arena;
    const char *heading =
        arena_format(arena, "%s (%s%s%s)", table->name, explain_kind(arena, table),
                     table->key.count ? ", key " : "", listed(arena, table->key));
    text_addf(text, "%s\n", display_string(arena, heading));
    Rules rules = rules_of(arena, table);
    explain_guard(&rules, plan, table);
    for (size_t i = 0; i < rules.labels.count && i < rules.sentences.count; i++) {
        add_folded(text, rules.labels.items[i], rules.sentences.items[i]);
    }
}
