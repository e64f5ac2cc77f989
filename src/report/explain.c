/* Reads a table of the plan in the order that a deletion travels, evidence, gates, effect, and
 * writes a labelled sentence for each rule that it has. */
#include "report/explain.h"

#include "report/display.h"

#include <string.h>

enum { LABEL_WIDTH = 12, LINE_WIDTH = 96 };

/* Writes a sentence after its label, folded at spaces. */
PRINTF(3, 4) static void say(Text *text, const char *label, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *rest = display_string(text->arena, arena_vformat(text->arena, format, arguments));
    va_end(arguments);
    size_t left = strlen(rest);
    for (; left > 0; label = "") {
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

static const char *listed(Arena *arena, NameList names) {
    return names_join(arena, name_list_texts(arena, names), ", ");
}

static void say_lists(Text *text, const PlanTable *table) {
    EACH(list, table->lists) {
        say(text, "listed", "A row is deleted while %s has its %s in %s, even if it %s.",
            list->table->name, listed(text->arena, list->ours), listed(text->arena, list->theirs),
            table->import ? "is still delivered" : "is still in the inputs");
    }
}

static void say_effect(Text *text, const PlanTable *table) {
    if (table->flag) {
        say(text, "effect", "Soft: %s is set, and the row keeps its values.", table->flag);
    } else if (table->import && table->import->history) {
        say(text, "effect", "Hard: the row is removed, but its versions stay in history.%s.",
            table->name);
    } else {
        say(text, "effect", "Hard: the row is removed.");
    }
}

static void say_guard(Text *text, const PlanTable *table, const char *verb) {
    const DeleteLimit limit = table->max_deletes;
    const char *amount = "10 rows and more than 25% of the live rows";
    if (limit.kind == LIMIT_ROWS) {
        amount = text_count(text->arena, (int64_t)limit.value, "row");
    } else if (limit.kind == LIMIT_PERCENT) {
        amount = arena_format(text->arena, "%g%% of the live rows", limit.value);
    }
    say(text, "guard", "A run is held if it would %s more than %s.", verb, amount);
}

static void say_absence(Text *text, const PlanTable *table) {
    const Import *import = table->import;
    const Names systems = import->source.systems;
    if (!table->key.count) {
        say(text, "replaced", "Without a key, each delivery replaces all rows.");
    } else if (import->deletes_absent && systems.count) {
        say(text, "absent", "A row is deleted when none of the systems %s has it any more.",
            names_join(text->arena, systems, ", "));
    } else if (import->deletes_absent) {
        say(text, "absent", "A row is deleted when a delivery lacks its key%s%s.",
            import->filter ? ", or it no longer meets " : "",
            import->filter ? expr_spell(text->arena, import->filter) : "");
    }
    if (import->track_set) {
        say(text, "tracked", "Keys that a delivery lacks are noted in %s%s.",
            import->track_set->name, import->deletes_absent ? "" : ", and their rows stay here");
    }
}

static void say_evidence(Text *text, const PlanTable *table) {
    Arena *arena = text->arena;
    const Import *import = table->import;
    say_absence(text, table);
    say_lists(text, table);
    if (import->scope) {
        say(text, "scope", "A row is deleted when a delivery lacks it and %s.",
            expr_spell(arena, import->scope));
    }
    if (import->deleted_at.text) {
        say(text, "directive", "A row delivered with a value in %s is deleted as of that time.",
            import->deleted_at.text);
    }
    if (import->deleted_if) {
        say(text, "directive", "A row delivered with %s is deleted.",
            expr_spell(arena, import->deleted_if));
    }
    EACH(link, import->parents) {
        say(text, "cascade", "A row is deleted with the row of %s that has its %s in %s.",
            link->table->name, listed(arena, link->ours), listed(arena, link->theirs));
    }
}

static bool is_delivered_list(const Expr *expr, void *context) {
    (void)context;
    return expr->kind == EXPR_DELIVERED;
}

static void say_gates(Text *text, const PlanTable *table) {
    const Import *import = table->import;
    if (import->snapshot && import->source.systems.count) {
        say(text, "spared", "%s",
            import->all_systems
                ? "While any system's file is missing or has no rows, no row counts as absent."
                : "A system whose file is missing or has no rows keeps the rows that it had.");
    } else if (import->snapshot || !table->key.count) {
        say(text, "spared", "%s",
            import->required ? "A file that is missing or has no rows fails the run."
                             : "A file that is missing or has no rows deletes nothing.");
    }
    if (import->scope) {
        say(text, "spared", "The scope deletes nothing if %s is not delivered%s.", table->name,
            expr_any(import->scope, is_delivered_list, NULL)
                ? ", or a DELIVERED list is missing or empty"
                : "");
    }
    if (import->stability_column.text) {
        say(text, "spared", "A row whose %s is more than %s before the run stays%s.",
            import->stability_column.text, text_count(text->arena, import->stability_days, "day"),
            import->parents.count ? ", unless its parent goes" : "");
    }
    if (import->lud.text && (import->deleted_at.text || import->deleted_if)) {
        say(text, "spared", "A directive older than the row's %s is ignored.", import->lud.text);
    }
}

static bool can_lose_rows(const PlanTable *table) {
    const Import *import = table->import;
    return !table->key.count || import->deletes_absent || table->lists.count || import->scope ||
           import->deleted_at.text || import->deleted_if || import->parents.count;
}

static void explain_source(Text *text, const PlanTable *table) {
    const bool loses = can_lose_rows(table);
    if (!loses) {
        say(text, "kept", "Nothing deletes its rows.%s",
            table->import->track_set ? "" : " One that the source drops stays here.");
    }
    say_evidence(text, table);
    if (loses || table->import->track_set) {
        say_gates(text, table);
    }
    if (loses) {
        say_effect(text, table);
    }
    if (loses || table->import->track_set) {
        say_guard(text, table, !table->key.count ? "shrink it by" : loses ? "delete" : "note");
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

static void say_propagation(Text *text, const PlanTable *table, const Query *query) {
    Arena *arena = text->arena;
    Names driving = {0}, others = {0};
    EACH(input, query->inputs) {
        Names *names = explain_propagates(table, input) ? &driving : &others;
        LIST_ADD(arena, names, input->name);
    }
    const Dataset *dataset = table->dataset;
    if (driving.count) {
        say(text, "follows", "A row is deleted when its query over %s no longer gives it.",
            names_join(arena, driving, ", "));
    }
    if (others.count) {
        say(text, "spared", "Deletions in %s do not reach it, because of %s.",
            names_join(arena, others, ", "),
            table->lists.count        ? "DELETESOURCE"
            : dataset->no_propagation ? "DISABLE DELETEPROPAGATION"
                                      : "REFRESH ON");
    }
    if (!driving.count && (query->where || query->inputs.count > 1 || dataset->group_by.count)) {
        say(text, "follows", "A row is still deleted when an update takes it out of its query.");
    }
}

static void explain_dataset(Text *text, const PlanTable *table) {
    const Dataset *dataset = table->dataset;
    const Query *query = dataset->phased ? dataset->incremental : dataset->query;
    if (!query) {
        say(text, "kept", "It is frozen after its full load.");
    } else if (query->kind == QUERY_INLINE) {
        say(text, "kept", "Its rows are written in the script, and go only when that is edited.");
    } else {
        say_propagation(text, table, query);
    }
    say_lists(text, table);
    if (dataset->default_row.count) {
        say(text, "spared", "Its default row always stays.");
    }
    if (table->lists.count || (query && query->kind != QUERY_INLINE)) {
        say_effect(text, table);
    }
    if (table->lists.count || table->max_deletes.kind != LIMIT_DEFAULT) {
        say_guard(text, table, "delete");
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

void explain_table(Text *text, const PlanTable *table) {
    Arena *arena = text->arena;
    const char *heading =
        arena_format(arena, "%s (%s%s%s)", table->name, explain_kind(arena, table),
                     table->key.count ? ", key " : "", listed(arena, table->key));
    text_addf(text, "%s\n", display_string(arena, heading));
    if (table->import) {
        explain_source(text, table);
    } else if (table->dataset) {
        explain_dataset(text, table);
    } else {
        say(text, "holds", "The keys that %s has stopped delivering. A key that returns leaves it.",
            table->tracked->name);
    }
}
