/* A run's summary for its caller: the accessors, and the text for a person. That has a headline,
 * the counts of each table, then what the counts do not say, and for a held run the way forward. */
#include "report/display.h"
#include "report/output.h"
#include "report/words.h"
#include "warehouse/summary.h"

#include <inttypes.h>
#include <string.h>

enum { SHORT_LIST = 12 };

int64_t ebb_summary_run(const EbbSummary *summary) {
    return summary->run;
}

const char *ebb_summary_token(const EbbSummary *summary) {
    return summary->token;
}

size_t ebb_summary_tables(const EbbSummary *summary) {
    return summary->tables.count;
}

const char *ebb_summary_table(const EbbSummary *summary, size_t table) {
    return table < summary->tables.count ? summary->tables.items[table]->name : NULL;
}

int64_t ebb_summary_count(const EbbSummary *summary, size_t table, EbbAction action) {
    const bool known = table < summary->tables.count && (unsigned)action < ACTION_COUNT;
    return known ? summary->tables.items[table]->counts[action] : 0;
}

void ebb_summary_free(EbbSummary *summary) {
    if (summary) {
        Arena arena = summary->arena; /* the summary lives in it */
        arena_free(&arena);
    }
}

/* A dataset goes by its schema's name too where a source has the same name. */
static const char *label(Arena *arena, const EbbSummary *summary, const TableSummary *table) {
    const char *name = display_string(arena, table->name);
    EACH(other, summary->tables) {
        if (table->dataset && !(*other)->dataset && name_equal((*other)->name, table->name)) {
            return arena_format(arena, "main.%s", name);
        }
    }
    return name;
}

static void add_headline(Text *text, const EbbSummary *summary) {
    if (summary->dry_run) {
        text_addf(text, "Dry run: nothing was written. The run would %s.\n",
                  summary->token ? "be held by the guard" : "be applied");
    } else if (summary->token) {
        text_addf(text,
                  "Run %" PRId64 " is held by the guard. No row has changed. It would do this:\n",
                  summary->run);
    } else {
        text_addf(text, "Run %" PRId64 " applied.\n", summary->run);
    }
}

static size_t wider(size_t width, const char *text) {
    const size_t needed = display_width(text);
    return needed > width ? needed : width;
}

static bool is_touched(const TableSummary *table) {
    bool touched = false;
    for (EbbAction action = 0; action <= EBB_IGNORED; action++) {
        touched = touched || table->counts[action];
    }
    return touched;
}

/* A long list leaves out the tables that nothing happened to. */
static bool is_listed(const EbbSummary *summary, const TableSummary *table) {
    size_t stored = 0;
    EACH(other, summary->tables) {
        stored += !(*other)->view;
    }
    return !table->view && (stored <= SHORT_LIST || is_touched(table));
}

static void add_counts(Text *text, const EbbSummary *summary) {
    Arena *arena = text->arena;
    size_t names = strlen("table");
    size_t widths[ACTION_COUNT] = {0}, listed = 0;
    EACH(table, summary->tables) {
        listed += is_listed(summary, *table);
    }
    for (EbbAction action = 0; action <= EBB_IGNORED; action++) {
        widths[action] = strlen(summary_action_name(action));
        EACH(table, summary->tables) {
            names =
                !is_listed(summary, *table) ? names : wider(names, label(arena, summary, *table));
            widths[action] = wider(widths[action], text_number(arena, (*table)->counts[action]));
        }
    }
    if (listed == 0) {
        text_add(text, "\nNo row changes.\n");
        return;
    }
    text_add(text, "\n  ");
    display_pad(text, "table", names, false);
    for (EbbAction action = 0; action <= EBB_IGNORED; action++) {
        display_pad(text, summary_action_name(action), widths[action] + 2, true);
    }
    text_add(text, "\n");
    EACH(table, summary->tables) {
        if (!is_listed(summary, *table)) {
            continue;
        }
        text_add(text, "  ");
        display_pad(text, label(arena, summary, *table), names, false);
        for (EbbAction action = 0; action <= EBB_IGNORED; action++) {
            display_pad(text, text_number(arena, (*table)->counts[action]), widths[action] + 2,
                        true);
        }
        text_add(text, "\n");
    }
}

/* "1, 2, 3", with an ellipsis if there are more than these. */
static const char *sample_text(Arena *arena, Names sample, bool more) {
    return arena_format(arena, "%s%s", display_string(arena, names_join(arena, sample, ", ")),
                        more ? ", ..." : "");
}

static void add_aside(Text *text, const char *kind, int64_t count) {
    const char *aside = words_aside(text->arena, kind, count);
    if (aside) {
        text_addf(text, "  %s\n", aside);
    }
}

static const char *details(Arena *arena, const EbbSummary *summary, const TableSummary *table) {
    Text text = {.arena = arena};
    for (EbbAction action = EBB_DELETED; action <= EBB_IGNORED; action++) {
        const char *name = summary_action_name(action);
        EACH(it, table->reasons) {
            if (it->action == action && it->reason) {
                text_addf(&text, "  %s %s: %s\n", text_number(arena, it->count), name,
                          words_reason(name, it->reason));
            }
        }
        if (action == EBB_DELETED && table->sample.count > 0 && !summary->token) {
            const bool more = (int64_t)table->sample.count < table->counts[EBB_DELETED];
            text_addf(&text, "  Deleted keys: %s\n", sample_text(arena, table->sample, more));
        }
    }
    add_aside(&text, "spared", table->spared);
    add_aside(&text, "kept_out", table->kept_out);
    add_aside(&text, "missing", table->missing);
    add_aside(&text, "orphans", table->orphans);
    EACH(note, table->notes) {
        text_addf(&text, "  %s\n", display_string(arena, *note));
    }
    return text_string(&text);
}

static void add_details(Text *text, const EbbSummary *summary) {
    EACH(table, summary->tables) {
        const char *lines = details(text->arena, summary, *table);
        if (lines[0]) {
            text_addf(text, "\n%s\n%s", label(text->arena, summary, *table), lines);
        }
    }
}

/* A note may be a script's warning, whose lines show a caret. */
static void add_notes(Text *text, const EbbSummary *summary) {
    text_add(text, summary->notes.count > 0 ? "\n" : "");
    EACH(note, summary->notes) {
        for (const char *line = *note; *line;) {
            const size_t length = strcspn(line, "\n");
            text_addf(text, "%s\n", display_text(text->arena, line, length));
            line += length + (line[length] == '\n');
        }
    }
}

static void add_holds(Text *text, const EbbSummary *summary) {
    Arena *arena = text->arena;
    EACH(hold, summary->holds) {
        text_addf(text, "\n%s\n", display_string(arena, hold->why));
        if (hold->sample.count > 0) {
            text_addf(text, "  Among the keys: %s\n", sample_text(arena, hold->sample, false));
        }
    }
    text_addf(text,
              "\nIf the delivery is at fault, fix it and run again. If these deletions are right,"
              "\nrepeat the command with\n  --approve %s\n",
              summary->token);
}

static const char *summary_text(Arena *arena, const EbbSummary *summary) {
    Text text = {.arena = arena};
    add_headline(&text, summary);
    add_counts(&text, summary);
    add_details(&text, summary);
    add_notes(&text, summary);
    if (summary->token) {
        add_holds(&text, summary);
    }
    return text_string(&text);
}

EbbStatus ebb_summary_write(const EbbSummary *summary, const EbbOptions *options, FILE *out,
                            EbbError *error) {
    Arena arena = {0};
    const char *text = options->json ? arena_format(&arena, "%s\n", summary_json(&arena, summary))
                                     : summary_text(&arena, summary);
    EbbStatus status = arena_check(&arena, error);
    if (status == EBB_OK) {
        status = output_text(output_for(options, out), text, error);
    }
    arena_free(&arena);
    return status;
}
