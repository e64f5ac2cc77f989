/* A table of the plan as canonical text, which a warehouse keeps in order to notice an edit. It is
 * written from the plan and not from the script, so layout, case and the order of clauses leave no
 * trace. REQUIRED and MAXDELETES are left out: they can stop a run, but change no row. So are ASOF,
 * REPLACEWHERE and the gates, which judge each delivery afresh, and so may use parameters that
 * differ from run to run.
 *
 * A clause that is not used writes nothing. Keep it so, and keep the spelling: a change here makes
 * every warehouse think that its script was edited. */
#include "script/parser.h"

#include "base/text.h"

/* Names are folded, and every name and string is quoted, so no two plans read the same. */
static void add_name(Text *text, const char *name) {
    const size_t start = text->length;
    text_add(text, " ");
    text_add_quoted(text, name, '`');
    for (size_t i = start; i < text->length; i++) {
        if (text->bytes[i] >= 'A' && text->bytes[i] <= 'Z') {
            text->bytes[i] += 'a' - 'A';
        }
    }
}

static void add_mark(Text *text, bool present, const char *label) {
    if (present) {
        text_add(text, " ");
        text_add(text, label);
    }
}

static void add_named(Text *text, const char *label, const char *name) {
    if (name) {
        add_mark(text, true, label);
        add_name(text, name);
    }
}

static void add_string(Text *text, const char *label, const char *string) {
    if (string) {
        add_mark(text, true, label);
        text_add_quoted(text, string, '\'');
    }
}

static void add_names(Text *text, const char *label, NameList names) {
    add_mark(text, names.count > 0, label);
    EACH(name, names) {
        add_name(text, name->text);
    }
}

static void add_type(Text *text, Type type) {
    add_mark(text, type.kind != TYPE_UNKNOWN, type_name(text->arena, type));
}

static void add_columns(Text *text, const char *label, Columns columns) {
    add_mark(text, columns.count > 0, label);
    EACH(column, columns) {
        add_name(text, column->name);
        add_type(text, column->type);
    }
}

static void add_table(Text *text, const PlanTable *table) {
    static const char *const kinds[] = {"source", "set", "dataset"};
    add_named(text, kinds[table->kind], table->name);
}

static void add_expr(Text *text, const char *label, const Expr *expr) {
    static const char *const kinds[] = {"(constant", "(column", "(this",      "(operator", "(call",
                                        "(cast",     "(case",   "(delivered", "(exists"};
    if (!expr) {
        return;
    }
    add_mark(text, label != NULL, label);
    add_mark(text, true, kinds[expr->kind]);
    add_type(text, expr->type);
    if (expr->kind == EXPR_CONSTANT) {
        add_string(text, "", expr->text);
    } else if (expr->text) {
        add_name(text, expr->text);
    }
    add_named(text, "of", expr->kind == EXPR_DELIVERED ? expr->table->name : expr->qualifier);
    add_mark(text, expr->delivered, "delivered");
    add_mark(text, expr->distinct, "distinct");
    add_mark(text, expr->ignore_nulls, "ignore-nulls");
    EACH(argument, expr->arguments) {
        add_expr(text, NULL, *argument);
    }
    if (expr->over) {
        add_string(text, "over", expr->over->frame ? expr->over->frame : "");
        EACH(value, expr->over->partition) {
            add_expr(text, "partition", *value);
        }
        EACH(sort, expr->over->order) {
            add_expr(text, sort->descending ? "descending" : "ascending", sort->value);
            add_mark(text, sort->nulls_first, "nulls-first");
        }
    }
    text_add(text, ")");
}

static void add_matches(Text *text, const char *label, Matches matches) {
    EACH(match, matches) {
        add_mark(text, true, label);
        add_table(text, match->table);
        add_names(text, "theirs", match->theirs);
        add_names(text, "ours", match->ours);
    }
}

static void add_source(Text *text, const Source *source) {
    add_named(text, "from", source->name);
    add_string(text, "file", source->pattern);
    add_string(text, "postgres", source->connection);
    add_string(text, "relation", source->relation);
    add_string(text, "in place", source->table);
    add_named(text, "encoding", source->encoding);
    add_string(text, "delimiter", source->delimiter);
    add_named(text, "decimal", source->decimal);
    add_named(text, "date-order", source->date_order);
    add_named(text, "prefix", source->column_prefix);
    add_columns(text, "columns", source->declared);
    add_mark(text, source->fixed, "fixed");
    add_mark(text, source->lenient, "lenient");
    EACH(rename, source->renamed) {
        add_named(text, "formerly", rename->old);
        add_name(text, rename->name);
    }
    EACH(column, source->incidental) {
        add_named(text, "incidental", *column);
    }
    EACH(system, source->systems) {
        add_named(text, "system", *system);
    }
}

static void add_import(Text *text, const Import *import) {
    add_source(text, &import->source);
    add_named(text, "lud", import->lud.text);
    add_named(text, "ied", import->ied.text);
    add_expr(text, "filter", import->filter);
    add_mark(text, import->history, "history");
    add_mark(text, import->snapshot, "snapshot");
    add_mark(text, import->deletes_absent, "deletes-absent");
    add_named(text, "track-set", import->track_set ? import->track_set->name : NULL);
    add_mark(text, import->all_systems, "all-systems");
    add_expr(text, "scope", import->replaces ? NULL : import->scope);
    add_named(text, "sender", import->sender.text);
    add_named(text, import->stamp_only ? "stamp" : "deleted-at", import->deleted_at.text);
    add_expr(text, "deleted-if", import->deleted_if);
    add_matches(text, "parent", import->parents);
    if (import->stability_column.text) {
        text_addf(text, " stability %d", import->stability_days);
        add_name(text, import->stability_column.text);
    }
}

static void add_mapping(Text *text, const Mapping *mapping) {
    add_mark(text, true, "map");
    add_names(text, "to", mapping->targets);
    add_named(text, "input", mapping->input);
    add_names(text, mapping->exclude ? "except" : "only", mapping->columns);
    add_named(text, "each", mapping->variable);
    add_expr(text, "value", mapping->value);
    add_type(text, mapping->type);
    add_mark(text, mapping->internal, "internal");
    add_mark(text, mapping->scratch, "scratch");
}

static void add_query(Text *text, const Query *query) {
    static const char *const kinds[] = {"rows", "union", "union-all", "inline"};
    static const char *const joins[] = {"read", "inner", "left", "right", "full", "cross"};
    add_mark(text, true, kinds[query->kind]);
    EACH(input, query->inputs) {
        add_named(text, joins[input->join], input->name);
        add_table(text, input->table);
        add_expr(text, "on", input->on);
    }
    add_expr(text, "where", query->where);
    add_columns(text, "columns", query->inline_columns);
    EACH(row, query->inline_rows) {
        add_mark(text, true, "row");
        EACH(value, *row) {
            add_expr(text, NULL, *value);
        }
    }
    EACH(mapping, query->mappings) {
        add_mapping(text, mapping);
    }
}

static void add_dataset(Text *text, const Dataset *dataset) {
    static const char *const visibilities[] = {"public", "protected", "private"};
    static const char *const kinds[] = {"updateable", "versioned", "inline", "view", "summary"};
    add_mark(text, true, visibilities[dataset->visibility]);
    add_mark(text, true, kinds[dataset->kind]);
    add_mark(text, dataset->phased, "phased");
    add_query(text, dataset->query);
    if (dataset->incremental) {
        add_mark(text, true, "incremental");
        add_query(text, dataset->incremental);
    }
    add_columns(text, "schema", dataset->schema);
    add_names(text, "not-null", dataset->not_null);
    add_names(text, "group", dataset->group_by);
    EACH(value, dataset->default_row) {
        add_named(text, "default", value->column.text);
        add_expr(text, NULL, value->value);
    }
    EACH(refresh, dataset->refresh) {
        add_named(text, "refresh", refresh->input);
        add_mark(text, refresh->upserts, "upserts");
        add_mark(text, refresh->deletes, "deletes");
    }
    add_mark(text, dataset->no_propagation, "no-propagation");
}

const char *definition_of(Arena *arena, const PlanTable *table) {
    Text text = {.arena = arena};
    add_table(&text, table);
    add_names(&text, "key", table->key);
    add_named(&text, "flag", table->flag);
    add_matches(&text, "list", table->lists);
    if (table->import) {
        add_import(&text, table->import);
    } else if (table->dataset) {
        add_dataset(&text, table->dataset);
    } else {
        add_named(&text, "tracks", table->tracked->name);
    }
    return text.length ? text_string(&text) + 1 : "";
}
